"""Run a reply's calls, and report their results."""

import asyncio
import functools
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from ..core.context import Context
from ..core.events import CallFinished, CallStarted, Ended, Event, Nested, Notice
from ..core.media import File
from ..core.messages import Call, current_turn, files_of
from ..core.model import Request
from ..core.openai import ERROR
from ..core.run import Run
from ..core.run_state import RunState
from ..core.tools import Tool
from ..core.values import clean, files_in, result_text
from ..policy import guard
from ..policy.origins import origins
from ..support.errors import ToolError
from ..support.threads import uninterrupted
from .admission import Admission, Pause
from .big_results import cut_down
from .config import AgentConfig
from .opening import first_event
from .scope import Scope
from .teams import AgentTool
from .toolset import Bound
from .writes import Write, lease_for

MAX_CONCURRENT = 16
ChildLoop = Callable[[AgentConfig, RunState], AsyncGenerator[Event, None]]


class Caller:
    def __init__(self, scope: Scope, request: Request, child_loop: ChildLoop) -> None:
        self._scope = scope
        self._run = scope.run
        self._request = request
        self._toolset = scope.agent.toolset
        self._admission = Admission(scope, request)
        self._child_loop = child_loop

    async def step(self, calls: Sequence[Call]) -> AsyncGenerator[Event, None]:
        """Handle the first call, together with the reads that follow it if it is one."""
        outcomes: list[asyncio.Task[tuple[Call, float]] | Call] = []
        try:
            for call in self._together(calls):
                context = self._scope.context(call.id)
                try:
                    admitted = await self._admission.admit(call, context)
                except ToolError as error:
                    outcomes.append(replace(call, error=str(error)))
                    continue
                if call.id not in self._run.children:
                    yield CallStarted(call, origins(self._request.messages, call))
                tool = self._toolset.tools.get(call.name)
                if isinstance(admitted, Call):
                    outcomes.append(admitted)
                elif isinstance(tool, AgentTool):
                    async with aclosing(self._ask_agent(call, tool.agent.config)) as events:
                        async for event in events:
                            yield event
                else:
                    outcomes.append(asyncio.create_task(self._execute(call, admitted, context)))
            for outcome in outcomes:
                done, seconds = (outcome, 0.0) if isinstance(outcome, Call) else await outcome
                for event in self._report(done, seconds):
                    yield event
        finally:
            tasks = [outcome for outcome in outcomes if not isinstance(outcome, Call)]
            cancelled = [task for task in tasks if task.cancel()]
            if cancelled:  # a write that goes on must have its own lease before the run gives up its
                await asyncio.wait(cancelled)

    def _together(self, calls: Sequence[Call]) -> list[Call]:
        """A call that repeats one of these waits for its result, so that the guard sees it as a repeat."""
        chosen = [calls[0]]
        if not self._is_concurrent(calls[0]):
            return chosen
        for call in calls[1:MAX_CONCURRENT]:
            repeats = any(guard.is_same(call, other) for other in chosen)
            if repeats or not self._is_concurrent(call):
                break
            chosen.append(call)
        return chosen

    def _is_concurrent(self, call: Call) -> bool:
        tool = self._toolset.tools.get(call.name)
        if type(tool) is not Tool or tool.effects != "read":
            return False
        may_pause = tool.function is None or tool.approval or self._admission.may_leak(tool, call)
        return not may_pause

    async def _execute(self, call: Call, bound: Bound, context: Context) -> tuple[Call, float]:
        timeout = self._scope.agent.tool_timeout
        if self._toolset.tools[call.name].effects == "read":
            return await self._toolset.execute(call, bound, context, timeout)
        write = Write(self._run.conversation, call.name)
        try:
            return await self._toolset.execute(call, bound, context, timeout, write)
        finally:
            outlives_its_call = write.abandoned and write.is_running
            if outlives_its_call and self._scope.store:
                await uninterrupted(functools.partial(lease_for, write, self._scope.store))

    async def _ask_agent(self, call: Call, agent: AgentConfig) -> AsyncGenerator[Event, None]:
        child = self._run.child(call.id)
        if not child.events:
            first = await first_event(agent, call.arguments["question"], files_of(self._request.messages))
            yield _nested(call, first, child)
        if child.status in ("paused", "cancelled"):  # one that has not ended reads cancelled
            async with aclosing(self._child_loop(agent, child)) as events:
                async for event in events:
                    yield _nested(call, event, child)
        if child.status == "paused":
            raise Pause(child.reason)
        for event in self._report(_finished_by(child, agent, call), 0.0, child.files):
            yield event

    def _report(self, call: Call, seconds: float, files: Sequence[File] = ()) -> list[Event]:
        whole = result_text(call.result) if call.error is None else clean(ERROR + call.error)
        question = current_turn(self._request.messages)[0].text
        shown = cut_down(call, whole, self._scope.result_budget, question)
        files = tuple(dict.fromkeys([*files, *files_in(call.result)]))
        text = shown + "".join(f"\n[{file.kind}: {file.handle}]" for file in files if file.handle not in shown)
        events: list[Event] = [CallFinished(call, text, seconds, files, self._is_private(call))]
        if shown is not whole:
            events.append(Notice(f"The model sees {len(shown):,} of the {len(whole):,} characters from {call.name}."))
        return events

    def _is_private(self, call: Call) -> bool:
        tool = self._toolset.tools.get(call.name)
        if tool is None or call.id not in self._run.started:
            return False
        return tool.exposure == "private" or bool(tool.media)


def _nested(call: Call, event: Event, child: RunState) -> Nested:
    if isinstance(event, Ended):
        event = replace(event, run=Run(child))
    return Nested(call.id, event)


def _finished_by(child: RunState, agent: AgentConfig, call: Call) -> Call:
    if child.status == "answered":
        return replace(call, result=child.answer)
    reads = {tool.name for tool in agent.tools if tool.effects == "read"}
    writes = [str(own) for own in child.calls if own.name not in reads and own.error is None]
    error = child.reason
    if writes:
        error += f" These calls were made, so do not ask for them again: {', '.join(writes)}"
    return replace(call, error=error)
