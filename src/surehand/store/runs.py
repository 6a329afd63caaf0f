"""The store as users hold it."""

import os
from dataclasses import dataclass
from typing import Any

from ..core.run import Run
from ..support.errors import UsageError
from ..support.folders import data_folder
from .database import Database
from .deletion import Deletion
from .facts import Facts
from .leases import Leases
from .log import RunLog
from .relocation import NAME, current_location
from .uses import Uses

MARKS = ("", "good", "bad")


@dataclass(frozen=True)
class Summary:
    """A stored run as a list shows it, without its log."""

    id: str
    conversation: str
    owner: str  # its user, or the name of the token that began it
    created: float  # seconds since 1970
    status: str  # a run's status, "running" until its log ends (after a crash too), or "damaged"
    question: str
    mark: str
    parent: str | None = None  # the run that it came after


_SUMMARY = ", ".join(Summary.__annotations__)


def _summary(row: Any) -> Summary:
    """SQLite lets any value into any column. A row with a wrong one is still listed, so that it can be deleted."""
    id, conversation, owner, created, status, question, mark, parent = row
    texts = (id, conversation, owner, status, question, mark, parent or "")
    has_time = isinstance(created, int | float) and 0 <= created < 1e11
    if has_time and all(isinstance(text, str) for text in texts):
        return Summary(*row)
    return Summary(str(id), str(conversation), str(owner), created if has_time else 0.0, "damaged", "", "")


def default_store() -> str:
    """Where the command line and a server keep runs, unless they are told otherwise."""
    return os.environ.get("SUREHAND_STORE") or current_location(str(data_folder() / NAME))


class Store:
    """Runs and their logs. `location` is the path of a SQLite file, or a Postgres URL."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.database = Database(current_location(os.fspath(location)))
        self.leases = Leases(self.database)
        self.uses = Uses(self.database, self.leases)
        self.log = RunLog(self.database, self.leases, self.uses)
        self.deletion = Deletion(self.database, self.log, self.uses)
        self.facts = Facts(self.database)
        self.uses.open()

    def summary(self, id: str) -> Summary:
        """A run's summary. An unknown id raises `UsageError`."""
        return _summary(self.log.row(id, _SUMMARY))

    def events(self, id: str, start: int = 0) -> list[dict[str, Any]]:
        """The log from position `start` on, as `Event.to_dict` gives it."""
        return self.log.events(id, start)

    def load(self, id: str) -> Run:
        """The whole run, rebuilt from its log. An unknown id raises `UsageError`."""
        return Run(self.log.load(id))

    def is_alive(self, id: str) -> bool:
        """Whether some process is carrying the run on right now."""
        return self.leases.is_held(id)

    def runs(self, *, limit: int = 50, before: float | None = None, **equal: str) -> list[Summary]:
        """List runs, newest first. `equal` filters by `conversation`, `owner`, `status` or `mark`; `before` by time."""
        if unknown := equal.keys() - {"conversation", "owner", "status", "mark"}:
            raise UsageError(f"Runs cannot be filtered by {min(unknown)!r}. Use conversation, owner, status or mark.")
        conditions: dict[str, Any] = {f"{name} = ?": value for name, value in equal.items()}
        if before:
            conditions["created < ?"] = before
        where = " AND ".join(conditions) or "TRUE"
        sql = f"SELECT {_SUMMARY} FROM surehand_runs WHERE {where} ORDER BY created DESC LIMIT ?"
        return list(map(_summary, self.database.query(sql, [*conditions.values(), limit])))

    def mark(self, id: str, mark: str) -> None:
        """Say whether a run is one to learn from."""
        if mark not in MARKS:
            raise UsageError(f"A mark is 'good', 'bad' or empty, not {mark!r}.")
        self.database.query("UPDATE surehand_runs SET mark = ? WHERE id = ?", [mark, self.summary(id).id])

    def delete(self, id: str) -> None:
        """Erase a run, and the files that only it uses. The turns after it get their own copy of its messages."""
        self.deletion.erase(runs=[id])

    def delete_conversation(self, conversation: str, owner: str | None = None) -> None:
        """Erase a conversation's runs, and the uploads, media and indexes that no other conversation uses.

        With `owner`, only that owner's runs. If there are none, it raises `UsageError`.
        """
        self.deletion.erase(conversations=[conversation], owner=owner)

    def close(self) -> None:
        """Close the connection. A later call opens it again."""
        self.database.close()
