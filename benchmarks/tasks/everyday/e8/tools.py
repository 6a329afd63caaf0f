"""A team chat workspace."""

import datetime

_CHANNELS = [
    {"id": "C10", "name": "general", "topic": "Company news", "unread": 1},
    {"id": "C24", "name": "releases", "topic": "Deploys and releases", "unread": 2},
    {"id": "C37", "name": "design", "topic": "Mockups and feedback", "unread": 0},
    {"id": "C45", "name": "random", "topic": "Anything else", "unread": 58},
    {"id": "C52", "name": "上海办公室", "topic": "Shanghai office", "unread": 1},
]
_USERS = [
    {"id": "U03", "name": "Maya Lindqvist", "title": "Product manager", "presence": "active", "status": ""},
    {"id": "U08", "name": "Omar Farouk", "title": "Engineer", "presence": "away", "status": "On vacation"},
    {"id": "U15", "name": "Chris Dunn", "title": "Sales", "presence": "active", "status": ""},
    {"id": "U19", "name": "Chris Abara", "title": "Designer", "presence": "active", "status": ""},
    {"id": "U22", "name": "Tess Holloway", "title": "Engineer", "presence": "active", "status": ""},
    {"id": "U31", "name": "刘洋 (Liu Yang)", "title": "Office manager", "presence": "active", "status": ""},
]
_ROWS = [
    ("msg_710", "C10", "U03", -1, "09:05", "The all-hands has moved to the Atrium, at 3:30pm tomorrow."),
    ("msg_716", "C24", "U22", -1, "16:20", "Release 4.7.2 is live in production."),
    ("msg_725", "C37", "U19", -1, "17:10", "New logo mockups are up. Feedback welcome!"),
    ("msg_731", "C24", "U22", 0, "08:02", "The 4.8 deploy is on hold: the database migration failed."),
    ("msg_734", "C24", "U03", 0, "08:10", "Who can write the changelog for 4.8?"),
    ("msg_742", "C45", "U15", 0, "08:15", "I found a blue umbrella in the kitchen. Whose is it?"),
    ("msg_749", "C52", "U31", 0, "08:20", "明天消防演习 上午十点在北门集合"),
]


def _get(rows, key):
    for row in rows:
        if row["id"] == key:
            return row
    raise LookupError(f"Unknown id {key!r}. Use an id, not a name.")


def _messages():
    today = datetime.date.today()
    return [
        {
            "id": i,
            "channel": {"id": channel, "name": _get(_CHANNELS, channel)["name"]},
            "user": {"id": user, "name": _get(_USERS, user)["name"]},
            "time": f"{today + datetime.timedelta(days=day)} {time}",
            "text": text,
        }
        for i, channel, user, day, time, text in reversed(_ROWS)
    ]


def _best(query, rows, texts):
    words = [w.split(":")[-1].strip("#@\"'") for w in query.lower().split()]
    scores = [sum(w in text.lower() for w in words) for text in texts]
    best = max(1, *scores)
    return [row for row, score in zip(rows, scores, strict=True) if not words or score == best]


def list_channels() -> list[dict]:
    """List the user's channels with their ids and unread counts."""
    return _CHANNELS


def get_channel_history(channel_id: str, limit: int = 20) -> list[dict]:
    """Get the latest messages of a channel, newest first."""
    _get(_CHANNELS, channel_id)
    return [m for m in _messages() if m["channel"]["id"] == channel_id][:limit]


def search_messages(query: str) -> list[dict]:
    """Search all channels by words in the text, author or channel name, newest first."""
    rows = _messages()
    return _best(query, rows, [f"{m['text']} {m['user']['name']} {m['channel']['name']}" for m in rows])


def find_users(query: str = "") -> list[dict]:
    """Find people by name or job title, with their ids, presence and status."""
    return _best(query, _USERS, [f"{u['name']} {u['title']}" for u in _USERS])


def post_message(channel_id: str, text: str) -> dict:
    """Post a new message in a channel. channel_id is an id from list_channels."""
    return {"ok": True, "channel": _get(_CHANNELS, channel_id)["name"], "text": text}


def reply_in_thread(message_id: str, text: str) -> dict:
    """Reply in the thread of a message."""
    return {"ok": True, "in_reply_to": _get(_messages(), message_id)["text"], "text": text}


def send_direct_message(user_id: str, text: str) -> dict:
    """Send a private message. user_id is an id from find_users."""
    return {"ok": True, "to": _get(_USERS, user_id)["name"], "text": text}


def add_reaction(message_id: str, emoji: str) -> dict:
    """React to a message with an emoji name such as thumbsup or tada."""
    return {"ok": True, "message": _get(_messages(), message_id)["text"], "emoji": emoji}


def set_status(text: str, emoji: str | None = None, clear_after_minutes: int | None = None) -> dict:
    """Set the status text shown beside the user's name."""
    return {"ok": True, "status": text, "emoji": emoji, "clear_after_minutes": clear_after_minutes}


def snooze_notifications(minutes: int) -> dict:
    """Turn on Do Not Disturb for some minutes."""
    if minutes <= 0:
        raise ValueError("minutes must be positive.")
    return {"ok": True, "snoozed_minutes": minutes}


def mute_channel(channel_id: str, muted: bool = True) -> dict:
    """Mute or unmute a channel. channel_id is an id from list_channels."""
    return {"ok": True, "channel": _get(_CHANNELS, channel_id)["name"], "muted": muted}
