"""A staff directory."""

_PEOPLE = {
    1041: ("Priya Raman", "Design", 1207, "4418", 11),
    1088: ("Jonas Weber", "Finance", 1312, "4653", 23),
    1115: ("Sam Ortega", "Design", 1207, "4471", 6),
    1163: ("Sam Whitlock", "Logistics", 1312, "4820", 19),
    1207: ("Helena Brandt", "Design", 1312, "4302", 14),
    1312: ("Kwame Adjei", "Board", None, "4109", 27),
}
_COURSES = [
    ("First Aid", "2025-05-06", "Aspen"),
    ("Spreadsheets", "2025-05-13", "Birch"),
    ("Public Speaking", "2025-05-20", "Cedar"),
    ("Fire Safety", "2025-06-03", "Maple"),
    ("Data Privacy", "2025-06-17", "Rowan"),
    ("Time Management", "2025-06-24", "Aspen"),
    ("Negotiation", "2025-07-08", "Willow"),
]


def directory(name: str) -> list[dict]:
    """People whose name matches.

    Parameters
    ----------
    name : str
        Full or partial name.
    """
    words = name.lower().split()
    return [
        {"staff_no": n, "name": p[0], "department": p[1]}
        for n, p in _PEOPLE.items()
        if all(word in p[0].lower() for word in words)
    ]


def profile(employee_id: int) -> dict:
    """An employee's name, phone extension and manager.

    Parameters
    ----------
    employee_id : int
        Staff number.
    """
    if employee_id not in _PEOPLE:
        return {"error": "employee not found"}
    name, _, manager, extension, _ = _PEOPLE[employee_id]
    return {"name": name, "extension": extension, "reports_to": manager}


def leave_balance(employee_id: int) -> dict:
    """Days of holiday an employee has left.

    Parameters
    ----------
    employee_id : int
        Staff number.
    """
    if employee_id not in _PEOPLE:
        return {"error": "employee not found"}
    return {"days_left": _PEOPLE[employee_id][4]}


def courses(page: int = 1) -> dict:
    """Upcoming training courses.

    Parameters
    ----------
    page : int, optional
        Page number, from 1.
    """
    if not 1 <= page <= 3:
        return {"error": "page must be 1 to 3"}
    rows = _COURSES[3 * page - 3 : 3 * page]
    return {"page": page, "pages": 3, "items": [{"title": t, "date": d, "room": r} for t, d, r in rows]}
