"""Append a run's events to its log, its store and its watchers, and record how it ended."""

import functools
import logging
import os
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ..core.events import Ended, Event, Passing, for_showing
from ..core.run import Run
from ..core.run_state import Lease, RunState
from ..support.errors import StaleDecision, StoreError
from ..support.threads import resolved, uninterrupted
from .config import AgentConfig
from .loop import Loop
from .tracing import watch

CANCELLED = Ended("cancelled", "The run was cancelled.")


def _is_traced(agent: AgentConfig) -> bool:
    if agent.tracing is None:
        return os.environ.get("SUREHAND_TRACING") == "1"
    return agent.tracing


class Journal:
    """The one writer of a run, from its first event to the run's next end or to `close`."""

    def __init__(self, agent: AgentConfig, run: RunState, take_over: bool = False) -> None:
        """`take_over` is for a worker that has been told that the last one is dead."""
        self._agent = agent
        self._run = run
        self._store = agent.store
        self._lease = Lease(force=take_over)
        self._position = len(run.events)  # the log's length when this writer read it
        self._has_given_up = False
        self._watchers = list(agent.on_event)
        if _is_traced(agent):
            self._watchers.insert(0, watch(agent, run))

    @property
    def _holds(self) -> bool:
        return self._run.lease is self._lease

    async def log(self, event: Event) -> Event:
        """The event as it may be shown."""
        if not isinstance(event, Passing):
            await self._append(event)
        if isinstance(event, Ended):
            event = replace(event, run=Run(self._run))
        event = for_showing(event)
        for watcher in self._watchers:
            await resolved(watcher(event))
        return event

    def _claim(self) -> None:
        """Within this process. The store's lease does the same between processes."""
        run = self._run
        if run.lease or len(run.events) != self._position:
            raise StaleDecision(f"Run {run.id} is going on, or has gone on meanwhile. Look at it again.")
        run.lease = self._lease

    async def _take(self) -> None:
        """Hold a run whose first event another writer has logged."""
        self._claim()
        if self._store:
            await uninterrupted(functools.partial(self._store.log.hold, self._run, self._lease))

    async def _append(self, event: Event) -> None:
        run = self._run
        if not self._holds:
            self._claim()
        if self._has_given_up:
            return run.append(event)

        def appended() -> None:
            run.append(event)
            if isinstance(event, Ended):
                run.lease = None

        if not self._store:
            return appended()
        try:
            await uninterrupted(functools.partial(self._store.log.append, run, event), appended)
        except (StoreError, StaleDecision):
            await self.close()
            raise

    def give_up(self) -> None:
        """Store nothing more, so that the run stays open for the next writer."""
        self._has_given_up = True

    async def close(self) -> None:
        """Let go of the run without ending it."""
        if not self._holds:
            return
        self._run.lease = None
        if self._store:
            await uninterrupted(functools.partial(self._store.leases.release, self._lease.token))

    async def advance(self, first: Sequence[Event] = ()) -> AsyncGenerator[Event, None]:
        """Log `first`, then run the loop until the end or a pause."""
        missing_end: Ended | None = CANCELLED  # what is logged if the loop logs no end of its own
        try:
            async with aclosing(self._events(first)) as events:
                async for event in events:
                    if isinstance(event, Ended):
                        missing_end = None
                    yield await self.log(event)
                    if missing_end is None:
                        return
        except (StoreError, StaleDecision):
            missing_end = None  # it cannot be written, or another writer has the run
            raise
        except Exception as error:  # a fault in a callback, a filter or a custom model: record it, then raise
            if missing_end:
                missing_end = Ended("failed", f"{type(error).__name__}: {error}")
            raise
        finally:
            try:
                if missing_end and self._holds:
                    await self.log(missing_end)
            finally:
                await self.close()

    async def _events(self, first: Sequence[Event]) -> AsyncGenerator[Event, None]:
        for event in first:
            yield event
        if not self._holds:
            await self._take()
        async with aclosing(Loop(self._agent, self._run).events()) as events:
            async for event in events:
                yield event


async def drain(events: AsyncGenerator[Any, None]) -> Run:
    async with aclosing(events):
        async for event in events:
            last = event
    if last.status in ("failed", "exhausted"):  # an empty answer must not pass unnoticed
        logging.getLogger("surehand.run").warning("%s", last.reason)
    return last.run
