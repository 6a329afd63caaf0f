"""Read many runs, each row once. A damaged run raises an error that names it, and spoils no other."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..core.run import Run
from .codec import read_event, read_message
from .runs import Store, Summary
from .turns import Turns, damaged


class Export:
    def __init__(self, store: Store, summaries: Iterable[Summary]) -> None:
        """`summaries` are the runs that will be asked for. A conversation stays in memory until its last."""
        self._store = store
        self._left = Counter(summary.conversation for summary in summaries)
        self._turns: dict[str, Turns] = {}

    def run(self, summary: Summary) -> Run:
        conversation = summary.conversation
        self._left[conversation] -= 1
        turns = self._turns.pop(conversation, None) or Turns(self._store._database, conversation)
        if self._left[conversation] > 0:
            self._turns[conversation] = turns
        return turns.run(summary.id)

    def events(self, summary: Summary) -> list[dict[str, Any]]:
        """Its own rows are checked. Those of the runs before it are not needed."""
        events = self._store.events(summary.id)
        start = self._store._row(summary.id, "start")[0]
        try:
            for message in json.loads(start).get("messages", ()):
                read_message(message)
            for event in events:
                read_event(event)
            if not events:
                raise ValueError("its log is empty")
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
            raise damaged(summary.id, error) from error
        return events
