"""A veterinary practice."""

_PETS = {
    5012: ("Biscuit", "dog", "Okafor", 18.4, "dr-lund", "RX-71"),
    5047: ("Mochi", "cat", "Ferreira", 4.7, "dr-amin", "RX-38"),
    5083: ("Pepper", "rabbit", "Novak", 2.3, "dr-amin", "RX-55"),
    5126: ("Pepper", "dog", "Doyle", 31.6, "dr-lund", "RX-71"),
}
_DRUGS = {"RX-71": "Carprofen, with food", "RX-38": "Methimazole, twice daily", "RX-55": "Meloxicam, once daily"}
_SHOTS = {5012: "2026-03-14", 5047: "2027-08-02", 5083: "2026-11-21", 5126: "2028-01-09"}


def find_animal(q: str) -> list[dict]:
    """Search by pet name or owner surname."""
    words = q.lower().split()
    return [
        {"no": n, "pet": p[0], "species": p[1], "owner": p[2]}
        for n, p in _PETS.items()
        if p[0].lower() in words or p[2].lower() in words
    ]


def _pet(number):
    if number not in _PETS:
        raise LookupError(f"no patient {number}")
    return _PETS[number]


def chart(patient: int) -> dict:
    """Clinical record: weight, attending vet, medication."""
    p = _pet(patient)
    return {"kg": p[3], "attending": p[4], "on": p[5]}


def vax_due(pid: int) -> str:
    """Returns the date of the next booster."""
    _pet(pid)
    return f"Booster due {_SHOTS[pid]}"


def formulary(code: str) -> str:
    """Drug name and directions."""
    return _DRUGS.get(code.upper(), "unknown code")


def bookCheckup(patientId: int, day: str) -> dict:
    """Book a check-up on a weekday."""
    if day.lower() not in ("monday", "tuesday", "wednesday", "thursday", "friday"):
        return {"error": "day must be Monday to Friday"}
    return {"booked": _pet(patientId)[0], "day": day, "time": "10:40"}
