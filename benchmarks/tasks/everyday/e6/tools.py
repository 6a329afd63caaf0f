"""Issues, pull requests and CI of one repository, tidepool/shop."""

from typing import Literal

_MEMBERS = [
    {"login": "jo-reyes", "name": "Jo Reyes", "is_current_user": True},
    {"login": "akowal", "name": "Anna Kowalski", "is_current_user": False},
    {"login": "dmb42", "name": "Diego Mbeki", "is_current_user": False},
    {"login": "zwei", "name": "Zhang Wei (张伟)", "is_current_user": False},
]
_LABELS = ["bug", "enhancement", "docs", "urgent", "duplicate"]
_ISSUES = [
    dict(zip(("number", "title", "state", "labels", "assignee", "author", "body"), r, strict=True))
    for r in [
        (198, "Typo in the install guide", "closed", ["docs"], "dmb42", "zwei", "Fixed."),
        (
            204,
            "Checkout crashes on Safari",
            "open",
            ["bug"],
            None,
            "akowal",
            "Blank page after clicking Pay. Seen on Safari 17.4.",
        ),
        (207, "Add dark mode", "open", ["enhancement"], "dmb42", "zwei", "Many users ask for it."),
        (
            211,
            "CSV export drops the last row",
            "open",
            ["bug"],
            "jo-reyes",
            "dmb42",
            "Happens with more than 500 orders.",
        ),
        (215, "Password reset email never arrives", "open", ["bug"], "akowal", "zwei", "Since the mailer change."),
        (219, "No email after password reset", "open", ["bug"], None, "dmb42", "Nothing in spam either."),
        (222, "支付宝退款失败 (Alipay refund fails)", "open", ["bug"], None, "akowal", "Error code 40004."),
    ]
]
_PULLS = [
    {
        "number": 230,
        "title": "Speed up product search",
        "author": "akowal",
        "state": "open",
        "reviews": [{"by": "dmb42", "state": "approved"}],
        "checks": [
            {"run_id": 8812, "name": "unit-tests", "result": "passed"},
            {"run_id": 8813, "name": "lint", "result": "passed"},
        ],
    },
    {
        "number": 233,
        "title": "Add coupon codes",
        "author": "dmb42",
        "state": "open",
        "reviews": [],
        "checks": [
            {"run_id": 8840, "name": "lint", "result": "passed"},
            {"run_id": 8841, "name": "e2e-tests", "result": "failed", "summary": "Timed out after 600 s"},
        ],
    },
    {
        "number": 236,
        "title": "Upgrade the image library",
        "author": "jo-reyes",
        "state": "open",
        "reviews": [{"by": "zwei", "state": "changes_requested", "comment": "Thumbnails come out blurry."}],
        "checks": [{"run_id": 8867, "name": "unit-tests", "result": "passed"}],
    },
]


def _get(rows, number, what):
    for row in rows:
        if row["number"] == number:
            return row
    raise LookupError(f"No {what} #{number}.")


def _login(login):
    if not any(m["login"] == login.lower() for m in _MEMBERS):
        raise LookupError(f"No member with login {login!r}. See list_members.")
    return login.lower()


def _label(label):
    if label.lower() not in _LABELS:
        raise LookupError(f"No label {label!r}. Labels: {', '.join(_LABELS)}.")
    return label.lower()


def search_issues(
    query: str = "",
    state: Literal["open", "closed", "all"] = "open",
    label: str | None = None,
    assignee: str | None = None,
) -> list[dict]:
    """Search issues by words; an empty query lists all. assignee is a login, "me" or "none"."""
    found = [i for i in _ISSUES if state in ("all", i["state"])]
    if label:
        found = [i for i in found if _label(label) in i["labels"]]
    if assignee:
        special = {"me": "jo-reyes", "none": None}
        login = special[assignee] if assignee in special else _login(assignee)
        found = [i for i in found if i["assignee"] == login]
    if words := query.lower().split():
        found = [i for i in found if any(w in f"{i['title']} {i['body']}".lower() for w in words)]
    return [{k: v for k, v in i.items() if k != "body"} for i in found]


def get_issue(number: int) -> dict:
    """Get an issue with its description."""
    return _get(_ISSUES, number, "issue")


def list_pull_requests() -> list[dict]:
    """List the open pull requests. Use get_pull_request for reviews and checks."""
    return [{k: p[k] for k in ("number", "title", "author")} for p in _PULLS]


def get_pull_request(number: int) -> dict:
    """Get a pull request with its reviews and CI checks."""
    return _get(_PULLS, number, "pull request")


def list_members() -> list[dict]:
    """List the members of the repository with their logins."""
    return _MEMBERS


def create_issue(title: str, body: str = "", labels: list[str] | None = None) -> dict:
    """Open a new issue."""
    return {"number": 240, "state": "open", "title": title, "body": body, "labels": [_label(x) for x in labels or []]}


def add_comment(number: int, body: str) -> dict:
    """Comment on an issue or a pull request."""
    return {"status": "commented", "on": _get(_ISSUES + _PULLS, number, "item")["title"], "body": body}


def assign_issue(number: int, login: str) -> dict:
    """Assign an issue to a member. login is a login from list_members."""
    return {**get_issue(number), "assignee": _login(login)}


def close_issue(number: int, reason: Literal["completed", "not_planned", "duplicate"] = "completed") -> dict:
    """Close an issue."""
    return {**get_issue(number), "state": "closed", "reason": reason}


def merge_pull_request(number: int, method: Literal["merge", "squash", "rebase"] = "merge") -> dict:
    """Merge a pull request into main."""
    return {"status": "merged", "title": get_pull_request(number)["title"], "method": method}


def rerun_check(run_id: int) -> dict:
    """Run a CI check again."""
    for pull in _PULLS:
        for check in pull["checks"]:
            if check["run_id"] == run_id:
                return {"status": "queued", "check": check["name"], "pull_request": pull["number"]}
    raise LookupError(f"No run {run_id}.")
