"""Append a run's events to its log, its store and its watchers, and record how it ended."""

import functools
import logging
import os
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from ..core.events import Ended, Event, Status, Text, for_showing
from ..core.run import Lease, Run
from ..support.errors import StaleDecision, StoreError
from ..support.threads import resolved, uninterrupted
from .loop import Loop

if TYPE_CHECKING:
    from .agent import Agent


CANCELLED: tuple[Status, str] = ("cancelled", "The run was cancelled.")


class Journal:
    """The one writer of a run, from its first event to the run's next end or to `close`."""

    def __init__(self, agent: "Agent", run: Run, take_over: bool = False) -> None:
        """`take_over` is for a worker that has been told that the last one is dead."""
        self._agent, self._run, self._watchers = agent, run, list(agent.on_event)
        self._store, self._lease = agent.store, Lease(force=take_over)
        self._position = len(run.events)  # the log's length when this writer read it
        if agent.tracing or (agent.tracing is None and os.environ.get("SUREHAND_TRACING") == "1"):
            from .tracing import watch

            self._watchers.insert(0, watch(agent, run))

    @property
    def _holds(self) -> bool:
        return self._run._lease is self._lease

    async def log(self, event: Event) -> Event:
        """The event as it may be shown."""
        if not isinstance(event, Text):
            await self._append(event)
        event = for_showing(event)
        for watcher in self._watchers:
            await resolved(watcher(event))
        return event

    def _claim(self) -> None:
        """Within this process. The store's lease does the same between processes."""
        run = self._run
        if run._lease or len(run.events) != self._position:
            raise StaleDecision(f"Run {run.id} is going on, or has gone on meanwhile. Look at it again.")
        run._lease = self._lease

    async def _take(self) -> None:
        """Hold a run whose first event another writer has logged."""
        self._claim()
        if self._store:
            await uninterrupted(functools.partial(self._store._hold, self._run, self._lease))

    async def _append(self, event: Event) -> None:
        run = self._run
        if not self._holds:
            self._claim()

        def appended() -> None:
            run._append(event)
            if isinstance(event, Ended):
                run._lease = None

        if not self._agent.store:
            return appended()
        write = functools.partial(self._agent.store.append, run, event)
        try:
            await uninterrupted(write, appended)
        except (StoreError, StaleDecision):
            await self.close()
            raise

    async def close(self) -> None:
        """Let go of the run without ending it."""
        if not self._holds:
            return
        self._run._lease = None
        if self._store:
            await uninterrupted(functools.partial(self._store._leases.release, self._lease.token))

    async def advance(self, first: Sequence[Event] = ()) -> AsyncGenerator[Event, None]:
        """Log `first`, then run the loop until the end or a pause."""
        outcome: tuple[Status, str] | None = CANCELLED
        try:
            async with aclosing(self._events(first)) as events:
                async for event in events:
                    outcome = None if isinstance(event, Ended) else outcome
                    yield await self.log(event)
                    if outcome is None:
                        return
        except (StoreError, StaleDecision):
            outcome = None  # it cannot be written, or another writer has the run
            raise
        except Exception as error:  # a fault in a callback, a filter or a custom model: record it, then raise
            outcome = outcome and ("failed", f"{type(error).__name__}: {error}")
            raise
        finally:
            try:
                if outcome and self._holds:
                    await self.log(Ended(*outcome, "", self._run))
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
