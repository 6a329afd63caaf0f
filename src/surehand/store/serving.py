"""What only a server asks of a store, beside its tokens."""

import json
from typing import Any

from ..core.events import Compacted
from ..core.run_state import RunState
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
    database = store.database
    if database.postgres:
        return Store(database.location)
    if database.path:
        return Store(database.path)
    return store


def find_by_key(store: Store, owner: str, key: str) -> str | None:
    rows = store.database.query("SELECT id FROM surehand_runs WHERE owner = ? AND request_key = ?", [owner, key])
    return rows[0][0] if rows else None


class _Alone(RunState):
    def _compact(self, event: Compacted) -> None:
        """It has no earlier turns to drop."""


def load_alone(store: Store, summary: Summary) -> RunState:
    """A run without the turns before it, only to be shown. Neither their number nor their damage affects it."""
    start = json.loads(store.log.row(summary.id, "start")[0])
    run = _Alone()
    run.id = summary.id
    run.conversation = summary.conversation
    run.agent = start["agent"]
    run.setup = start["setup"]
    for data in store.events(summary.id):
        run.append(read_event(data))
    return run


def conversations(store: Store, owner: str, before: float, limit: int) -> list[Any]:
    """Newest first, each as its id, the time of its last run and its first question."""
    rows = store.database.query(_CONVERSATIONS, [owner, before, limit])
    return [(id, updated, question if isinstance(question, str) else "") for id, updated, question in rows]


def count_running(store: Store) -> int:
    return store.database.query("SELECT COUNT(*) FROM surehand_runs WHERE status = 'running'")[0][0]
