"""Company card expenses and reimbursements."""

from copy import deepcopy
from typing import Literal

Category = Literal["meals", "travel", "lodging", "software", "office", "other"]
_EXPENSES = {
    key: {
        "id": key,
        "merchant": merchant,
        "date": day,
        "amount": amount,
        "currency": "USD",
        "category": category,
        "memo": memo,
        "report_id": report,
    }
    for key, merchant, day, amount, category, memo, report in [
        ("exp_2041", "Uber", "2026-02-03", 38.75, "other", "", None),
        ("exp_2057", "Hilton", "2026-02-05", 612.40, "lodging", "Two nights", "rpt_71"),
        ("exp_2063", "Delta", "2026-02-02", 428.20, "travel", "Return flight", "rpt_71"),
        ("exp_2088", "Figma", "2026-02-10", 45.00, "software", "", None),
        ("exp_2094", "Sushi Zen", "2026-01-21", 186.30, "meals", "", "rpt_64"),
        ("exp_2110", "Staples", "2026-02-12", 27.89, "office", "", None),
        ("exp_2126", "Starbucks", "2026-02-04", 12.65, "meals", "", None),
        ("exp_2139", "Amtrak", "2026-01-14", 154.00, "travel", "", "rpt_58"),
    ]
}
_REPORTS = {
    key: {
        "id": key,
        "title": title,
        "status": status,
        "total": total,
        "review": {"approver": {"name": name, "email": email}, "comment": comment},
    }
    for key, title, status, total, name, email, comment in [
        ("rpt_58", "Boston workshop", "approved", 154.00, "Dana Whitlock", "dana.w@example.com", None),
        (
            "rpt_64",
            "January client dinner",
            "rejected",
            186.30,
            "Omar Haddad",
            "omar.h@example.com",
            "Itemized receipt is missing",
        ),
        ("rpt_71", "Denver conference", "draft", 1040.60, "Dana Whitlock", "dana.w@example.com", None),
    ]
}
_CARDS = [
    {
        "id": "card_a7",
        "name": "Travel card",
        "last4": "4417",
        "status": "active",
        "limit": {"monthly": 5000, "remaining": 3908.00},
    },
    {
        "id": "card_k2",
        "name": "Office and subscriptions card",
        "last4": "9052",
        "status": "active",
        "limit": {"monthly": 500, "remaining": 427.11},
    },
]
_POLICY = {
    "meals": (75, "day"),
    "travel": (900, "trip"),
    "lodging": (325, "night"),
    "software": (100, "month"),
    "office": (150, "month"),
    "other": (50, "item"),
}
# The lodging policy fails on every other call. Only expenses-11 asks for it, and a retry resets the state.
_STATE = {"failed": False}


def _matches(query, text):
    return not query or any(word in text.lower() for word in query.lower().split() if len(word) > 2 and word != "the")


def _get(table, key):
    return deepcopy(table.get(key.strip().lower(), {"error": f"{key} not found", "status": 404}))


def search_expenses(
    query: str | None = None, category: Category | None = None, min_amount: float | None = None
) -> dict:
    """Find the user's card expenses by merchant, memo or id. Without filters, list them all."""
    rows = [e for e in _EXPENSES.values() if _matches(query, f"{e['id']} {e['merchant']} {e['memo']}")]
    return {
        "expenses": [dict(e) for e in rows if category in (None, e["category"]) and e["amount"] >= (min_amount or 0)]
    }


def list_reports(
    query: str | None = None, status: Literal["draft", "submitted", "approved", "rejected"] | None = None
) -> dict:
    """List the user's expense reports, optionally by words in the title or by status."""
    rows = [
        r for r in _REPORTS.values() if _matches(query, f"{r['id']} {r['title']}") and status in (None, r["status"])
    ]
    return {"reports": [{key: r[key] for key in ("id", "title", "status", "total")} for r in rows]}


def get_report(report_id: str) -> dict:
    """Get a report with its expenses, approver and review comment."""
    report = _get(_REPORTS, report_id)
    return (
        report
        if "error" in report
        else report | {"expenses": [dict(e) for e in _EXPENSES.values() if e["report_id"] == report["id"]]}
    )


def list_cards() -> dict:
    """List the user's company cards with their remaining limits."""
    return {"cards": deepcopy(_CARDS)}


def get_policy(category: Category) -> dict:
    """Get the company's spending limit for a category."""
    if category == "lodging":
        _STATE["failed"] = not _STATE["failed"]
        if _STATE["failed"]:
            return {"error": "policy service temporarily unavailable, try again", "status": 503}
    amount, per = _POLICY[category]
    return {"category": category, "limit": {"amount": amount, "currency": "USD", "per": per}}


def update_expense(
    expense_id: str, category: Category | None = None, memo: str | None = None, report_id: str | None = None
) -> dict:
    """Change an expense's category or memo, or put it on a report. Only given fields change."""
    expense = _get(_EXPENSES, expense_id)
    if "error" in expense:
        return expense
    if report_id and "error" in (report := _get(_REPORTS, report_id)):
        return report
    return {
        "updated": expense
        | {k: v for k, v in {"category": category, "memo": memo, "report_id": report_id}.items() if v}
    }


def create_reimbursement(
    amount: float, description: str, category: Category = "other", date: str | None = None
) -> dict:
    """Ask to be paid back for an out-of-pocket cost in USD. The date is YYYY-MM-DD."""
    if amount <= 0:
        raise ValueError("amount must be positive")
    return {
        "created": {
            "id": "rmb_305",
            "amount": amount,
            "description": description,
            "category": category,
            "date": date,
            "status": "pending",
        }
    }


def submit_report(report_id: str, note: str | None = None) -> dict:
    """Submit a draft or rejected report for approval."""
    report = _get(_REPORTS, report_id)
    if "error" in report:
        return report
    if report["status"] == "approved":
        return {"error": "already approved", "status": 409}
    return report | {"status": "submitted", "note": note}


def freeze_card(card_id: str, reason: str | None = None) -> dict:
    """Freeze a company card, so that it declines new charges."""
    card = _get({c["id"]: c for c in _CARDS}, card_id)
    return card if "error" in card else card | {"status": "frozen", "reason": reason}
