"""Rebuild runs from their rows. A turn is stored once, so a run's earlier messages come from the runs before it.

A row's `start` holds either `messages`, the whole history, or `parent_events`: how much of its parent's log it follows.
"""

import datetime
import json
from collections import defaultdict
from typing import Any, NamedTuple

from ..core.events import encode
from ..core.run_state import RunState
from ..support.errors import StoreError
from .codec import read_event, read_message
from .damage import reporting_damage
from .database import Database

_LINE = """id IN (WITH RECURSIVE line (id, parent, linked) AS (
    SELECT id, parent, linked FROM surehand_runs WHERE id = ? UNION
    SELECT run.id, run.parent, run.linked FROM surehand_runs AS run JOIN line ON run.id = line.parent
    WHERE line.linked = 1) SELECT id FROM line)"""


class _Row(NamedTuple):
    owner: str
    parent: str | None
    start: str
    created: float


class _Key(NamedTuple):
    id: str
    length: int | None  # of the part of its log that counts; None for all


def start_of(run: RunState, linked: bool) -> dict[str, Any]:
    """For a run whose log is still empty."""
    user = run.live.user if isinstance(run.live.user, str | int) else None
    start = {"agent": run.agent, "user": user, "setup": run.setup, "private": run.private}
    if linked:
        return start | {"parent_events": run.parent_events}
    return start | {"messages": list(map(encode, run.messages))}


class Turns:
    """The runs of one conversation. Each is rebuilt once, however many follow it."""

    def __init__(self, database: Database, conversation: str, only: str | None = None) -> None:
        """With `only`, nothing is read that this one run does not need."""
        self._conversation = conversation
        self._runs: dict[_Key, RunState] = {}
        self._logs = defaultdict[str, list[str]](list)
        chosen = _LINE if only else "conversation = ?"
        values = [only or conversation]
        rows = database.query(f"SELECT id, owner, parent, start, created FROM surehand_runs WHERE {chosen}", values)
        self._rows = {id: _Row(*row) for id, *row in rows}
        sql = f"SELECT run, data FROM surehand_events WHERE run IN (SELECT id FROM surehand_runs WHERE {chosen})"
        for id, data in database.query(f"{sql} ORDER BY run, position", values):
            self._logs[id].append(data)

    def _start(self, id: str) -> dict[str, Any]:
        with reporting_damage(id):
            return dict(json.loads(self._rows[id].start))

    def run(self, id: str, length: int | None = None) -> RunState:
        """The run after its first `length` events, or after all of them."""
        key = self._key(id, length)
        unbuilt: list[tuple[_Key, dict[str, Any]]] = []  # this run, and then its ancestors
        while key not in self._runs:
            start = self._start(key.id)
            unbuilt.append((key, start))
            goes_in_a_circle = len(unbuilt) > len(self._rows)
            if "parent_events" not in start or goes_in_a_circle:
                break
            key = self._key(self._rows[key.id].parent or "", start["parent_events"])
        run = self._runs.get(key)
        for key, start in reversed(unbuilt):
            with reporting_damage(key.id):
                run = self._runs[key] = self._build(key, start, run)
        assert run
        return run

    def beginning(self, id: str) -> RunState:
        """The run before its first event. If a run before it is damaged, it has no history."""
        try:
            return self.run(id, 0)
        except StoreError:
            return self._build(_Key(id, 0), {"agent": "", "user": None, "setup": {}, "messages": []}, None)

    def _key(self, id: str, length: int | None) -> _Key:
        is_whole = length == len(self._logs[id])
        return _Key(id, None if is_whole else length)

    def _build(self, key: _Key, start: dict[str, Any], parent: RunState | None) -> RunState:
        if "parent_events" in start:
            run = RunState(parent or ())
        else:
            run = RunState([read_message(message) for message in start["messages"]])
        row = self._rows[key.id]
        run.id = key.id
        run.conversation = self._conversation
        run.parent = row.parent
        run.owner = row.owner
        run.day = datetime.date.fromtimestamp(row.created)
        run.agent = start["agent"]
        run.setup = start["setup"]
        run.live.user = start["user"]
        run.private = start.get("private", False)
        if not self._logs[key.id]:
            raise ValueError("its log is empty")
        for data in self._logs[key.id][: key.length]:
            run.append(read_event(json.loads(data)))
        return run
