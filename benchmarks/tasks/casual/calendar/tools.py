"""A personal calendar."""

import re
from copy import deepcopy
from typing import Literal

_CONTACTS = [
    {"name": "Maya Torres", "email": "mtorres@example.com", "phone": "555-0142"},
    {"name": "Ben Okafor", "email": "ben.ok@example.com", "phone": "555-0177"},
    {"name": "Lena Fischer", "email": "lfischer@example.com", "phone": "555-0119"},
    {"name": "Raj Patel", "email": "raj.p@example.com", "phone": "555-0163"},
]
_CALENDARS = [{"id": "personal", "primary": True}, {"id": "family", "primary": False}]
_EVENTS = {
    key: {
        "id": key,
        "calendar_id": cal,
        "title": title,
        "date": day,
        "start_time": start,
        "end_time": end,
        "location": place,
        "notes": notes,
        "my_response": mine,
        "attendees": [_CONTACTS[n] | {"response": response} for n, response in guests],
    }
    for key, cal, title, day, start, end, place, notes, mine, guests in [
        (
            "ev_412",
            "personal",
            "Dentist cleaning",
            "2027-03-09",
            "09:30",
            "10:15",
            "Alder Street Dental",
            "Bring insurance card",
            "organizer",
            [],
        ),
        ("ev_437", "personal", "Yoga class", "2027-03-09", "18:00", "19:00", "Lotus Studio", "", "organizer", []),
        (
            "ev_458",
            "personal",
            "Book club",
            "2027-03-11",
            "19:00",
            "21:00",
            "Corner Library",
            "Reading Piranesi",
            "organizer",
            [(0, "accepted"), (2, "declined")],
        ),
        (
            "ev_473",
            "personal",
            "Ben's housewarming",
            "2027-03-13",
            "17:00",
            "22:00",
            "48 Juniper Road",
            "Door code 7391",
            "pending",
            [(1, "accepted")],
        ),
        ("ev_506", "family", "Dinner with parents", "2027-03-14", "18:30", "20:30", "Casa Verde", "", "organizer", []),
        ("ev_521", "personal", "Haircut", "2027-03-16", "12:00", "12:30", "Snip Salon", "", "organizer", []),
        (
            "ev_549",
            "personal",
            "Pub quiz",
            "2027-03-17",
            "20:00",
            "22:00",
            "The Red Fox",
            "",
            "pending",
            [(3, "accepted")],
        ),
        (
            "ev_580",
            "family",
            "Vet check for Milo",
            "2027-03-19",
            "08:15",
            "08:45",
            "Oakhill Animal Clinic",
            "",
            "organizer",
            [],
        ),
    ]
}
_MISSING = {"error": "event not found", "status": 404}


def _matches(query, text):
    return any(
        word in text.lower() for word in query.lower().split() if len(word) > 2 and word not in ("the", "with", "for")
    )


def _brief(event):
    return {key: event[key] for key in ("id", "title", "date", "start_time", "end_time", "location")}


def _check(date=None, *times):
    if date and not re.fullmatch(r"\d{4}-\d\d-\d\d", date):
        raise ValueError("dates must be YYYY-MM-DD")
    if any(time and not re.fullmatch(r"([01]\d|2[0-3]):[0-5]\d", time) for time in times):
        raise ValueError("times must be HH:MM, 24-hour")


def list_calendars() -> dict:
    """List the user's calendars."""
    return {"calendars": deepcopy(_CALENDARS)}


def list_events(start_date: str | None = None, end_date: str | None = None, calendar_id: str | None = None) -> dict:
    """List events between two dates (YYYY-MM-DD, inclusive), in one calendar or in all."""
    _check(start_date)
    _check(end_date)
    rows = [e for e in _EVENTS.values() if (start_date or "0") <= e["date"] <= (end_date or "9")]
    return {"events": [_brief(e) for e in rows if (calendar_id or "").lower() in e["calendar_id"]]}


def search_events(query: str, limit: int = 10) -> dict:
    """Find events by words in their title or location."""
    return {"events": [_brief(e) for e in _EVENTS.values() if _matches(query, f"{e['title']} {e['location']}")][:limit]}


def get_event(event_id: str) -> dict:
    """Get an event with its notes, attendees and their responses."""
    return deepcopy(_EVENTS.get(event_id.strip().lower(), _MISSING))


def search_contacts(query: str) -> dict:
    """Find contacts by name or email."""
    return {"contacts": [dict(c) for c in _CONTACTS if _matches(query, f"{c['name']} {c['email']}")]}


def create_event(
    title: str,
    date: str,
    start_time: str,
    end_time: str | None = None,
    location: str | None = None,
    calendar_id: Literal["personal", "family"] = "personal",
) -> dict:
    """Create an event. The date is YYYY-MM-DD and times are HH:MM, 24-hour."""
    _check(date, start_time, end_time)
    return {
        "created": {
            "id": "ev_601",
            "title": title,
            "date": date,
            "start_time": start_time,
            "end_time": end_time,
            "location": location,
            "calendar_id": calendar_id,
        }
    }


def update_event(
    event_id: str,
    title: str | None = None,
    date: str | None = None,
    start_time: str | None = None,
    end_time: str | None = None,
    location: str | None = None,
    invite_email: str | None = None,
) -> dict:
    """Change an event, or invite someone to it. Only given fields change. The date is YYYY-MM-DD, times HH:MM."""
    event = get_event(event_id)
    if "error" in event:
        return event
    _check(date, start_time, end_time)
    if invite_email and "@" not in invite_email:
        raise ValueError("invite_email must be an email address")
    changes = {
        "title": title,
        "date": date,
        "start_time": start_time,
        "end_time": end_time,
        "location": location,
        "invited": invite_email,
    }
    return {"updated": _brief(event) | {key: value for key, value in changes.items() if value}}


def delete_event(event_id: str, notify_attendees: bool = True) -> dict:
    """Delete an event."""
    event = get_event(event_id)
    return event if "error" in event else {"deleted": _brief(event), "notified": notify_attendees}


def respond_to_invite(
    event_id: str, response: Literal["accepted", "declined", "tentative"], comment: str | None = None
) -> dict:
    """Answer an invitation to an event."""
    event = get_event(event_id)
    return event if "error" in event else {"event": _brief(event), "my_response": response, "comment": comment}
