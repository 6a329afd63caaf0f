"""The office of a yacht marina."""

_BOATS = {
    "B-118": {"name": "Kittiwake", "type": "sloop", "length_m": 9.4, "berth": "C14", "account": "M-7042"},
    "B-131": {"name": "Sea Breeze", "type": "ketch", "length_m": 12.8, "berth": "A03", "account": "M-7115"},
    "B-156": {"name": "Sea Breeze", "type": "motor cruiser", "length_m": 7.6, "berth": "D21", "account": "M-7263"},
    "B-174": {"name": "Halcyon", "type": "catamaran", "length_m": 11.7, "berth": "A09", "account": "M-7388"},
    "B-190": {"name": "Morwenna", "type": "cutter", "length_m": 10.3, "berth": "D06", "account": "M-7421"},
}
_ACCOUNTS = {
    "M-7042": ("Ingrid Solheim", "07700 900412", 0.0),
    "M-7115": ("Tom Pascoe", "07700 900785", 96.0),
    "M-7263": ("Farida Haddad", "07700 900233", 0.0),
    "M-7388": ("Owen Tregarthen", "07700 900658", 642.8),
    "M-7421": ("Celia Marsh", "07700 900971", 215.5),
}
_METERS = {"C14": 387.2, "A03": 912.6, "D21": 58.4, "A09": 746.9, "D06": None}
_FORECASTS = {
    "2026-05-12": "Wind SW 9 knots. Sea slight. Sunny spells. High water 10:42.",
    "2026-05-13": "Wind W 17 knots. Sea moderate. Showers. High water 11:31.",
    "2026-05-14": "Wind NW 28 knots. Sea rough. Rain at times. High water 12:19.",
}


def _boat(boat_id: str) -> dict:
    if boat_id.upper() not in _BOATS:
        raise LookupError(f"No boat with ID {boat_id}")
    return _BOATS[boat_id.upper()]


def search_boats(name: str) -> list[dict]:
    """Search the marina's register by boat name."""
    return [
        {"boat_id": boat_id, "name": boat["name"], "type": boat["type"]}
        for boat_id, boat in _BOATS.items()
        if name.strip().lower() in boat["name"].lower()
    ]


def boat_details(boat_id: str) -> dict:
    """Return a boat's type, length, berth and account number."""
    return {"boat_id": boat_id.upper(), **_boat(boat_id)}


def account_summary(account_number: str) -> dict:
    """Contact details and outstanding balance of a berth holder."""
    if account_number.upper() not in _ACCOUNTS:
        raise LookupError(f"Account {account_number} does not exist")
    holder, phone, owed = _ACCOUNTS[account_number.upper()]
    return {"holder": holder, "phone": phone, "outstanding": {"amount": owed, "currency": "GBP"}}


def read_meter(berth: str) -> str:
    """Read the shore power meter at a berth."""
    berth = berth.upper()
    if berth not in _METERS:
        raise LookupError(f"Unknown berth {berth}")
    if _METERS[berth] is None:
        raise TimeoutError(f"The meter at {berth} did not respond")
    return f"{_METERS[berth]} kWh"


def harbour_forecast(date: str) -> str:
    """Wind, sea state and tide for a date (YYYY-MM-DD)."""
    if date not in _FORECASTS:
        raise ValueError(f"No forecast has been issued for {date}")
    return _FORECASTS[date]


def book_lift(boat_id: str, date: str) -> dict:
    """Book the hoist to lift a boat out of the water.

    Args:
        boat_id: The boat's ID in the register.
        date: The day of the lift, as YYYY-MM-DD.
    """
    boat = _boat(boat_id)
    return {"status": "booked", "reference": f"LIFT-{boat_id[2:]}6", "boat": boat["name"], "date": date}
