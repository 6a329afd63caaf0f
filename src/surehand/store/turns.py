"""Rebuild runs from their rows. A turn is stored once, so a run's earlier messages come from the runs before it.

A row's `start` holds either `messages`, the whole history, or `parent_events`: how much of its parent's log it follows.
"""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from ..core.events import encode
from ..core.run import Run
from ..support.errors import StoreError
from .codec import read_event, read_message
from .database import Database


class _Row(NamedTuple):
    owner: str
    parent: str | None
    start: str


def start_of(run: Run, linked: bool) -> dict[str, Any]:
    """For a run whose log is still empty."""
    user = run._live.user if isinstance(run._live.user, str | int) else None
    start = {"agent": run.agent, "user": user, "setup": run._setup, "private": run._private}
    if linked:
        return start | {"parent_events": run._parent_events}
    return start | {"messages": list(map(encode, run.messages))}


def damaged(id: str, error: Exception) -> StoreError:
    return StoreError(f"Run {id} is damaged ({error!r}). Restore the store from a copy, or delete the run.")


class Turns:
    """The runs of one conversation. Each is rebuilt once, however many follow it."""

    def __init__(self, database: Database, conversation: str, only: str | None = None) -> None:
        """With `only`, nothing is read that this one run does not need."""
        self._conversation = conversation
        self._runs: dict[tuple[str, int | None], Run] = {}
        self._logs = defaultdict[str, list[str]](list)
        if only:
            chosen = """id IN (WITH RECURSIVE line (id, parent, linked) AS (
                SELECT id, parent, linked FROM surehand_runs WHERE id = ? UNION
                SELECT run.id, run.parent, run.linked FROM surehand_runs AS run JOIN line ON run.id = line.parent
                WHERE line.linked = 1) SELECT id FROM line)"""
        else:
            chosen = "conversation = ?"
        values = [only or conversation]
        rows = database.query(f"SELECT id, owner, parent, start FROM surehand_runs WHERE {chosen}", values)
        self._rows = {id: _Row(*row) for id, *row in rows}
        sql = f"SELECT run, data FROM surehand_events WHERE run IN (SELECT id FROM surehand_runs WHERE {chosen})"
        for id, data in database.query(f"{sql} ORDER BY run, position", values):
            self._logs[id].append(data)

    def _start(self, id: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self._rows[id].start))
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(id, error) from error

    def run(self, id: str, length: int | None = None) -> Run:
        """The run after its first `length` events, or after all of them."""
        waiting: list[tuple[str, int | None, dict[str, Any]]] = []
        while (earlier := self._runs.get(key := self._key(id, length))) is None:
            waiting.append((*key, start := self._start(id)))
            if "parent_events" not in start or len(waiting) > len(self._rows):
                break
            id, length = self._rows[id].parent or "", start["parent_events"]
        for id, length, start in reversed(waiting):
            try:
                earlier = self._runs[id, length] = self._build(id, length, start, earlier)
            except (AttributeError, IndexError, KeyError, RecursionError, TypeError, ValueError) as error:
                raise damaged(id, error) from error
        assert earlier
        return earlier

    def beginning(self, id: str) -> Run:
        """The run before its first event. If a run before it is damaged, it has no history."""
        try:
            return self.run(id, 0)
        except StoreError:
            return self._build(id, 0, {"agent": "", "user": None, "setup": {}, "messages": []}, None)

    def _key(self, id: str, length: int | None) -> tuple[str, int | None]:
        return id, None if length == len(self._logs[id]) else length

    def _build(self, id: str, length: int | None, start: dict[str, Any], earlier: Run | None) -> Run:
        row = self._rows[id]
        run = Run(earlier if "parent_events" in start else list(map(read_message, start["messages"])))
        run.id, run.conversation, run.parent = id, self._conversation, row.parent
        run.agent, run._owner, run._setup = start["agent"], row.owner, start["setup"]
        run._live.user, run._private = start["user"], start.get("private", False)
        if not self._logs[id]:
            raise ValueError("its log is empty")
        for data in self._logs[id][:length]:
            run._append(read_event(json.loads(data)))
        return run
