"""Guest services at a ski resort."""

_RUNS = [
    {"runName": "Foxglove", "grade": "blue", "liftId": "L4", "stationId": "WX2"},
    {"runName": "Raven Gully", "grade": "black", "liftId": "L7", "stationId": "WX3"},
    {"runName": "Larch Way", "grade": "green", "liftId": "L2", "stationId": "WX1"},
]
_LIFTS = {
    "L2": {"liftName": "Meadow Tow", "open": True, "queueMinutes": 6, "lastRide": "16:30"},
    "L4": {"liftName": "Marmot Express", "open": True, "queueMinutes": 14, "lastRide": "16:10"},
    "L7": {"liftName": "Summit Chair", "open": True, "queueMinutes": 22, "lastRide": "15:45"},
}
_WEATHER = {
    "WX1": {"tempC": -2, "windKph": 9, "snowDepthCm": 64},
    "WX2": {"tempC": -6, "windKph": 21, "snowDepthCm": 118},
    "WX3": {"tempC": -13, "windKph": 47, "snowDepthCm": 186},
}
_GUESTS = [
    {"guestName": "Livia Stroner", "passNo": "SP-8841", "room": 204},
    {"guestName": "Anders Kolvane", "passNo": "SP-8907", "room": 317},
    {"guestName": "Mirel Tavish", "passNo": "SP-9033", "room": 122},
]
_SCANS = {
    "SP-8841": [("09:05", "L2"), ("10:20", "L4"), ("11:42", "L7")],
    "SP-8907": [(f"{9 + n // 3:02}:{n % 3 * 20 + 4:02}", "L4") for n in range(7)] + [("13:37", "L2")],
    "SP-9033": [],
}


def _reply(table: dict, key: str) -> dict:
    found = table.get(key.strip().upper())
    return {"ok": True, "data": found} if found else {"ok": False, "error": "NOT_FOUND", "id": key}


def trailMap() -> list[dict]:
    """All runs on the mountain."""
    return _RUNS


def liftStatus(liftId: str) -> dict:
    """Live status of a lift."""
    return _reply(_LIFTS, liftId)


def weatherReading(stationId: str) -> dict:
    """Latest reading from a weather station."""
    return _reply(_WEATHER, stationId)


def findGuest(name: str) -> list[dict]:
    """Look up guests by name."""
    return [guest for guest in _GUESTS if name.strip().lower() in guest["guestName"].lower()]


def passScans(passNo: str, page: int = 1) -> dict:
    """Today's gate scans for a pass, oldest first."""
    scans = _SCANS.get(passNo.strip().upper())
    if scans is None:
        return {"ok": False, "error": "NOT_FOUND", "id": passNo}
    if page < 1:
        return {"ok": False, "error": "BAD_PAGE"}
    rows = [{"time": time, "liftId": lift} for time, lift in scans[(page - 1) * 5 : page * 5]]
    return {"ok": True, "data": rows, "nextPage": page + 1 if page * 5 < len(scans) else None}


def blockPass(passNo: str) -> dict:
    """Block a lift pass."""
    if passNo.strip().upper() not in _SCANS:
        return {"ok": False, "error": "NOT_FOUND", "id": passNo}
    return {"ok": True, "data": {"passNo": passNo.strip().upper(), "state": "blocked"}}


def closeLift(liftId: str) -> dict:
    """Close a lift for the rest of the day."""
    reply = liftStatus(liftId)
    return {"ok": True, "data": {"liftName": reply["data"]["liftName"], "open": False}} if reply["ok"] else reply
