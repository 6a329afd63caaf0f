"""Take a step's calls through validation, approval and execution."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..core.errors import ToolError
from ..core.events import CallFinished, CallStarted, Event, Notice
from ..core.excerpt import excerpt
from ..core.messages import Call, current_turn, finished_calls
from ..core.run import Run
from ..core.tools import Context
from ..core.values import clean, result_text
from .toolset import TIMED_OUT, Toolset

MAX_CONCURRENT = 16


class Pause(Exception):
    """The next call waits for the user."""


@dataclass
class Caller:
    toolset: Toolset
    run: Run
    allowed: frozenset[str]
    timeout: float | None
    result_tokens: int
    decisions: dict[str, Any] = field(default_factory=dict)  # by call id: True, or the finished Call

    async def step(self, calls: Sequence[Call]) -> AsyncGenerator[Event, None]:
        """Handle the first call, together with the reads that follow it if it is one."""
        count = 1
        if self._concurrent(calls[0]):
            while count < min(len(calls), MAX_CONCURRENT) and self._concurrent(calls[count]):
                count += 1
        outcomes: list[asyncio.Task[tuple[Call, float]] | Call] = []
        try:
            for call in calls[:count]:
                options = self.run._options
                context = Context(self.run.id, call.id, options["user"], options["deps"])
                try:
                    bound = self._admit(call, context)
                except ToolError as error:
                    outcomes.append(replace(call, error=str(error)))
                    continue
                yield CallStarted(call)
                if isinstance(decided := self.decisions.get(call.id), Call):
                    outcomes.append(decided)
                else:
                    running = self.toolset.execute(call, bound, context, self.run, self.timeout)
                    outcomes.append(asyncio.create_task(running))
            for outcome in outcomes:
                for event in self._report(*((outcome, 0.0) if isinstance(outcome, Call) else await outcome)):
                    yield event
        finally:
            for outcome in outcomes:
                if not isinstance(outcome, Call):
                    outcome.cancel()

    def _concurrent(self, call: Call) -> bool:
        tool = self.toolset.tools.get(call.name)
        return bool(tool and tool.effects == "read" and tool.function and not tool.approval)

    def _admit(self, call: Call, context: Context) -> tuple[list[Any], dict[str, Any]]:
        bound = self.toolset.bind(call, context)
        tool, decision = self.toolset.tools[call.name], self.decisions.get(call.id)
        if call.name not in self.allowed:
            raise ToolError(f"{call.name} cannot be called again. Answer with what you have.")
        if tool.effects not in ("read", "idempotent") and any(
            (done.name, done.arguments) == (call.name, call.arguments) and (done.error or "").startswith(TIMED_OUT)
            for done in finished_calls(current_turn(self.run.messages))
        ):
            raise ToolError("This call timed out and may have taken effect, so it is not repeated. Tell the user.")
        if decision is False:
            raise ToolError("The user rejected this call. Do not try it again.")
        if decision is None and (tool.approval or tool.function is None):
            raise Pause(f"{call} needs {'approval' if tool.function else 'its result'}.")
        return bound

    def _report(self, call: Call, seconds: float) -> list[Event]:
        whole = result_text(call.result) if call.error is None else clean(f"Error: {call.error}")
        question = current_turn(self.run.messages)[0].text
        text = excerpt(whole, self.result_tokens, question)
        events: list[Event] = [CallFinished(call, text, seconds)]
        if text is not whole:
            events.append(Notice(f"The model sees {len(text):,} of the {len(whole):,} characters from {call.name}."))
        return events
