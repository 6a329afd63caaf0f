"""Runs and their logs."""

import json
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.events import CallStarted, Ended, Event, Nested, Said
from ..core.messages import open_calls
from ..core.run import SUPERSEDED, Lease, Run
from ..support.errors import StaleDecision, UsageError
from ..support.folders import data_folder
from ..support.media_files import locate
from .database import Conflict, Database, Duplicate
from .deletion import delete_runs
from .leases import Leases
from .records import records_in
from .relocation import NAME, current_location
from .turns import Turns, damaged, start_of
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


def _precedes_effect(event: Event) -> bool:
    return _precedes_effect(event.event) if isinstance(event, Nested) else isinstance(event, CallStarted)


class Store:
    """Runs and their logs. `location` is the path of a SQLite file, or a Postgres URL."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self._database = Database(current_location(os.fspath(location)))
        self._leases = Leases(self._database)
        self._uses = Uses(self._database, self._leases)
        self._uses.open()

    def append(self, run: Run, event: Event) -> None:
        """Write the event that comes next in the run's log. Of two writers, the second gets a `StoreError`."""
        lease = run._lease  # its holder takes it with its first event, and loses it with the run's end
        try:
            with self._database.transaction(flush=_precedes_effect(event)):
                if not run.events:
                    self._create(run, event.message.text if isinstance(event, Said) else "")
                elif lease and not lease.taken:
                    self._check_is_latest(run)
                self._insert(run, event)
                if lease and not lease.taken:
                    self._take(run, lease)
                if lease and isinstance(event, Ended):
                    self._leases.end(lease.token)
            if lease and isinstance(event, Ended):
                self._leases.forget(lease.token)
        except Duplicate as error:
            if not run.events and run._request_key:
                raise Conflict("A run with this key was started meanwhile.") from error
            raise Conflict(f"Run {run.id} was carried on or deleted elsewhere. Load it again by its id.") from error

    def _take(self, run: Run, lease: Lease) -> None:
        self._leases.take(lease.token, "run", run.id, run.conversation, lease.force)
        lease.taken = True

    def _hold(self, run: Run, lease: Lease) -> None:
        with self._database.transaction():
            self._take(run, lease)

    def _insert(self, run: Run, event: Event) -> None:
        data = event.to_dict()
        row = [run.id, len(run.events), json.dumps(data)]
        self._database.query("INSERT INTO surehand_events VALUES (?, ?, ?)", row)
        self._uses.add(records_in(data), run=run.id)
        if isinstance(event, Ended) or (run.events and isinstance(run.events[-1], Ended)):
            status = event.status if isinstance(event, Ended) else "running"
            self._database.query("UPDATE surehand_runs SET status = ? WHERE id = ?", [status, run.id])

    def _check_is_latest(self, run: Run) -> None:
        """The turn after it was told that its open calls did not run, so they never may."""
        if open_calls(run.messages) and self._database.query("SELECT 1 FROM surehand_runs WHERE parent = ?", [run.id]):
            raise StaleDecision(f"{SUPERSEDED} Its call can no longer run. Ask for it again.")

    def _length(self, id: str) -> int:
        return self._database.query("SELECT COUNT(*) FROM surehand_events WHERE run = ?", [id])[0][0]

    def _create(self, run: Run, question: str) -> None:
        stored = self._length(run.parent) if run.parent else 0
        if stored and run.parent and self._leases.is_held(run.parent):
            raise Conflict(f"Run {run.parent} is still going. Wait for its end or stop it, and then ask again.")
        if stored > run._parent_events:
            raise Conflict(f"Run {run.parent} has gone on meanwhile. Ask again, after its id.")
        linked = 0 < stored == run._parent_events
        if linked and run._cancels and run.parent:
            cancelled = Ended("cancelled", SUPERSEDED, "", run).to_dict()
            self._database.query(
                "INSERT INTO surehand_events VALUES (?, ?, ?)", [run.parent, stored, json.dumps(cancelled)]
            )
            self._database.query("UPDATE surehand_runs SET status = 'cancelled' WHERE id = ?", [run.parent])
        start = start_of(run, linked)
        row = [run.id, run.conversation, run._owner, time.time(), "running", question[:200].replace("\0", ""), ""]
        row += [json.dumps(start), run.parent if stored else None, int(linked), run._request_key]
        self._database.query("INSERT INTO surehand_runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._uses.add(records_in(start), run=run.id)

    def _row(self, id: str, columns: str) -> Any:
        known = id.isascii() and id.isalnum()
        if not (known and (rows := self._database.query(f"SELECT {columns} FROM surehand_runs WHERE id = ?", [id]))):
            raise UsageError(f"There is no run {id!r} in {self._database.name}. `surehand runs` lists them.")
        return rows[0]

    def summary(self, id: str) -> Summary:
        """A run's summary. An unknown id raises `UsageError`."""
        return _summary(self._row(id, _SUMMARY))

    def events(self, id: str, start: int = 0) -> list[dict[str, Any]]:
        """The log from position `start` on, as `Event.to_dict` gives it."""
        sql = "SELECT data FROM surehand_events WHERE run = ? AND position >= ? ORDER BY position"
        try:
            events = [json.loads(data) for (data,) in self._database.query(sql, [id, start])]
            for event in events:
                for record in records_in(event):
                    record["path"] = str(locate(Path(record["path"])))
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
            raise damaged(id, error) from error
        return events

    def load(self, id: str) -> Run:
        """The whole run, rebuilt from its log. An unknown id raises `UsageError`."""
        return Turns(self._database, self._row(id, "conversation")[0], only=id).run(id)

    def is_alive(self, id: str) -> bool:
        """Whether some process is carrying the run on right now."""
        return self._leases.is_held(id)

    def runs(self, *, limit: int = 50, before: float | None = None, **equal: str) -> list[Summary]:
        """List runs, newest first. `equal` filters by `conversation`, `owner`, `status` or `mark`; `before` by time."""
        if unknown := equal.keys() - {"conversation", "owner", "status", "mark"}:
            raise UsageError(f"Runs cannot be filtered by {min(unknown)!r}. Use conversation, owner, status or mark.")
        conditions: dict[str, Any] = {f"{name} = ?": value for name, value in equal.items()}
        if before:
            conditions["created < ?"] = before
        where = " AND ".join(conditions) or "TRUE"
        sql = f"SELECT {_SUMMARY} FROM surehand_runs WHERE {where} ORDER BY created DESC LIMIT ?"
        return list(map(_summary, self._database.query(sql, [*conditions.values(), limit])))

    def mark(self, id: str, mark: str) -> None:
        """Say whether a run is one to learn from."""
        if mark not in MARKS:
            raise UsageError(f"A mark is 'good', 'bad' or empty, not {mark!r}.")
        self._database.query("UPDATE surehand_runs SET mark = ? WHERE id = ?", [mark, self.summary(id).id])

    def delete(self, id: str) -> None:
        """Erase a run, and the files that only it uses. The turns after it get their own copy of its messages."""
        self._delete(runs=[id])

    def delete_conversation(self, conversation: str, owner: str | None = None) -> None:
        """Erase a conversation's runs, and the uploads, media and indexes that no other conversation uses.

        With `owner`, only that owner's runs. If there are none, it raises `UsageError`.
        """
        self._delete(conversations=[conversation], owner=owner)

    def _delete(self, runs: Iterable[str] = (), conversations: Iterable[str] = (), owner: str | None = None) -> None:
        """All or nothing: a mistyped id deletes no other."""
        with self._database.transaction(flush=True):  # its files are about to go, so a power cut must not undo it
            ids = [self.summary(id).id for id in runs]
            for conversation in conversations:
                ids += self._runs_of(conversation, owner)
            delete_runs(self._database, self._uses, ids)
        self._uses.erase_unused()

    def _runs_of(self, conversation: str, owner: str | None) -> list[str]:
        known = conversation.isascii() and conversation.isalnum()
        sql = "SELECT id, owner FROM surehand_runs WHERE conversation = ?"
        rows = self._database.query(sql, [conversation]) if known else []
        if ids := [id for id, its_owner in rows if owner in (None, its_owner)]:
            return ids
        raise UsageError(
            f"There is no conversation {conversation!r} in {self._database.name}. "
            "`surehand runs --json` gives each run's conversation."
        )

    def close(self) -> None:
        """Close the connection. A later call opens it again."""
        self._database.close()
