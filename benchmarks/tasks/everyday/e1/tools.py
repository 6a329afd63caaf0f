"""A personal work calendar."""

import datetime
import re
from typing import Literal

_ME = "robin@larkfield.example"
_PEOPLE = [
    {"name": "Priya Nair", "email": "pnair@larkfield.example", "team": "Design"},
    {"name": "Tomas Berg", "email": "tberg@larkfield.example", "team": "Finance"},
    {"name": "Hana Sato", "email": "hsato@larkfield.example", "team": "Sales"},
    {"name": "Wang Lei (王磊)", "email": "lwang@larkfield.example", "team": "Supply"},
]
_ROWS = [
    ("ev_301", 0, "09:30", "09:45", "Team standup", "Zoom", _ME, {"pnair": "accepted"}),
    ("ev_317", 0, "12:30", "13:30", "Lunch with Hana", "Cafe Orzo", _ME, {"hsato": "accepted"}),
    ("ev_322", 0, "16:00", "17:00", "Budget review", "Room Birch", _ME, {"tberg": "declined", "hsato": "accepted"}),
    ("ev_340", 1, "08:15", "09:00", "Dentist", "48 Alder Street", _ME, {}),
    ("ev_346", 1, "11:00", "11:30", "1:1 with Priya", "Room Maple", _ME, {"pnair": "accepted"}),
    ("ev_351", 1, "14:00", "15:00", "Vendor demo", "Teams", "tberg@larkfield.example", {"robin": "needs_action"}),
    ("ev_358", 1, "17:30", "18:30", "Gym", "Pulse Fitness", _ME, {}),
    ("ev_363", 2, "10:00", "11:00", "供应商会议 (Supplier meeting)", "Room Cedar", _ME, {"lwang": "accepted"}),
    (
        "ev_377",
        2,
        "15:00",
        "16:00",
        "Roadmap workshop",
        "Room Oak",
        "pnair@larkfield.example",
        {"robin": "needs_action"},
    ),
]
_BUSY = {
    "pnair": [(0, "09:30", "09:45"), (1, "11:00", "11:30"), (2, "15:00", "16:00")],
    "tberg": [(0, "15:30", "18:00"), (1, "09:00", "10:30"), (1, "14:00", "15:00")],
    "hsato": [(0, "12:30", "13:30"), (0, "16:00", "17:00"), (1, "15:00", "17:00")],
    "lwang": [(2, "10:00", "11:00")],
}


def _day(offset):
    return (datetime.date.today() + datetime.timedelta(days=offset)).isoformat()


def _date(text):
    return datetime.date.fromisoformat(text).isoformat()


def _time(text):
    if not re.fullmatch(r"([01]\d|2[0-3]):[0-5]\d", text):
        raise ValueError("Times must be HH:MM, 24-hour.")
    return text


def _events():
    return [
        {
            "id": i,
            "title": title,
            "date": _day(d),
            "start_time": start,
            "end_time": end,
            "location": place,
            "organizer": owner,
            "attendees": [{"email": f"{k}@larkfield.example", "response": v} for k, v in who.items()],
        }
        for i, d, start, end, title, place, owner, who in _ROWS
    ]


def _event(event_id):
    for event in _events():
        if event["id"] == event_id:
            return event
    raise LookupError(f"No event with id {event_id!r}.")


def _email(text):
    if "@" not in text:
        raise ValueError(f"{text!r} is not an email address.")
    return text.strip().lower()


def _match(query, text):
    return all(word in text.lower() for word in query.lower().split())


def list_events(start_date: str, end_date: str | None = None) -> list[dict]:
    """List the user's events from start_date to end_date (YYYY-MM-DD, inclusive; default one day)."""
    first, last = _date(start_date), _date(end_date or start_date)
    return [e for e in _events() if first <= e["date"] <= last]


def search_events(query: str) -> list[dict]:
    """Find events of today or later by words in their title or location."""
    found = [e for e in _events() if _match(query, f"{e['title']} {e['location']}")]
    words = [w for w in query.split() if len(w) > 3 or not w.isascii()]
    return found or [e for e in _events() if any(_match(w, e["title"]) for w in words)]


def find_people(name: str) -> list[dict]:
    """Look up colleagues and their email addresses by name."""
    return [p for p in _PEOPLE if _match(name, f"{p['name']} {p['email']}")]


def get_free_busy(email: str, date: str) -> dict:
    """Get the times at which a colleague is busy on a date (YYYY-MM-DD)."""
    email, date = _email(email), _date(date)
    if email == _ME:
        busy = [(e["start_time"], e["end_time"]) for e in list_events(date)]
    elif any(p["email"] == email for p in _PEOPLE):
        busy = [(a, b) for d, a, b in _BUSY[email.split("@")[0]] if _day(d) == date]
    else:
        raise LookupError(f"No calendar for {email}.")
    return {"email": email, "date": date, "busy": [{"from": a, "to": b} for a, b in busy]}


def create_event(
    title: str,
    date: str,
    start_time: str,
    duration_minutes: int = 60,
    location: str | None = None,
    attendees: list[str] | None = None,
) -> dict:
    """Create an event. date is YYYY-MM-DD, start_time is HH:MM, attendees are email addresses."""
    if duration_minutes <= 0:
        raise ValueError("duration_minutes must be positive.")
    return {
        "status": "created",
        "event": {
            "id": "ev_400",
            "title": title,
            "date": _date(date),
            "start_time": _time(start_time),
            "duration_minutes": duration_minutes,
            "location": location,
            "attendees": [_email(a) for a in attendees or []],
        },
    }


def reschedule_event(event_id: str, start_time: str, date: str | None = None) -> dict:
    """Move an event to start_time (HH:MM), and to date (YYYY-MM-DD) if given. Keeps its length."""
    event = _event(event_id)
    return {
        "status": "rescheduled",
        "id": event_id,
        "title": event["title"],
        "date": _date(date or event["date"]),
        "start_time": _time(start_time),
    }


def add_attendee(event_id: str, email: str) -> dict:
    """Invite one more person to an existing event."""
    return {"status": "invited", "title": _event(event_id)["title"], "email": _email(email)}


def respond_to_invite(event_id: str, response: Literal["accepted", "declined", "tentative"]) -> dict:
    """Answer an invitation to an event that someone else organizes."""
    event = _event(event_id)
    if event["organizer"] == _ME:
        raise ValueError("You organize this event.")
    if response not in ("accepted", "declined", "tentative"):
        raise ValueError("response must be accepted, declined or tentative.")
    return {"title": event["title"], "response": response}


def delete_event(event_id: str) -> dict:
    """Cancel an event that the user organizes. Attendees are told."""
    event = _event(event_id)
    if event["organizer"] != _ME:
        raise ValueError("Only the organizer can cancel this event.")
    return {"status": "cancelled", "title": event["title"]}
