"""A museum's collection and tours."""

_WORKS = {
    "P.204": ("Harbour at Dusk", 612, "north-loft", "tempera on oak"),
    "S.077": ("The Glass Heron", 655, "garden-court", "blown glass and copper"),
    "T.310": ("Winter Orchard", 689, "long-hall", "wool and silk"),
}
_MAKERS = {612: "Ilse Varnholt, born 1871, Bremen", 655: "Teo Marchand, born 1934, Nancy", 689: "Una Keel, born 1902"}
_ROOMS = {"north-loft": (3, "16:30"), "garden-court": (0, "18:15"), "long-hall": (2, "17:45")}
_TOURS = {41: ("Highlights", "11:00"), 58: ("Behind the Scenes", "14:00")}


def search_collection(title: str) -> list[dict]:
    """Searches works by title."""
    return [
        {"acc": a, "title": w[0], "by": w[1], "at": w[2]} for a, w in _WORKS.items() if title.lower() in w[0].lower()
    ]


def medium(object_number: str) -> str:
    """What an object is made of."""
    if object_number.upper() not in _WORKS:
        raise LookupError("no such object number")
    return _WORKS[object_number.upper()][3]


def artistBio(personId: int) -> str:
    """Fetch a short biography."""
    return _MAKERS.get(personId, "No such person.")


def gallery(key: str) -> dict:
    """Floor and closing time."""
    if key.lower() not in _ROOMS:
        return {"error": "unknown gallery"}
    floor, closes = _ROOMS[key.lower()]
    return {"floor": floor, "closes": closes}


def tours() -> str:
    """Today's guided tours."""
    return "\n".join(f"#{n} {name}, {time}" for n, (name, time) in _TOURS.items())


def rsv(event: int, seats: int) -> dict:
    """Reserve places on a tour."""
    if event not in _TOURS:
        return {"error": "unknown event"}
    return {"reserved": seats, "tour": _TOURS[event][0], "confirmation": "MQ731"}
