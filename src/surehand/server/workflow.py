"""All that Temporal knows: which run to advance. It never sees a message."""

from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

ACTIVITY = "surehand.advance"


@dataclass
class Job:
    run: str
    leg: int  # how often the run had ended or paused before
    patience: float


@workflow.defn(name="surehand.run", sandboxed=False)
class Advance:
    @workflow.run
    async def run(self, job: Job) -> None:
        await workflow.execute_activity(
            ACTIVITY,
            job,
            start_to_close_timeout=timedelta(days=365),
            heartbeat_timeout=timedelta(seconds=job.patience),
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=job.patience)),
        )
