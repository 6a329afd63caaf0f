"""Take a step's calls through validation, approval and execution."""

import asyncio
import functools
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.context import Context
from ..core.events import CallFinished, CallStarted, Ended, Event, Nested, Notice
from ..core.media import File
from ..core.messages import Call, current_turn, files_of, finished_calls
from ..core.model import Request
from ..core.openai import ERROR
from ..core.tools import Tool
from ..core.values import clean, files_in, result_text
from ..policy import guard
from ..policy.leaks import may_leak
from ..policy.origins import origins
from ..support.errors import ToolError
from ..support.excerpt import excerpt, result_budget
from ..support.threads import in_thread, uninterrupted
from .opening import first_event
from .teams import AgentTool
from .toolset import REPEATABLE, TIMED_OUT, Bound
from .writes import Write, has_abandoned_write, lease_for

if TYPE_CHECKING:
    from .loop import Loop

MAX_CONCURRENT = 16
INTERRUPTED = "was interrupted and may have taken effect. It needs approval to run again."
OVERTAKES = "needs approval to start, since an earlier write is still running."
PATIENCE = 5  # seconds that a write waits for an earlier one, before the run pauses
_CUT_OFF = "This call was interrupted and may have taken effect. Do not try it again."


class Pause(Exception):
    """The next call waits for the user."""


class Caller:
    def __init__(self, loop: "Loop", request: Request) -> None:
        self._loop, self._run, self._request, self._toolset = loop, loop.run, request, loop.agent._toolset

    async def step(self, calls: Sequence[Call]) -> AsyncGenerator[Event, None]:
        """Handle the first call, together with the reads that follow it if it is one."""
        outcomes: list[asyncio.Task[tuple[Call, float]] | Call] = []
        try:
            for call in self._together(calls):
                context, tool = self._context(call), self._toolset.tools.get(call.name)
                try:
                    bound = await self._admit(call, context)
                except ToolError as error:
                    outcomes.append(replace(call, error=str(error)))
                    continue
                if call.id not in self._run._children:
                    yield CallStarted(call, origins(self._request.messages, call))
                if isinstance(bound, Call):
                    outcomes.append(bound)
                elif isinstance(tool, AgentTool):
                    async with aclosing(self._child(call, tool)) as events:
                        async for event in events:
                            yield event
                else:
                    outcomes.append(asyncio.create_task(self._execute(call, bound, context)))
            for outcome in outcomes:
                for event in self._report(*((outcome, 0.0) if isinstance(outcome, Call) else await outcome)):
                    yield event
        finally:
            unfinished = [outcome for outcome in outcomes if not isinstance(outcome, Call) and outcome.cancel()]
            if unfinished:  # a write that goes on must have its own lease before the run gives up its
                await asyncio.wait(unfinished)

    def _together(self, calls: Sequence[Call]) -> list[Call]:
        """A call that repeats one of these waits for its result, so that the guard sees it as a repeat."""
        chosen = [calls[0]]
        for call in calls[1:MAX_CONCURRENT] if self._concurrent(calls[0]) else ():
            if not self._concurrent(call) or any(guard.is_same(call, other) for other in chosen):
                break
            chosen.append(call)
        return chosen

    def _concurrent(self, call: Call) -> bool:
        tool = self._toolset.tools.get(call.name)
        is_plain_read = type(tool) is Tool and tool.effects == "read" and tool.function is not None
        return bool(tool and is_plain_read and not tool.approval and not self._may_leak(tool, call))

    async def _execute(self, call: Call, bound: Bound, context: Context) -> tuple[Call, float]:
        is_read = self._toolset.tools[call.name].effects == "read"
        write = None if is_read else Write(self._run.conversation, call.name)
        try:
            return await self._toolset.execute(call, bound, context, self._loop.agent.tool_timeout, write)
        finally:
            if write and write.abandoned and write.is_running and (store := self._loop.store):
                await uninterrupted(functools.partial(lease_for, write, store))

    def _context(self, call: Call) -> Context:
        live, messages = self._run._live, self._request.messages
        known = {"files": files_of(messages), "state": live.state, "model": self._loop.model, "messages": messages}
        return Context(self._run.id, call.id, live.user, live.deps, **known)

    async def _admit(self, call: Call, context: Context) -> Bound | Call:
        """The function's arguments, or the finished call if the strategy or the user has answered it."""
        run = self._run
        decision = run._decisions.get(call.id)
        was_started = call.id in run._started
        was_cut_off = was_started and call.id not in run._children
        if decision and decision.verdict == "answered":
            return decision.call
        if call.result is not None or call.error is not None:
            return call
        if decision and decision.verdict == "rejected":
            raise ToolError(_CUT_OFF if was_cut_off else guard.REJECTED)

        bound, tool = self._toolset.bind(call, context), self._toolset.tools[call.name]
        is_planned = call.id in run._tally.planned_calls
        if tool not in self._request.callable and not is_planned:
            raise ToolError(f"{call.name} cannot be called again. Answer with what you have.")
        if tool.effects not in REPEATABLE and self._has_timed_out(call):
            raise ToolError("This call timed out and may have taken effect, so it is not repeated. Tell the user.")
        if was_cut_off and not (decision or tool.effects in REPEATABLE or isinstance(tool, AgentTool)):
            raise Pause(f"{call} {INTERRUPTED}")
        if not (decision or was_started):
            self._check_new(tool, call, is_planned)
        if tool.effects != "read" and not isinstance(tool, AgentTool):
            await self._wait_for_earlier_write(tool, call)
        return bound

    def _has_timed_out(self, call: Call) -> bool:
        done = finished_calls(current_turn(self._request.messages))
        return any(guard.is_same(earlier, call) and (earlier.error or "").startswith(TIMED_OUT) for earlier in done)

    def _check_new(self, tool: Tool, call: Call, is_planned: bool) -> None:
        """A strategy's own calls do not go through the guard: their values come from code."""
        request = self._request
        verdict = guard.Verdict() if is_planned else guard.check_call(request.messages, request.tools, call)
        if verdict.kind == "refuse":
            raise ToolError(verdict.reason)
        if tool.function is None:
            raise Pause(f"{call} needs its result.")
        if tool.approval:
            raise Pause(f"{call} needs approval.")
        if self._may_leak(tool, call):
            raise Pause(f"{call} needs approval: it could carry private data to an address that you did not give.")
        if verdict.kind == "doubt" and tool.approval is None:
            if self._loop.unattended:
                raise ToolError(guard.UNCONFIRMED)
            raise Pause(f"{call} needs approval: {verdict.reason}.")

    def _may_leak(self, tool: Tool, call: Call) -> bool:
        if tool.exposure != "request" or tool.approval is False:
            return False
        messages, tools = self._request.messages, self._request.tools
        private = {other.name for other in tools if other.exposure == "private"}
        if not (self._run._private or any(done.name in private for done in finished_calls(messages))):
            return False
        return may_leak(call, [self._loop.agent.instructions, *self._loop.said_by_user], messages, tools)

    async def _wait_for_earlier_write(self, tool: Tool, call: Call) -> None:
        """It may be about to end. If it does not, only the user can let this one overtake it."""
        reasons = self._run._decided_on.get(call.id, [""])
        if call.id in self._run._decisions and reasons[-1].endswith(OVERTAKES):
            return
        conversation, store = self._run.conversation, self._loop.store
        deadline = time.monotonic() + min(PATIENCE, tool.timeout or self._loop.agent.tool_timeout or PATIENCE)
        while has_abandoned_write(conversation) or (
            store and await in_thread(lambda: store._leases.has_write(conversation))
        ):
            if time.monotonic() > deadline:
                raise Pause(f"{call} {OVERTAKES}")
            await asyncio.sleep(0.05)

    async def _child(self, call: Call, tool: AgentTool) -> AsyncGenerator[Event, None]:
        child = self._run._child(call.id)
        if not child.events:
            question, files = call.arguments["question"], files_of(self._request.messages)
            yield Nested(call.id, await first_event(tool.agent, child, question, files))
        if not isinstance(child.events[-1], Ended) or child.status in ("paused", "cancelled"):
            async with aclosing(type(self._loop)(tool.agent, child, self._loop).events()) as events:
                async for event in events:
                    yield Nested(call.id, event)
        if child.status == "paused":
            raise Pause(child.reason)
        reads = {own.name for own in tool.agent.tools if own.effects == "read"}
        made = ", ".join(str(own) for own in child.calls if own.name not in reads and own.error is None)
        error = child.reason + (f" These calls were made, so do not ask for them again: {made}" if made else "")
        done = replace(call, result=child.answer) if child.status == "answered" else replace(call, error=error)
        for event in self._report(done, 0.0, child.files):
            yield event

    def _report(self, call: Call, seconds: float, files: Sequence[File] = ()) -> list[Event]:
        whole = result_text(call.result) if call.error is None else clean(ERROR + call.error)
        budget = self._loop.agent.max_result_tokens or result_budget(self._loop.model.context)
        shown = excerpt(whole, budget, current_turn(self._request.messages)[0].text)
        files = tuple(dict.fromkeys([*files, *files_in(call.result)]))
        text = shown + "".join(f"\n[{file.kind}: {file.handle}]" for file in files if file.handle not in shown)
        tool = self._toolset.tools.get(call.name)
        private = bool(tool and (tool.exposure == "private" or tool.media) and call.id in self._run._started)
        events: list[Event] = [CallFinished(call, text, seconds, files, private)]
        if shown is not whole:
            events.append(Notice(f"The model sees {len(shown):,} of the {len(whole):,} characters from {call.name}."))
        return events
