"""A lending library."""

_BOOKS = {
    4102: ("The Salt Orchard", "Elmfield", "F-12", 2),
    4377: ("Winter Harbour", "Northgate", "K-31", 1),
    4590: ("Glass Rivers", "Elmfield", "B-07", 0),
    4811: ("Beekeeping for Beginners", "Quayside", "N-44", 3),
    4812: ("Beekeeping in Cities", "Northgate", "N-19", 1),
}
_BRANCHES = {"elmfield": "17:30", "northgate": "19:45", "quayside": "16:15"}
_LOANS = {
    "M-218": [{"loan": 9051, "title": "Glass Rivers", "due": "2025-03-14"}],
    "M-340": [
        {"loan": 9120, "title": "Winter Harbour", "due": "2025-03-21"},
        {"loan": 9133, "title": "The Salt Orchard", "due": "2025-04-02"},
    ],
}
_RENEWED = {9051: "2025-04-04", 9120: "2025-04-11", 9133: "2025-04-23"}


def search_catalog(title: str) -> list[dict]:
    """Search the catalogue by title.

    Args:
        title: All or part of the title.
    """
    text = title.lower().strip(" '\"")
    return [{"id": n, "title": b[0]} for n, b in _BOOKS.items() if text in b[0].lower() or b[0].lower() in text]


def get_availability(book_id: int) -> dict:
    """Get a book's branch, shelf and number of free copies.

    Args:
        book_id: The catalogue number.
    """
    if book_id not in _BOOKS:
        raise LookupError(f"No book with number {book_id}.")
    _, branch, shelf, free = _BOOKS[book_id]
    return {"branch": branch, "shelf": shelf, "free_copies": free}


def get_closing_time(branch: str) -> str:
    """Get the time a branch closes today.

    Args:
        branch: The branch's name.
    """
    for name, time in _BRANCHES.items():
        if name in branch.lower():
            return f"{name.title()} closes at {time}."
    raise LookupError(f"No branch called {branch}.")


def list_loans(card: str) -> list[dict]:
    """List the books a member has borrowed.

    Args:
        card: The library card number.
    """
    key = card.strip().upper()
    if key not in _LOANS:
        raise LookupError(f"Card {card} was not found.")
    return [dict(loan) for loan in _LOANS[key]]


def renew_loan(loan_id: int) -> dict:
    """Extend a loan by three weeks.

    Args:
        loan_id: The loan's number.
    """
    if loan_id not in _RENEWED:
        raise LookupError(f"No loan with number {loan_id}.")
    return {"status": "renewed", "due": _RENEWED[loan_id]}
