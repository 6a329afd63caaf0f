"""A school office."""

_PUPILS = {
    30417: ("Leila Haddad", "7-oak", 4),
    30452: ("Oscar Lindqvist", "8-elm", 12),
    30488: ("Noah Tanaka", "9-ash", 7),
    30519: ("Noah Price", "7-oak", 15),
}
_FORMS = {"7-oak": ("B14", "GWH"), "8-elm": ("C22", "RMB"), "9-ash": ("A31", "JKO")}
_STAFF = {"GWH": ("Grace Whitby", 2261), "RMB": ("Rafael Mbeki", 2794), "JKO": ("Judith Kovacs", 2538)}


def roll(name: str) -> dict:
    """Pupils on roll with this name."""
    hits = [{"adm": n, "name": p[0], "form": p[1]} for n, p in _PUPILS.items() if name.lower() in p[0].lower()]
    return {"total": len(hits), "rows": hits}


def count_absences(student_id: int) -> str:
    """Count the days missed this year."""
    if student_id not in _PUPILS:
        raise KeyError(student_id)
    return f"{_PUPILS[student_id][2]} days missed"


def getClassInfo(slug: str) -> dict:
    """Gets a class's room and tutor."""
    if slug.lower() not in _FORMS:
        return {"error": "class not found"}
    room, tutor = _FORMS[slug.lower()]
    return {"rm": room, "tutor": tutor}


def tchr(initials: str) -> str:
    """Teacher's full name and phone extension."""
    if initials.upper() not in _STAFF:
        raise ValueError("unknown initials")
    name, extension = _STAFF[initials.upper()]
    return f"{name}, ext. {extension}"


def mark_late(pupil: int, minutes: int) -> dict:
    """Log a late arrival for today."""
    if pupil not in _PUPILS:
        return {"error": "pupil not found"}
    return {"logged": _PUPILS[pupil][0], "minutes": minutes}
