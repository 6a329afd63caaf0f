"""A mailbox with contacts."""

from typing import Literal

_CONTACTS = [
    dict(zip(("id", "name", "email", "phone", "company"), row, strict=True))
    for row in [
        ("c_14", "Dana Whitfield", "d.whitfield@example.com", "555-0142", "Whitfield Accounting"),
        ("c_27", "Marco Ruiz", "mruiz82@example.com", "555-0177", "Oak Street Rentals"),
        ("c_33", "Tessa Lindqvist", "tess.l@example.com", "555-0119", "Northbeam"),
        ("c_48", "Kevin Chou", "kchou@example.com", "555-0163", "Northbeam"),
        ("c_52", "Greg Abara", "gabara@example.com", "555-0108", "Abara Plumbing"),
    ]
]
_MAIL = {
    row[0]: dict(zip(("id", "name", "email", "date", "unread", "subject", "body"), row, strict=True))
    for row in [
        (
            "m_7f3",
            "Tessa Lindqvist",
            "tess.l@example.com",
            "2025-05-12",
            True,
            "Dinner friday?",
            "Table at Casa Verde, 7:45 pm. Are you in?",
        ),
        (
            "m_6c1",
            "Marco Ruiz",
            "mruiz82@example.com",
            "2025-05-11",
            True,
            "Lease renewal",
            "From July the rent will be $1,385 a month.",
        ),
        (
            "m_5a9",
            "ShoeBarn",
            "deals@example.com",
            "2025-05-10",
            False,
            "Promo: 40% off sneakers",
            "This weekend only.",
        ),
        (
            "m_4e2",
            "Greg Abara",
            "gabara@example.com",
            "2025-05-09",
            False,
            "Plumbing invoice",
            "Sink repair: $264, due May 30.",
        ),
        (
            "m_3b8",
            "Skylark Air",
            "booking@example.com",
            "2025-05-07",
            False,
            "Your flight to Lisbon",
            "June 3, 09:20. Confirmation code QX7R2M.",
        ),
        (
            "m_2d4",
            "Kevin Chou",
            "kchou@example.com",
            "2025-05-06",
            False,
            "Offsite agenda",
            "We start at 10 in the Maple room.",
        ),
    ]
}


def _has(query, *fields):
    text = " ".join(fields).lower()
    return all(word in text for word in query.lower().split())


def _message(message_id):
    if message_id.strip().lower() not in _MAIL:
        raise ValueError(f"message {message_id} not found")
    return _MAIL[message_id.strip().lower()]


def _header(m):
    return {"from": {"name": m["name"], "email": m["email"]}} | {k: m[k] for k in ("id", "date", "unread", "subject")}


def _address(to):
    if "@" not in to:
        raise ValueError(f"not an email address: {to}")
    return to.strip()


def search_emails(query: str = "", sender: str = "", unread_only: bool = False, max_results: int = 10) -> dict:
    """Search the mailbox, newest first. Returns headers without bodies. With no filter, lists all mail."""
    words = query.lower().replace(":", " ").split()
    words = [w.strip("\"'") for w in words if w not in ("from", "subject", "the", "my", "to", "email")]
    rows = [m for m in _MAIL.values() if _has(sender, m["name"], m["email"]) and (m["unread"] or not unread_only)]
    rows = [m for m in rows if not words or any(_has(w, m["name"], m["email"], m["subject"], m["body"]) for w in words)]
    return {"total": len(rows), "messages": [_header(m) for m in rows[:max_results]]}


def get_email(message_id: str) -> dict:
    """Get one message with its full body."""
    m = _message(message_id)
    return _header(m) | {"body": m["body"]}


def search_contacts(query: str = "", limit: int = 10) -> dict:
    """Find contacts by name, email or company."""
    return {"contacts": [dict(c) for c in _CONTACTS if _has(query, c["name"], c["email"], c["company"])][:limit]}


def list_folders() -> dict:
    """List the mail folders with their message counts."""
    counts = [("inbox", 6, 2), ("archive", 0, 0), ("spam", 0, 0), ("trash", 0, 0)]
    return {"folders": [{"name": n, "counts": {"total": t, "unread": u}} for n, t, u in counts]}


def get_vacation_responder() -> dict:
    """Get the settings of the out-of-office auto-reply."""
    raise RuntimeError("403 forbidden: the administrator has blocked access to this setting")


def get_storage_usage() -> dict:
    """Get how much mailbox storage is used."""
    return {"storage": {"used_gb": 11.4, "limit_gb": 15, "free_gb": 3.6, "percent_used": 76}}


def send_email(to: str, subject: str, body: str, cc: str | None = None) -> dict:
    """Send a new email to an email address."""
    return {
        "status": "sent",
        "message": {"id": "m_901", "to": _address(to), "cc": cc, "subject": subject, "body": body},
    }


def forward_email(message_id: str, to: str, note: str = "") -> dict:
    """Forward a message to an email address."""
    subject = "Fwd: " + _message(message_id)["subject"]
    return {"status": "sent", "message": {"id": "m_902", "to": _address(to), "subject": subject, "note": note}}


def move_email(message_id: str, folder: Literal["inbox", "archive", "spam", "trash"]) -> dict:
    """Move a message to a folder. To delete it, move it to trash."""
    return {"status": "moved", "subject": _message(message_id)["subject"], "folder": folder}


def update_contact(
    contact_id: str, phone: str | None = None, email: str | None = None, company: str | None = None
) -> dict:
    """Change the given fields of a contact."""
    for c in _CONTACTS:
        if c["id"] == contact_id.strip().lower():
            changes = {"phone": phone, "email": email, "company": company}
            return {"status": "updated", "contact": c | {k: v for k, v in changes.items() if v}}
    raise ValueError(f"contact {contact_id} not found")
