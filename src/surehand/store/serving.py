"""What only a server asks of a store, beside its tokens."""

import json

from ..core.events import Compacted
from ..core.run_state import RunState
from .codec import read_event
from .runs import Store, Summary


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


def save_setup(store: Store, run: RunState) -> None:
    """For whoever carries the run on next, which may be a worker."""
    with store.database.transaction():
        start = json.loads(store.log.row(run.id, "start")[0]) | {"setup": run.setup}
        store.database.query("UPDATE surehand_runs SET start = ? WHERE id = ?", [json.dumps(start), run.id])


def count_running(store: Store) -> int:
    return store.database.query("SELECT COUNT(*) FROM surehand_runs WHERE status = 'running'")[0][0]
