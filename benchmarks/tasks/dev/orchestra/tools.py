"""An orchestra's concerts, players and sheet music."""

_CONCERTS = {
    "C-214": {"title": "Winter Lights", "date": "2026-01-17", "venue_id": "V3", "main_work": "W-58", "sold": 612},
    "C-219": {"title": "Sea Pictures", "date": "2026-02-21", "venue_id": "V1", "main_work": "W-73", "sold": 388},
    "C-226": {"title": "Spring Gala", "date": "2026-04-11", "venue_id": "V2", "main_work": "W-91", "sold": 947},
}
_VENUES = {
    "V1": {"name": "Corn Exchange", "address": "8 Tanner Row", "seats": 540, "step_free": False},
    "V2": {"name": "Aldwick Hall", "address": "71 Regent Parade", "seats": 1260, "step_free": True},
    "V3": {"name": "The Maltworks", "address": "23 Cooper Lane", "seats": 735, "step_free": True},
}
_WORKS = {
    "W-58": {"title": "Frost Symphony", "composer": "Ilka Varnhold", "minutes": 43, "parts_on_loan_to": "P-12"},
    "W-73": {"title": "Tidal Variations", "composer": "Osric Pellane", "minutes": 27, "parts_on_loan_to": "P-31"},
    "W-91": {"title": "Orchard Dances", "composer": "Maud Essery", "minutes": 19, "parts_on_loan_to": None},
}
_PLAYERS = [
    {"id": "P-12", "name": "Tamsin Orrell", "instrument": "viola", "phone": "07700 900412", "cover": "P-47"},
    {"id": "P-25", "name": "Jonas Brackwell", "instrument": "oboe", "phone": "07700 900583", "cover": "P-52"},
    {"id": "P-31", "name": "Priya Denholt", "instrument": "horn", "phone": "07700 900276", "cover": None},
    {"id": "P-38", "name": "Jonas Merrivane", "instrument": "cello", "phone": "07700 900731", "cover": None},
    {"id": "P-47", "name": "Edwin Sallory", "instrument": "viola", "phone": "07700 900864", "cover": None},
    {"id": "P-52", "name": "Nell Farrowby", "instrument": "oboe", "phone": "07700 900159", "cover": None},
]


def _row(table: dict, key: str, what: str) -> dict:
    key = key.strip().upper()
    if key not in table:
        raise LookupError(f"No {what} with ID {key}")
    return {"id": key, **table[key]}


def list_concerts() -> list[dict]:
    """List this season's concerts."""
    return [_row(_CONCERTS, key, "concert") for key in _CONCERTS]


def get_venue(venue_id: str) -> dict:
    """Get a venue's details."""
    return _row(_VENUES, venue_id, "venue")


def get_work(work_id: str) -> dict:
    """Get a work from the music library."""
    return _row(_WORKS, work_id, "work")


def search_players(name: str) -> list[dict]:
    """Search the roster by name."""
    found = [player for player in _PLAYERS if name.strip().lower() in player["name"].lower()]
    return [{key: player[key] for key in ("id", "name", "instrument")} for player in found]


def get_player(player_id: str) -> dict:
    """Get a player's record."""
    return _row({player["id"]: player for player in _PLAYERS}, player_id, "player")


def record_absence(player_id: str, concert_id: str) -> dict:
    """Mark a player as unavailable for a concert."""
    player, concert = get_player(player_id), _row(_CONCERTS, concert_id, "concert")
    return {"reference": "ABS-604", "player": player["name"], "concert": concert["title"], "status": "recorded"}
