"""A veterinary practice."""

import datetime

_PETS = {
    5203: ("Biscuit", "dog", "Novak", 18.6, "V-3", "2025-09-12"),
    5348: ("Pepper", "cat", "Haddad", 4.3, "V-8", "2025-11-27"),
    5417: ("Luna", "rabbit", "Fontaine", 1.9, "V-8", "2026-01-16"),
    5562: ("Luna", "dog", "Mbeki", 27.4, "V-5", "2025-10-23"),
    5679: ("Doudou", "cat", "Chen", 5.7, "V-3", "2026-02-19"),
}
_ALIASES = {"豆豆": "doudou"}
_VETS = {
    "V-3": ("Dr Ilse Marchetti", "Tuesday", "555-0142"),
    "V-5": ("Dr Omar Pellerin", "Friday", "555-0178"),
    "V-8": ("Dr Ruth Szabo", "Thursday", "555-0163"),
}


def _pet(number: int) -> tuple:
    if number not in _PETS:
        raise LookupError(f"Patient {number} does not exist.")
    return _PETS[number]


def lookup_pet(pet_name: str) -> list[dict]:
    """Find patients by the animal's name.

    Args:
        pet_name: What the animal is called.
    """
    text = _ALIASES.get(pet_name.strip(), pet_name.lower())
    return [
        {"chart": n, "name": p[0], "species": p[1], "owner": p[2]} for n, p in _PETS.items() if p[0].lower() in text
    ]


def read_chart(patient_id: int) -> dict:
    """Read a patient's weight, usual vet and next booster date.

    Args:
        patient_id: The chart number.
    """
    name, _, _, weight, vet, booster = _pet(patient_id)
    return {"name": name, "weight_kg": weight, "seen_by": vet, "booster_due": booster}


def vet_info(vet_code: str) -> str:
    """Give a vet's name, clinic day and phone number.

    Args:
        vet_code: The vet's staff code.
    """
    vet = _VETS.get(vet_code.strip().upper())
    if vet is None:
        raise LookupError(f"No vet has the code {vet_code}.")
    return f"{vet[0]}, in on {vet[1]}s, phone {vet[2]}"


def schedule_visit(patient_id: int, day: str, note: str = "") -> dict:
    """Book an appointment at the first free time of a day.

    Args:
        patient_id: The chart number.
        day: The date, as YYYY-MM-DD.
        note: Anything the vet should know.
    """
    name = _pet(patient_id)[0]
    date = datetime.date.fromisoformat(day)
    return {"booked": name, "day": date.isoformat(), "time": f"{9 + date.day % 3}:{20 + patient_id % 4 * 10}"}
