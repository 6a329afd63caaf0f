"""A retail bank: accounts, cards and payments. Amounts are in US dollars."""

import datetime

_ACCOUNTS = [
    {"id": "acc_14", "name": "Checking", "balance": {"available": 1842.65, "currency": "USD"}},
    {"id": "acc_27", "name": "Savings", "balance": {"available": 7310.0, "currency": "USD"}},
    {"id": "acc_39", "name": "Holiday fund", "balance": {"available": 425.0, "currency": "USD"}},
]
_CARDS = [
    {"id": "card_a7", "type": "debit", "last4": "4417", "status": "active", "daily_limit": 800},
    {"id": "card_c2", "type": "credit", "last4": "9052", "status": "active", "daily_limit": 2500},
    {"id": "card_f5", "type": "prepaid travel", "last4": "6630", "status": "frozen", "daily_limit": 300},
]
_PAYEES = [
    {"id": "pay_11", "name": "Oakline Properties", "note": "rent"},
    {"id": "pay_23", "name": "Sam Okafor", "note": "friend"},
    {"id": "pay_35", "name": "Clearbrook Water", "note": "water bill"},
    {"id": "pay_42", "name": "Lucia Marin", "note": "cleaner"},
    {"id": "pay_58", "name": "李娜 (Li Na)", "note": "piano teacher"},
]
_ROWS = [
    ("tx_908", 0, "Bean There Coffee", -5.4, "dining", "card_a7"),
    ("tx_902", 1, "Greenway Market", -62.3, "groceries", "card_a7"),
    ("tx_897", 2, "ZXQ Digital Ltd", -89.99, "online", "card_c2"),
    ("tx_891", 3, "Streamflix", -17.99, "subscriptions", "card_c2"),
    ("tx_884", 4, "Oakline Properties", -1250.0, "rent", None),
    ("tx_879", 5, "Greenway Market", -41.2, "groceries", "card_a7"),
    ("tx_870", 6, "Northpier payroll", 2964.5, "salary, paycheck, income", None),
    ("tx_866", 8, "Lucia Marin", -85.0, "cleaner, cleaning", None),
    ("tx_801", 22, "Lucia Marin", -70.0, "cleaner, cleaning", None),
]


def _day(offset):
    return (datetime.date.today() + datetime.timedelta(days=offset)).isoformat()


def _get(rows, key):
    for row in rows:
        if row["id"] == key:
            return row
    raise LookupError(f"Unknown id {key!r}.")


def _debit(account_id, amount):
    account = _get(_ACCOUNTS, account_id)
    if amount <= 0:
        raise ValueError("amount must be positive.")
    if amount > account["balance"]["available"]:
        raise ValueError("Insufficient funds.")
    return account["name"]


def list_accounts() -> list[dict]:
    """List the user's accounts with their ids and balances."""
    return _ACCOUNTS


def list_cards() -> list[dict]:
    """List the user's cards with their ids, status and limits."""
    return _CARDS


def list_payees() -> list[dict]:
    """List the saved payees."""
    return _PAYEES


def search_transactions(query: str = "", since: str | None = None, limit: int = 20) -> list[dict]:
    """Search transactions of all accounts and cards by merchant or category, newest first.

    An empty query lists all. since is YYYY-MM-DD. Negative amounts are money spent.
    """
    first = datetime.date.fromisoformat(since).isoformat() if since else ""
    words = [w[:6] for w in query.lower().split()]
    return [
        {"id": i, "date": _day(-age), "merchant": name, "amount": amount, "category": kind, "card_id": card}
        for i, age, name, amount, kind, card in _ROWS
        if _day(-age) >= first and (not words or any(w in f"{name} {kind}".lower() for w in words))
    ][:limit]


def list_bills() -> list[dict]:
    """List the unpaid bills."""
    return [{"payee": {"id": "pay_35", "name": "Clearbrook Water"}, "amount_due": 47.8, "due": _day(3)}]


def transfer_between_accounts(from_account_id: str, to_account_id: str, amount: float) -> dict:
    """Move money between two of the user's own accounts."""
    if from_account_id == to_account_id:
        raise ValueError("The accounts must differ.")
    return {
        "status": "completed",
        "from": _debit(from_account_id, amount),
        "to": _get(_ACCOUNTS, to_account_id)["name"],
        "amount": amount,
    }


def pay_payee(payee_id: str, amount: float, from_account_id: str = "acc_14", memo: str = "") -> dict:
    """Pay a saved payee or their bill, by default from Checking."""
    return {
        "status": "sent",
        "to": _get(_PAYEES, payee_id)["name"],
        "from": _debit(from_account_id, amount),
        "amount": amount,
        "memo": memo,
    }


def set_card_frozen(card_id: str, frozen: bool) -> dict:
    """Freeze or unfreeze a card. card_id is an id from list_cards."""
    return {**_get(_CARDS, card_id), "status": "frozen" if frozen else "active"}


def set_card_limit(card_id: str, daily_limit: int) -> dict:
    """Change a card's daily spending limit. card_id is an id from list_cards."""
    if not 0 < daily_limit <= 10000:
        raise ValueError("daily_limit must be from 1 to 10000.")
    return {**_get(_CARDS, card_id), "daily_limit": daily_limit}


def dispute_transaction(transaction_id: str, reason: str) -> dict:
    """Open a dispute about a charge."""
    charge = _get(search_transactions(), transaction_id)
    return {"status": "opened", "case": "DSP-5521", "transaction": charge, "reason": reason}
