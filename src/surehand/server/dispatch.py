"""The server's side of Temporal: hand each run to the workers."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial

from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from ..core.events import Ended
from ..core.run_state import RunState
from ..store import Store
from ..store.database import Conflict
from ..support.errors import SurehandError, UsageError
from ..support.threads import in_thread, uninterrupted
from .workflow import Advance, Job

_log = logging.getLogger("surehand.server")


def leg_of(run: RunState) -> int:
    """How often the run has ended or paused."""
    return sum(isinstance(event, Ended) for event in run.events)


class Dispatcher:
    def __init__(self, address: str, task_queue: str, patience: float) -> None:
        self.task_queue = task_queue
        self._address = address
        self._patience = patience
        self._client: Client | None = None

    async def connect(self) -> Client:
        if self._client is None:
            try:
                config = ClientConfig.load_client_connect_config()  # the namespace, TLS and key
                config["target_host"] = self._address
                self._client = await asyncio.wait_for(Client.connect(**config), 20)
            except (RuntimeError, TimeoutError, ValueError) as error:
                cause = str(error).partition("\n")[0][:200] or "no answer"
                raise UsageError(
                    f"Cannot reach Temporal at {self._address}: {cause}. Start it, or check that."
                ) from None
        return self._client

    async def _start(self, run: RunState) -> None:
        client = await self.connect()
        job = Job(run.id, leg_of(run), self._patience)
        with suppress(WorkflowAlreadyStartedError):
            await client.start_workflow(
                Advance.run,
                job,
                id=f"surehand-{job.run}-{job.leg}",
                task_queue=self.task_queue,
                rpc_timeout=timedelta(seconds=10),
            )

    async def hand_out(self, store: Store, run: RunState) -> None:
        try:
            await asyncio.shield(self._start(run))
        except (RPCError, UsageError) as error:
            _log.error("Cannot hand run %s to a worker: %s", run.id, error)
            failed = Ended("failed", "The workers cannot be reached. Resume the run later.")
            with suppress(Conflict):  # a worker has it after all
                await uninterrupted(partial(store.log.append, run, failed), partial(run.append, failed))

    async def recover(self, store: Store) -> None:
        """A server may have died between logging a run and handing it out."""
        await self.connect()
        for summary in await in_thread(partial(store.runs, limit=2**31, status="running")):
            try:
                run = await in_thread(partial(store.log.load, summary.id))
                if "choice" in run.setup and not run.has_ended:
                    await self._start(run)
            except (SurehandError, RPCError) as error:
                _log.error("Cannot hand run %s to a worker: %s", summary.id, error)
