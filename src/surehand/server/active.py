"""A run that this process is carrying on."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..agent.config import AgentConfig
from ..agent.decisions import open_call
from ..agent.journal import CANCELLED, Journal
from ..core.events import CallStarted, Event, Nested, Text
from ..core.run_state import RunState
from ..core.values import clean
from .views import numbered

_TEXT = Text("").to_dict()


def is_writing(agent: AgentConfig, run: RunState) -> bool:
    """Whether the run, or a child of it, is in a call that may change something."""
    event = run.events[-1] if run.events else None
    while isinstance(event, Nested):
        event = event.event
    if not isinstance(event, CallStarted):
        return False
    tool = open_call(agent, run).tool
    return tool is not None and tool.effects != "read"


class Active:
    """Followers read the run itself, so a slow one costs no memory."""

    task: "asyncio.Task[None]"
    timer: asyncio.TimerHandle

    def __init__(self, agent: AgentConfig, run: RunState) -> None:
        self.agent = agent
        self.run = run
        self.begun = asyncio.Event()  # its first event is in the store, or `failure` says why not
        self.failure: Exception | None = None
        self.ending = False  # it stops at its next event
        self.draft: list[str] = []  # the reply in progress
        self.followers = 0
        self.seen = time.monotonic()
        self._changed = asyncio.Event()

    def wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def wind_down(self) -> None:
        """Cancel the run. A write that is under way first ends, and its result is stored."""
        self.ending = True
        is_letting_go = self.begun.is_set() and self.run.has_ended
        if not (is_letting_go or is_writing(self.agent, self.run)):
            self.task.cancel()

    @contextmanager
    def followed(self) -> Iterator[None]:
        self.followers += 1
        try:
            yield
        finally:
            self.followers -= 1
            self.seen = time.monotonic()

    async def follow(self, position: int) -> AsyncGenerator[list[dict[str, Any]], None]:
        with self.followed():
            draft = self.draft
            sent = 0  # pieces of the draft
            while not self.task.done():
                changed = self._changed
                batch = numbered(self.run.events[position:], position)
                position += len(batch)
                if draft is not self.draft:
                    draft = self.draft
                    sent = 0
                if len(draft) > sent:
                    batch.append(_TEXT | {"text": clean("".join(draft[sent:])), "whole": not sent})
                    sent = len(draft)
                yield batch
                await changed.wait()
            await asyncio.sleep(0)  # until the runner has let go of it


class DraftKeepingJournal(Journal):
    """A run that is stopped ends with the text that its followers have seen, so that a reload shows it too."""

    def __init__(self, active: Active) -> None:
        super().__init__(active.agent, active.run)
        self._active = active

    async def log(self, event: Event) -> Event:
        if event is CANCELLED:
            event = replace(CANCELLED, answer=clean("".join(self._active.draft)))
        return await super().log(event)
