"""An energy supplier's customer accounts."""

from typing import Literal

_COLUMNS = ("holder", "address", "amountOwed", "tariff", "mpan")
_ACCOUNTS = {
    "70418": ("Grace Whitlock", "14 Alder Road, Leeds", 86.42, "FIX24", 190233),
    "70552": ("David Osei", "3 Quay Street, Hull", 312.75, "VAR", 190871),
    "70619": ("David Osei", "88 Minster Lane, York", 47.19, "ECO", 191406),
    "70733": ("Farah Malik", "27 Kiln Close, Derby", 158.63, "ECO", 192058),
    "70864": ("王建国", "5 Canal Walk, Leeds", 203.58, "VAR", 192774),
}
_TARIFFS = {
    "FIX24": {"name": "Steady Two-Year", "pencePerKwh": 23.8, "standingPencePerDay": 51.2, "exitFeePounds": 75},
    "VAR": {"name": "Everyday Flex", "pencePerKwh": 27.4, "standingPencePerDay": 58.9, "exitFeePounds": 0},
    "ECO": {"name": "Evergreen", "pencePerKwh": 25.6, "standingPencePerDay": 46.3, "exitFeePounds": 40},
}
_READINGS = {190233: 18452, 190871: 40917, 191406: 7306, 192058: 26138, 192774: 33581}
_MONTHS = ["2025-09", "2025-08", "2025-07", "2025-06", "2025-05", "2025-04", "2025-03", "2025-02"]
_HELP = [
    ("Missed appointments (archived, 2021)", "If our engineer misses an appointment, we pay you £30."),
    ("Missed appointments: business sites", "Business customers get £90 for a missed engineer appointment."),
    ("Cancelling an appointment", "We charge £25 if you cancel an engineer visit with less than a day's notice."),
    ("Missed appointments: homes (2025)", "Households get £45 compensation when our engineer misses an appointment."),
    ("Power cuts", "Compensation for a power cut of over 12 hours is £95, paid by the network operator."),
]


def search_accounts(query: str) -> dict:
    """Search accounts by the holder's name or address."""
    matches = [
        {"ref": key, "holder": row[0], "address": row[1]}
        for key, row in _ACCOUNTS.items()
        if all(word in f"{row[0]} {row[1]}".lower() for word in query.lower().replace(",", " ").split())
    ]
    return {"count": len(matches), "matches": matches}


def get_account(account_number: str) -> dict:
    """Return an account's holder, amount owed in pounds, tariff and meter."""
    if account_number not in _ACCOUNTS:
        return {"error": "ACCOUNT_NOT_FOUND"}
    return dict(zip(_COLUMNS, _ACCOUNTS[account_number], strict=True))


def get_tariff(code: str) -> dict:
    """Return a tariff's rates and exit fee."""
    return _TARIFFS.get(code.upper(), {"error": "TARIFF_NOT_FOUND"})


def last_reading(meter_id: int) -> dict:
    """Return a meter's most recent reading."""
    if meter_id not in _READINGS:
        return {"error": "METER_NOT_FOUND"}
    return {"kwh": _READINGS[meter_id], "takenOn": "2025-09-01"}


def list_bills(account_number: str, cursor: str | None = None) -> dict:
    """Return an account's monthly bills, newest first.

    Args:
        account_number: The customer's account number.
        cursor: Position to continue from.
    """
    if account_number not in _ACCOUNTS:
        return {"error": "ACCOUNT_NOT_FOUND"}
    if cursor and cursor != "b7Qx":
        return {"error": "BAD_CURSOR"}
    bills = [
        {"month": month, "totalPounds": (6000 + int(account_number) % 997 + index * 733) / 100}
        for index, month in enumerate(_MONTHS)
    ]
    return {"bills": bills[4:], "next": None} if cursor else {"bills": bills[:4], "next": "b7Qx"}


def search_help(query: str) -> list[str]:
    """Search the help centre's articles."""
    words = [word for word in query.lower().split() if len(word) > 3]
    articles = [f"{title}: {body}" for title, body in _HELP]
    return [article for article in articles if any(word in article.lower() for word in words)]


def submit_reading(meter_id: int, kwh: int) -> dict:
    """Record a new meter reading."""
    if meter_id not in _READINGS:
        return {"ok": False, "error": "METER_NOT_FOUND"}
    if kwh < _READINGS[meter_id]:
        return {"ok": False, "error": "READING_BELOW_PREVIOUS", "previous": _READINGS[meter_id]}
    return {"ok": True, "recorded": kwh, "usedKwh": kwh - _READINGS[meter_id]}


def apply_credit(account_number: str, pounds: float, reason: Literal["goodwill", "outage", "billing_error"]) -> dict:
    """Credit an amount to an account."""
    if account_number not in _ACCOUNTS:
        return {"ok": False, "error": "ACCOUNT_NOT_FOUND"}
    if pounds <= 0:
        return {"ok": False, "error": "INVALID_AMOUNT"}
    owed = round(_ACCOUNTS[account_number][2] - pounds, 2)
    return {"ok": True, "credited": pounds, "reason": reason, "amountOwed": owed}
