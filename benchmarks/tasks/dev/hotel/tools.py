"""A hotel's front desk."""

from typing import Literal

_FIELDS = ("confirmation", "guest", "room", "arrival", "departure", "account")
_BOOKINGS = [
    dict(zip(_FIELDS, row, strict=True))
    for row in [
        ("HB4821", "Ingrid Solheim", 412, "2026-05-11", "2026-05-15", 70318),
        ("HB5077", "Tomas Okafor", 208, "2026-05-12", "2026-05-14", 70452),
        ("HB5390", "Maria Duarte", 305, "2026-05-10", "2026-05-16", 70527),
        ("HB5412", "Paulo Duarte", 117, "2026-05-13", "2026-05-18", 70664),
        ("HB6108", "Mei Tanaka", 521, "2026-05-09", "2026-05-19", 70789),
    ]
]
_ROOMS = {
    117: ("single", "ready", "Bogdan"),
    208: ("double", "dirty", "Precious"),
    305: ("twin", "ready", "Yolanda"),
    412: ("double", "being cleaned", "Marisol"),
    521: ("suite", "ready", "Henrike"),
}
_FOLIOS = {
    70318: ([("room", 596.0), ("spa", 85.0), ("minibar", 17.5)], 300.0),
    70452: ([("room", 298.0), ("parking", 44.0)], 342.0),
    70527: ([("room", 834.0), ("restaurant", 63.4)], 250.0),
    70664: ([("room", 475.0), ("laundry", 28.0)], 120.0),
    70789: ([("room", 3100.0), ("restaurant", 212.0)], 2500.0),
}
_RATES = {"single": 95, "double": 149, "twin": 139, "suite": 310}
_ARTICLES = [
    ("Parking at the Riverside annex", "Annex guests park in the open lot for 14 EUR a night."),
    ("Parking prices 2024 (archived)", "The hotel garage costs 18 EUR a night."),
    ("Parking prices (current)", "The hotel garage costs 22 EUR a night. Valet service is 35 EUR a night."),
    ("Parking nearby", "The public garage at the station charges 27 EUR a day."),
    ("Breakfast", "Served in the Orangery from 06:30 to 10:15. Guests without it in their rate pay 19 EUR."),
    ("Pets", "Dogs and cats are welcome for 25 EUR a stay."),
]


def _check_room(number: int) -> None:
    if number not in _ROOMS:
        raise ValueError(f"Room {number} does not exist")


def find_bookings(guest_name: str) -> list[dict]:
    """Find bookings by all or part of the guest's name."""
    words = guest_name.lower().split()
    found = [b for b in _BOOKINGS if all(word in b["guest"].lower() for word in words)]
    return [{"confirmation": b["confirmation"], "guest": b["guest"]} for b in found]


def get_booking(booking_ref: str) -> dict:
    """Get a booking's guest, room, dates and account."""
    for booking in _BOOKINGS:
        if booking["confirmation"] == booking_ref.strip().upper():
            return dict(booking)
    raise LookupError(f"No booking with reference {booking_ref}")


def room_status(room_number: int) -> dict:
    """Get a room's type, housekeeping state and attendant."""
    _check_room(room_number)
    return dict(zip(("type", "housekeeping", "attendant"), _ROOMS[room_number], strict=True))


def get_folio(folio_id: int) -> dict:
    """Get the charges, payments and balance on a guest's account."""
    if folio_id not in _FOLIOS:
        raise LookupError(f"No folio {folio_id}")
    charges, paid = _FOLIOS[folio_id]
    due = round(sum(amount for _, amount in charges) - paid, 2)
    return {"charges": dict(charges), "paid": paid, "balance_due": due, "currency": "EUR"}


def nightly_rate(room_type: Literal["single", "double", "twin", "suite"]) -> dict:
    """Get the standard price of one night in a type of room."""
    return {"room_type": room_type, "rate": _RATES[room_type], "currency": "EUR"}


def search_handbook(query: str) -> list[dict]:
    """Search the front desk handbook by keyword."""
    words = [word for word in query.lower().split() if len(word) > 2]
    return [{"title": t, "text": text} for t, text in _ARTICLES if any(w in f"{t} {text}".lower() for w in words)]


def set_wake_up_call(room_number: int, hour: int, minute: int = 0) -> dict:
    """Schedule a wake-up call for tomorrow, on the 24-hour clock."""
    _check_room(room_number)
    if not (0 <= hour < 24 and 0 <= minute < 60):
        raise ValueError("Invalid time")
    return {"scheduled": True, "room": room_number, "time": f"{hour:02}:{minute:02}"}


def check_out(booking_ref: str) -> dict:
    """Check a guest out and release the room."""
    booking = get_booking(booking_ref)
    return {"status": "checked out", "guest": booking["guest"], "room": booking["room"]}
