"""To-do lists and notes."""

import datetime

_LISTS = {"ls_1": "Inbox", "ls_4": "Shopping", "ls_6": "Work", "ls_9": "Home"}
_ROWS = [
    ("t_502", "Renew passport", "ls_1", -3, "high"),
    ("t_517", "Call the plumber", "ls_9", 0, "normal"),
    ("t_523", "Submit timesheet", "ls_6", 0, "high"),
    ("t_531", "Return library books", "ls_1", 1, "normal"),
    ("t_548", "Draft the onboarding guide", "ls_6", 5, "normal"),
    ("t_554", "Oat milk", "ls_4", None, "normal"),
    ("t_559", "Eggs", "ls_4", None, "normal"),
    ("t_561", "Flour", "ls_4", None, "normal"),
    ("t_570", "Paint the fence", "ls_9", None, "low"),
    ("t_586", "交物业费 (Pay the property fee)", "ls_9", 2, "normal"),
]
_NOTES = [
    {"id": "n_21", "title": "Pancake recipe", "text": "Ingredients: flour, eggs, oat milk, baking powder."},
    {"id": "n_34", "title": "Gift ideas", "text": "Dad: binoculars. Mia: pottery class."},
    {"id": "n_38", "title": "Car", "text": "Tire (tyre) pressure: 34 psi front, 32 psi rear. Oil: 5W-30."},
    {"id": "n_45", "title": "Books to read", "text": "Piranesi. The Overstory."},
]


def _tasks():
    today = datetime.date.today()
    return [
        {
            "id": i,
            "title": title,
            "list": {"id": key, "name": _LISTS[key]},
            "priority": priority,
            "due_date": None if due is None else (today + datetime.timedelta(days=due)).isoformat(),
        }
        for i, title, key, due, priority in _ROWS
    ]


def _get(rows, key):
    for row in rows:
        if row["id"] == key:
            return row
    raise LookupError(f"Unknown id {key!r}.")


def _list(list_id):
    if list_id not in _LISTS:
        raise LookupError(f"No list with id {list_id!r}. See get_lists.")
    return _LISTS[list_id]


def _date(text):
    return datetime.date.fromisoformat(text).isoformat() if text else None


def _priority(text):
    if text not in ("low", "normal", "high"):
        raise ValueError("priority must be low, normal or high.")
    return text


def _match(query, text):
    words = [w.removesuffix("s") for w in query.lower().split() if w not in ("the", "a", "to", "my")]
    return not words or any(w in text.lower() for w in words)


def get_lists() -> list[dict]:
    """Get the to-do lists and their ids."""
    return [{"id": i, "name": name} for i, name in _LISTS.items()]


def find_tasks(query: str = "", list_id: str | None = None, due_by: str | None = None) -> list[dict]:
    """Find open tasks by words, by list, or due on or before due_by (YYYY-MM-DD). Default: all."""
    found = [t for t in _tasks() if _match(query, f"{t['title']} {t['list']['name']}")]
    if list_id:
        found = [t for t in found if t["list"]["name"] == _list(list_id)]
    if due_by:
        found = [t for t in found if t["due_date"] and t["due_date"] <= _date(due_by)]
    return found


def search_notes(query: str = "") -> list[dict]:
    """Find notes by words and return them with their text. An empty query lists all."""
    return [n for n in _NOTES if _match(query, f"{n['title']} {n['text']}")]


def add_task(title: str, list_id: str = "ls_1", due_date: str | None = None, priority: str = "normal") -> dict:
    """Add a task, by default to the Inbox. due_date is YYYY-MM-DD; priority is low, normal or high."""
    return {
        "status": "added",
        "id": "t_600",
        "title": title,
        "list": _list(list_id),
        "due_date": _date(due_date),
        "priority": _priority(priority),
    }


def update_task(
    task_id: str, due_date: str | None = None, priority: str | None = None, title: str | None = None
) -> dict:
    """Change a task's due date (YYYY-MM-DD), priority (low, normal or high) or title."""
    task = _get(_tasks(), task_id)
    return {
        **task,
        "status": "updated",
        "title": title or task["title"],
        "due_date": _date(due_date) or task["due_date"],
        "priority": _priority(priority or task["priority"]),
    }


def complete_task(task_id: str) -> dict:
    """Mark a task as done."""
    return {"status": "completed", "title": _get(_tasks(), task_id)["title"]}


def delete_task(task_id: str) -> dict:
    """Remove a task without marking it as done."""
    return {"status": "deleted", "title": _get(_tasks(), task_id)["title"]}


def create_note(title: str, text: str) -> dict:
    """Create a new note."""
    return {"status": "created", "id": "n_50", "title": title, "text": text}


def append_to_note(note_id: str, text: str) -> dict:
    """Add a line to an existing note."""
    note = _get(_NOTES, note_id)
    return {**note, "status": "updated", "text": f"{note['text']}\n{text}"}
