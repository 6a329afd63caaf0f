"""What only a server asks of a store, beside its tokens."""

import json
from typing import Any

from ..core.events import Compacted
from ..core.run import Run
from .codec import read_event
from .runs import Store, Summary

_CONVERSATIONS = """SELECT conversation, updated, (
        SELECT question FROM surehand_runs WHERE conversation = latest.conversation AND owner = latest.owner
        ORDER BY created LIMIT 1)
    FROM (SELECT conversation, owner, MAX(created) AS updated FROM surehand_runs WHERE owner = ?
        GROUP BY conversation, owner HAVING MAX(created) < ? ORDER BY updated DESC LIMIT ?) AS latest
    ORDER BY updated DESC"""


def reader_of(store: Store) -> Store:
    """The same store on a second connection, so that no read queues behind a write that waits for a lock."""
    database = store._database
    if database.postgres:
        return Store(database._location)
    return Store(database.path) if database.path else store


def find_by_key(store: Store, owner: str, key: str) -> str | None:
    rows = store._database.query("SELECT id FROM surehand_runs WHERE owner = ? AND request_key = ?", [owner, key])
    return rows[0][0] if rows else None


class _Alone(Run):
    def _compact(self, event: Compacted) -> None:
        """It has no earlier turns to drop."""


def load_alone(store: Store, summary: Summary) -> Run:
    """A run without the turns before it, only to be shown. Neither their number nor their damage affects it."""
    start = json.loads(store._row(summary.id, "start")[0])
    run = _Alone()
    run.id = summary.id
    run.conversation = summary.conversation
    run.agent = start["agent"]
    run._setup = start["setup"]
    for data in store.events(summary.id):
        run._append(read_event(data))
    return run


def conversations(store: Store, owner: str, before: float, limit: int) -> list[Any]:
    """Newest first, each as its id, the time of its last run and its first question."""
    rows = store._database.query(_CONVERSATIONS, [owner, before, limit])
    return [(id, updated, question if isinstance(question, str) else "") for id, updated, question in rows]


def count_running(store: Store) -> int:
    return store._database.query("SELECT COUNT(*) FROM surehand_runs WHERE status = 'running'")[0][0]
