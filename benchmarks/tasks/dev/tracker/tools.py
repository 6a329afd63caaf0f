"""A software issue tracker."""

from typing import Literal

_FIELDS = ("number", "title", "state", "assignee", "fix_pr")
_ISSUES = {
    row[0]: dict(zip(_FIELDS, row, strict=True))
    for row in [
        (311, "Login times out on Safari", "open", "pnair", 902),
        (318, "CSV export drops the last row", "open", "jweiss", 915),
        (324, "Dark mode resets after reload", "open", "akim", None),
        (329, "Typo on the billing page", "closed", "akim", 887),
        (333, "Avatar upload fails on Android", "open", "pnair", None),
        (340, "Avatar upload fails on iOS", "open", "jweiss", None),
        (346, "Webhook retries never stop", "open", "obello", 931),
        (352, "Search ignores accents", "open", "akim", None),
        (357, "Calendar shows the wrong week", "open", None, None),
    ]
}
_PULLS = {
    887: {"status": "merged", "author": "akim", "reviewer": "pnair", "ci_run": "run-7702"},
    902: {"status": "merged", "author": "pnair", "reviewer": "obello", "ci_run": "run-7741"},
    915: {"status": "open", "author": "jweiss", "reviewer": "akim", "ci_run": "run-7786"},
    931: {"status": "draft", "author": "obello", "reviewer": "jweiss", "ci_run": "run-7810"},
}
_USERS = [
    {"login": "pnair", "name": "Priya Nair", "team": "Identity", "email": "priya.n@example.com"},
    {"login": "jweiss", "name": "Jonas Weiss", "team": "Reporting", "email": "jonas.w@example.com"},
    {"login": "akim", "name": "Alice Kim", "team": "Frontend", "email": "alice.k@example.com"},
    {"login": "obello", "name": "Olu Bello", "team": "Platform", "email": "olu.b@example.com"},
]
_FAILURES = {
    "run-7702": {},
    "run-7741": {},
    "run-7786": {389: "UnicodeDecodeError in fixtures/ledger.csv"},
    "run-7810": {142: "TimeoutError after 30 seconds"},
}
_AREAS = ("auth", "billing", "calendar", "export", "search", "upload", "webhook")
_PAGE_SIZE = 4


def search_issues(text: str) -> list[dict]:
    """Find issues whose titles contain the given words, best match first."""
    words = [word for word in text.lower().split() if len(word) > 2]
    scored = [(sum(word in issue["title"].lower() for word in words), issue) for issue in _ISSUES.values()]
    scored.sort(key=lambda pair: -pair[0])
    return [{"number": issue["number"], "title": issue["title"]} for score, issue in scored if score]


def list_issues(state: Literal["open", "closed"] = "open", page: int = 1) -> dict:
    """List issues, oldest first, a page at a time."""
    if page < 1:
        raise ValueError("page starts at 1")
    rows = [{key: i[key] for key in ("number", "title", "assignee")} for i in _ISSUES.values() if i["state"] == state]
    end = page * _PAGE_SIZE
    return {"items": rows[end - _PAGE_SIZE : end], "next_page": page + 1 if end < len(rows) else None}


def get_issue(issue_id: int) -> dict:
    """Get an issue, with its assignee and the pull request that fixes it."""
    return dict(_ISSUES.get(issue_id, {"error": "not_found", "status": 404}))


def get_pull_request(number: int) -> dict:
    """Get a pull request's status, author, reviewer and latest CI run."""
    return dict(_PULLS.get(number, {"error": "not_found", "status": 404}))


def get_test_report(build: str) -> dict:
    """Get the result of every test in a CI build."""
    if build not in _FAILURES:
        return {"error": "not_found", "status": 404}
    tests = []
    for n in range(1, 721):
        test = {"name": f"test_{_AREAS[n % len(_AREAS)]}_{n:03}", "outcome": "passed", "duration_ms": 20 + n * 37 % 900}
        if n in _FAILURES[build]:
            test |= {"outcome": "failed", "message": _FAILURES[build][n]}
        tests.append(test)
    return {"build": build, "tests": tests}


def find_users(query: str) -> list[dict]:
    """Find users by login or name."""
    return [dict(user) for user in _USERS if query.strip().lower() in f"{user['login']} {user['name']}".lower()]


def assign_issue(issue_id: int, username: str) -> dict:
    """Assign an issue to a user."""
    if issue_id not in _ISSUES:
        return {"error": "not_found", "status": 404}
    if all(user["login"] != username for user in _USERS):
        return {"error": f"unknown username {username}", "status": 422}
    return {"ok": True, "number": issue_id, "assignee": username}


def close_issue(issue_id: int, resolution: Literal["fixed", "duplicate", "wontfix"]) -> dict:
    """Close an issue."""
    if issue_id not in _ISSUES:
        return {"error": "not_found", "status": 404}
    return {"ok": True, "number": issue_id, "state": "closed", "resolution": resolution}
