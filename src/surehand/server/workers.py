"""Several processes share runs. Temporal says who advances a run, and the log alone says how far it has got."""

import asyncio
import itertools
import logging
import os
from datetime import timedelta
from functools import partial

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.worker import Worker

from .. import __version__
from ..agent import Agent
from ..agent.config import AgentConfig
from ..agent.journal import Journal, drain
from ..agent.opening import equip
from ..agent.writes import wait_for_writes
from ..core.events import Ended, Notice
from ..core.run import Run
from ..core.run_state import RunState
from ..store import Store
from ..store.database import Conflict
from ..support.errors import StoreError, UsageError
from ..support.threads import in_thread
from .active import is_writing
from .choices import Choices
from .dispatch import Dispatcher, leg_of
from .offer import Offer, choices_of
from .workflow import ACTIVITY, Advance, Job

TAKEN_OVER = Notice("Another worker took the run over.")
_TAKEOVERS = 10  # in a row; after that, the run itself is likely what kills them
_BEAT = 1.0  # seconds
_log = logging.getLogger("surehand.server")


class Workers:
    """Processes that carry out a server's runs. Pass it to `create_app`, and call `work` in each of them.

    `address` is Temporal's HOST:PORT. A worker that is silent for `patience` seconds counts as dead.
    """

    def __init__(self, address: str, *, task_queue: str = "surehand", patience: float = 30) -> None:
        if not 3 * _BEAT <= patience <= 120:
            raise UsageError(f"patience takes from {3 * _BEAT:g} to 120 seconds, not {patience!r}.")
        self.dispatcher = Dispatcher(address, task_queue, patience)

    async def work(self, agent: Agent | Offer, store: str | os.PathLike[str] | Store, *, runs: int = 4) -> None:
        """Be a worker until cancelled, with up to `runs` runs at a time. `agent` is what the server has."""
        choices = choices_of(agent)
        opened = store if isinstance(store, Store) else await in_thread(partial(Store, store))

        @activity.defn(name=ACTIVITY)
        async def advance(job: Job) -> None:
            try:
                await _advance(choices, opened, job)
            except StoreError as error:  # the next attempt reads the log anew
                _log.warning("%s", error)
                raise ApplicationError(str(error), category=ApplicationErrorCategory.BENIGN) from None

        client = await self.dispatcher.connect()
        await choices.agent.model.load()
        worker = Worker(
            client,
            task_queue=self.dispatcher.task_queue,
            workflows=[Advance],
            activities=[advance],
            build_id=__version__,  # or the SDK takes seconds to hash every loaded module
            max_concurrent_activities=runs,
            max_concurrent_workflow_tasks=2,  # any more would only wait here, until they time out
            max_cached_workflows=0,  # or a workflow would wait for the worker that has died
            max_heartbeat_throttle_interval=timedelta(seconds=_BEAT),
            graceful_shutdown_timeout=timedelta(seconds=10),
        )
        try:
            await worker.run()
        finally:
            await in_thread(wait_for_writes)


async def _advance(choices: Choices, store: Store, job: Job) -> None:
    takes_over = activity.info().attempt > 1
    while not takes_over and await in_thread(partial(store.is_alive, job.run)):  # no worker has had it, so a server has
        activity.heartbeat()
        await asyncio.sleep(_BEAT)
    try:
        run = await in_thread(partial(store.log.load, job.run))
    except UsageError as error:  # deleted, unless this worker was given the wrong store
        _log.warning("%s", error)
        return
    if leg_of(run) != job.leg:
        return
    try:
        agent = choices.agent_for(choices.choose(run.setup["choice"]), store)
    except UsageError as error:
        return await _fail(store, run, f"The worker's flags differ from the server's. {error}")
    leg = itertools.takewhile(lambda event: not isinstance(event, Ended), reversed(run.events))
    if sum(event == TAKEN_OVER for event in leg) >= _TAKEOVERS:
        return await _fail(store, run, f"{_TAKEOVERS} workers died during this run. See their logs.")
    equip(agent, run)
    await _carry_on(agent, store, run, takes_over)


async def _fail(store: Store, run: RunState, reason: str) -> None:
    await in_thread(partial(store.log.append, run, Ended("failed", reason)))


async def _carry_on(agent: AgentConfig, store: Store, run: RunState, takes_over: bool) -> None:
    journal = Journal(agent, run, take_over=takes_over)
    # The notice's place in the log fences off the last worker, should it be only slow.
    task = asyncio.create_task(drain(journal.advance([TAKEN_OVER] if takes_over else [])))
    try:
        await _watch(task, store, run)
    except asyncio.CancelledError:
        while activity.is_worker_shutdown() and is_writing(agent, run) and not task.done():
            activity.heartbeat()
            await asyncio.sleep(0.01)
        raise
    finally:
        journal.give_up()
        if task.cancel():
            await asyncio.wait([task])


async def _watch(task: "asyncio.Task[Run]", store: Store, run: RunState) -> None:
    """Wait for the task, for as long as the stored log is the one that it writes."""
    differed_at = None  # one difference may be an event that this worker is just writing
    while not (await asyncio.wait([task], timeout=_BEAT))[0]:
        activity.heartbeat()
        position = len(run.events)
        if await in_thread(partial(store.log.length, run.id)) == position:
            continue
        if differed_at == position:
            raise Conflict(f"Run {run.id} was stopped, deleted or carried on elsewhere.")
        differed_at = position
    task.result()
