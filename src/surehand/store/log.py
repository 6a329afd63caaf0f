"""Write a run's log, event by event, and read it back."""

import json
import time
from pathlib import Path
from typing import Any

from ..core.events import CallStarted, Ended, Event, Nested, Said
from ..core.messages import open_calls
from ..core.run_state import SUPERSEDED, Lease, RunState
from ..support.errors import StaleDecision, UsageError
from ..support.media_files import locate
from .damage import reporting_damage
from .database import Conflict, Database, Duplicate, is_id
from .leases import Leases
from .records import records_in
from .turns import Turns, start_of
from .uses import Uses


def _precedes_effect(event: Event) -> bool:
    if isinstance(event, Nested):
        return _precedes_effect(event.event)
    return isinstance(event, CallStarted)


class RunLog:
    def __init__(self, database: Database, leases: Leases, uses: Uses) -> None:
        self._database = database
        self._leases = leases
        self._uses = uses

    def append(self, run: RunState, event: Event) -> None:
        """Write the event that comes next in the run's log. Of two writers, the second gets a `StoreError`.

        The holder of `run.lease` takes it with its first event, and loses it with the run's end.
        """
        lease = run.lease
        try:
            with self._database.transaction(flush=_precedes_effect(event)):
                self._write(run, event, lease)
        except Duplicate as error:
            if not run.events and run.request_key:
                raise Conflict("A run with this key was started meanwhile.") from error
            raise Conflict(f"Run {run.id} was carried on or deleted elsewhere. Load it again by its id.") from error
        if lease and isinstance(event, Ended):
            self._leases.forget(lease.token)

    def _write(self, run: RunState, event: Event, lease: Lease | None) -> None:
        if not run.events:
            self._create(run, event)
        elif lease and not lease.taken:
            self._check_is_latest(run)
        self._insert(run, event)
        if lease is None:
            return
        if not lease.taken:
            self._take(run, lease)
        if isinstance(event, Ended):
            self._leases.end(lease.token)

    def hold(self, run: RunState, lease: Lease) -> None:
        with self._database.transaction():
            self._take(run, lease)

    def _take(self, run: RunState, lease: Lease) -> None:
        self._leases.take(lease.token, "run", run.id, run.conversation, lease.force)
        lease.taken = True

    def _insert(self, run: RunState, event: Event) -> None:
        self._insert_at(run.id, len(run.events), event)
        if run.has_ended and not isinstance(event, Ended):
            self._set_status(run.id, "running")

    def _insert_at(self, id: str, position: int, event: Event) -> None:
        data = event.to_dict()
        self._database.query("INSERT INTO surehand_events VALUES (?, ?, ?)", [id, position, json.dumps(data)])
        self._uses.add(records_in(data), run=id)
        if isinstance(event, Ended):
            self._set_status(id, event.status)

    def _set_status(self, id: str, status: str) -> None:
        self._database.query("UPDATE surehand_runs SET status = ? WHERE id = ?", [status, id])

    def _check_is_latest(self, run: RunState) -> None:
        """The turn after it was told that its open calls did not run, so they never may."""
        if not open_calls(run.messages):
            return
        if self._database.query("SELECT 1 FROM surehand_runs WHERE parent = ?", [run.id]):
            raise StaleDecision(f"{SUPERSEDED} Its call can no longer run. Ask for it again.")

    def _follow_parent(self, run: RunState) -> int:
        """How many events the store has of the run's parent. A pending call of that one is cancelled."""
        if not run.parent:
            return 0
        stored = self.length(run.parent)
        if not stored:
            return 0
        if self._leases.is_held(run.parent):
            raise Conflict(f"Run {run.parent} is still going. Wait for its end or stop it, and then ask again.")
        if stored > run.parent_events:
            raise Conflict(f"Run {run.parent} has gone on meanwhile. Ask again, after its id.")
        if stored == run.parent_events and run.cancels_parent:
            self._insert_at(run.parent, stored, Ended("cancelled", SUPERSEDED))
        return stored

    def _create(self, run: RunState, first: Event) -> None:
        stored = self._follow_parent(run)
        linked = 0 < stored == run.parent_events
        start = start_of(run, linked)
        question = first.message.text if isinstance(first, Said) else ""
        row = {
            "id": run.id,
            "conversation": run.conversation,
            "owner": run.owner,
            "created": time.time(),
            "status": "running",
            "question": question[:200].replace("\0", ""),
            "mark": "",
            "start": json.dumps(start),
            "parent": run.parent if stored else None,
            "linked": int(linked),
            "request_key": run.request_key,
        }
        marks = ", ".join("?" * len(row))
        self._database.query(f"INSERT INTO surehand_runs ({', '.join(row)}) VALUES ({marks})", list(row.values()))
        self._uses.add(records_in(start), run=run.id)

    def length(self, id: str) -> int:
        return self._database.query("SELECT COUNT(*) FROM surehand_events WHERE run = ?", [id])[0][0]

    def row(self, id: str, columns: str) -> Any:
        rows = self._database.query(f"SELECT {columns} FROM surehand_runs WHERE id = ?", [id]) if is_id(id) else []
        if not rows:
            raise UsageError(f"There is no run {id!r} in {self._database.name}. `surehand runs` lists them.")
        return rows[0]

    def events(self, id: str, start: int = 0) -> list[dict[str, Any]]:
        sql = "SELECT data FROM surehand_events WHERE run = ? AND position >= ? ORDER BY position"
        rows = self._database.query(sql, [id, start])
        with reporting_damage(id):
            events = [json.loads(data) for (data,) in rows]
            for event in events:
                for record in records_in(event):
                    record["path"] = str(locate(Path(record["path"])))
        return events

    def load(self, id: str) -> RunState:
        (conversation,) = self.row(id, "conversation")
        return Turns(self._database, conversation, only=id).run(id)
