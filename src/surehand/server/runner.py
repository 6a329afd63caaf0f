"""Carry runs on in the background, here or on workers, and let clients follow them."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from ..agent.config import AgentConfig
from ..agent.journal import CANCELLED, Journal
from ..agent.writes import wait_for_writes
from ..core.events import Ended, Event, Text
from ..core.run_state import Live, RunState
from ..store import Store
from ..store.codec import read_event
from ..store.database import Conflict
from ..store.serving import count_running
from ..support.errors import StoreError
from ..support.threads import in_thread
from .active import Active, DraftKeepingJournal
from .idempotency import has_key
from .metrics import Metrics
from .queue import Queue
from .views import numbered

if TYPE_CHECKING:  # Temporal is an extra
    from .dispatch import Dispatcher

CONVERSATIONS = 256  # whose tools keep their state between turns
_PING = 15  # seconds
_POLL = 0.2  # seconds between looks at a log that another process writes
_LETTING_GO = 5  # seconds for a worker to notice that its run was stopped
_log = logging.getLogger("surehand.server")


def held_elsewhere(id: str) -> Conflict:
    return Conflict(f"Run {id} is still going in another process. Wait for its end, or stop it there.")


class Runner:
    def __init__(
        self, store: Store, reader: Store, queue: Queue, grace: float, metrics: Metrics, workers: "Dispatcher | None"
    ) -> None:
        self._store = store
        self._reader = reader
        self._queue = queue
        self._grace = grace
        self._metrics = metrics
        self._workers = workers
        self._active: dict[str, Active] = {}
        self._lives: OrderedDict[str, Live] = OrderedDict()

    async def load(self, id: str) -> RunState:
        """Asking for a run counts as following it."""
        active = self._active.get(id)
        if active and active.begun.is_set():
            active.seen = time.monotonic()
            return active.run
        run = await in_thread(partial(self._reader.log.load, id))
        run.live = self._lives.get(run.conversation, run.live)
        return run

    async def let_go(self, id: str) -> None:
        """If the run has just ended or paused here, wait until it is free to be taken up again."""
        active = self._active.get(id)
        if active and active.begun.is_set() and active.run.has_ended:
            await asyncio.wait([active.task])

    def forget(self, conversation: str) -> None:
        self._lives.pop(conversation, None)

    def _is_for_workers(self, run: RunState) -> bool:
        """Such a run is going even while it waits for a worker, and nobody holds it."""
        return self._workers is not None and "choice" in run.setup

    def is_running(self, run: RunState) -> bool:
        """Whether it was going, in any process, when it was read. This blocks."""
        if run.has_ended:
            return False
        if self._is_for_workers(run) or self._reader.is_alive(run.id):
            return True
        return self._reader.log.length(run.id) > len(run.events)  # it has ended since

    async def running(self, run: RunState) -> bool:
        if run.has_ended:
            return False
        return run.id in self._active or await in_thread(partial(self.is_running, run))

    async def launch(self, agent: AgentConfig, run: RunState, first: Event, here: bool = False) -> None:
        """Log `first`, and leave the rest to the background. With `here`, no worker gets the run."""
        if self._workers and not here:
            return await asyncio.shield(self._hand_out(self._workers, agent, run, first))
        if run.id in self._active:
            raise Conflict(f"Run {run.id} was carried on meanwhile. Load it again.")
        self._queue.check()
        self._queue.taken += 1
        active = self._active[run.id] = Active(agent, run)
        active.task = asyncio.create_task(self._advance(active, first))
        active.task.add_done_callback(lambda _: self._release(active))
        with active.followed():
            self._mind(active)
            try:
                await active.begun.wait()
            except asyncio.CancelledError:
                if not has_key(run):
                    active.wind_down()
                raise
        if active.failure:
            raise active.failure

    async def _hand_out(self, workers: "Dispatcher", agent: AgentConfig, run: RunState, first: Event) -> None:
        queued = await in_thread(partial(count_running, self._reader))
        journal = Journal(agent, run)
        async with self._queue.admit(queued):
            try:
                self._metrics.event(await journal.log(first))
            finally:
                await journal.close()
        if not isinstance(first, Ended):
            await workers.hand_out(self._store, run)

    async def _advance(self, active: Active, first: Event) -> None:
        try:
            async with aclosing(DraftKeepingJournal(active).advance([first])) as events:
                async for event in events:
                    if not active.begun.is_set():
                        self._keep_state(active.run)
                        active.begun.set()
                    if isinstance(event, Ended):
                        continue
                    self._publish(active, event)
                    if active.ending:
                        break
                    await asyncio.sleep(0)  # a model that never waits must not hold up the others
        except Exception as error:
            if not active.begun.is_set():
                active.failure = error
            elif isinstance(error, StoreError):
                _log.warning("%s", error)
            else:
                _log.exception("Run %s failed.", active.run.id)

    def _keep_state(self, run: RunState) -> None:
        self._lives[run.conversation] = run.live
        self._lives.move_to_end(run.conversation)
        if len(self._lives) > CONVERSATIONS:
            self._lives.popitem(last=False)

    def _publish(self, active: Active, event: Event) -> None:
        if isinstance(event, Text):
            active.draft.append(event.text)
        else:
            active.draft = []
        self._metrics.event(event)
        active.wake()

    def _release(self, active: Active) -> None:
        run = active.run
        self._queue.taken -= 1
        del self._active[run.id]
        active.wake()
        active.timer.cancel()
        if not active.begun.is_set():
            active.failure = active.failure or Conflict(f"Run {run.id} was stopped as it began. Load it again.")
            active.begun.set()
        elif run.has_ended:
            self._metrics.event(run.events[-1])

    def _mind(self, active: Active) -> None:
        """Keep silent streams alive, and free the model once nobody has followed the run for the grace period."""
        active.wake()
        left = self._grace
        is_wanted = active.followers or active.run.setup.get("detached")
        if not is_wanted:
            left -= time.monotonic() - active.seen
        if left > 0:
            active.timer = asyncio.get_running_loop().call_later(min(left, _PING), self._mind, active)
        else:
            active.wind_down()

    async def is_going(self, id: str) -> bool:
        """Whether there may be anything to stop. This reads no log, so it works on a damaged run."""
        return id in self._active or await in_thread(partial(self._reader.is_alive, id))

    async def check_can_stop(self, id: str) -> None:
        """Only its own process can stop a run without losing the result of a call. Workers watch their logs."""
        if id in self._active or not await in_thread(partial(self._reader.is_alive, id)):
            return
        if not (self._workers and self._is_for_workers(await self.load(id))):
            raise held_elsewhere(id)

    async def stop(self, id: str) -> None:
        await self.check_can_stop(id)
        if active := self._active.get(id):
            active.task.cancel()
            await asyncio.wait([active.task])
        else:
            await in_thread(partial(self._stop_in_store, id))

    def _stop_in_store(self, id: str) -> None:
        while not (run := self._store.log.load(id)).has_ended:
            if not self._is_for_workers(run) and self._store.is_alive(id):
                raise held_elsewhere(id)
            with suppress(Conflict):  # once this is in the log, a worker can write no more
                self._store.log.append(run, CANCELLED)
        deadline = time.monotonic() + _LETTING_GO
        while self._store.is_alive(id) and time.monotonic() < deadline:
            time.sleep(_POLL)

    async def close(self) -> None:
        actives = list(self._active.values())
        for active in actives:
            active.wind_down()
        await in_thread(wait_for_writes)  # those of the hub too, and those that timed out
        await asyncio.gather(*(active.task for active in actives), return_exceptions=True)
        await in_thread(wait_for_writes)

    async def finished(self, run: RunState) -> RunState:
        """Wait for the end or a pause. If the waiting is cancelled, so is the run, unless its client may ask again."""
        try:
            while await self.running(run):
                async with aclosing(self.follow(run, len(run.events))) as batches:
                    async for _ in batches:
                        pass
                if not run.has_ended:
                    run = await self.load(run.id)
            return run
        except asyncio.CancelledError:
            if not has_key(run):
                await self._abandon(run.id)
            raise

    async def _abandon(self, id: str) -> None:
        if active := self._active.get(id):
            active.wind_down()
            return
        with suppress(StoreError):
            await self.stop(id)

    def follow(self, run: RunState, position: int) -> AsyncGenerator[list[dict[str, Any]], None]:
        """A running run's events from `position`, in batches. An empty one is a sign of life."""
        if active := self._active.get(run.id):
            return active.follow(position)
        return self._poll(run, position)

    def _goes_on(self, run: RunState) -> bool:
        if self._reader.summary(run.id).status != "running":
            return False
        return self._is_for_workers(run) or self._reader.is_alive(run.id)

    async def _poll(self, run: RunState, position: int) -> AsyncGenerator[list[dict[str, Any]], None]:
        spoke = time.monotonic()
        while True:
            stored = await in_thread(partial(self._reader.events, run.id, position))
            if stored or time.monotonic() - spoke > _PING:
                yield numbered(map(read_event, stored), position)
                position += len(stored)
                spoke = time.monotonic()
            await asyncio.sleep(_POLL)
            if not await in_thread(partial(self._goes_on, run)):
                return
