"""Read many runs, each row once. A damaged run raises an error that names it, and spoils no other."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..core.run import Run
from .codec import read_event, read_message
from .damage import reporting_damage
from .runs import Store, Summary
from .turns import Turns


class Export:
    def __init__(self, store: Store, summaries: Iterable[Summary]) -> None:
        """`summaries` are the runs that will be asked for. A conversation stays in memory until its last."""
        self._store = store
        self._left = Counter(summary.conversation for summary in summaries)
        self._turns: dict[str, Turns] = {}

    def run(self, summary: Summary) -> Run:
        conversation = summary.conversation
        self._left[conversation] -= 1
        turns = self._turns.pop(conversation, None) or Turns(self._store.database, conversation)
        if self._left[conversation] > 0:
            self._turns[conversation] = turns
        return Run(turns.run(summary.id))

    def events(self, summary: Summary) -> list[dict[str, Any]]:
        """Its own rows are checked. Those of the runs before it are not needed."""
        events = self._store.events(summary.id)
        start = self._store.log.row(summary.id, "start")[0]
        with reporting_damage(summary.id):
            for message in json.loads(start).get("messages", ()):
                read_message(message)
            for event in events:
                read_event(event)
            if not events:
                raise ValueError("its log is empty")
        return events
