"""The loop: ask the strategy what to do, do it, and yield what happened.

Whoever takes an event appends it to the run before asking for the next. All else is read from that log, so the loop
can start again after any event.
"""

import asyncio
import datetime
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from ..core.events import Ended, Event, Notice, Said, Status, Text
from ..core.messages import Message, open_calls
from ..core.model import Request, reply_budget
from ..core.run_state import RunState
from ..core.values import clean
from ..policy import guard
from ..policy.figures import Figures
from ..policy.limits import allowed_tools
from ..strategies.actions import Action, Execute, Finish, Generate, Later, Note
from ..strategies.functions import functions
from ..support.errors import ContextOverflow, ModelError, ToolError
from ..support.threads import Worker
from . import memory
from .admission import Pause
from .briefings import brief
from .calls import Caller
from .config import AgentConfig
from .filters import Refused, filtered
from .scope import Scope
from .step import Retries, Step, checked_answer
from .teams import handover

Events = AsyncGenerator[Event, None]
WITHDRAWN = "That answer was withdrawn."
PLANNED = 10  # messages that a strategy may write for each step that the model is allowed


class Stop(Exception):
    """Ends the run."""

    def __init__(self, status: Status, reason: str, answer: str = "") -> None:
        self.event = Ended(status, reason, answer)


class Loop:
    def __init__(
        self, root: AgentConfig, run: RunState, parent: Scope | None = None, today: datetime.date | None = None
    ) -> None:
        self._root = root
        self._run = run
        self._scope = Scope(root, run, parent)
        self._today = today or datetime.date.today()
        self._retries = Retries(root.max_retries)  # of replies in a row
        self._streamed = ""  # what was shown of the last reply
        self._wants_typed_reply = bool(run.output_type) and not root.tools

    async def events(self) -> Events:
        """Run until the end or a pause. The last event is `Ended`."""
        try:
            await self._scope.prepare()
            started = time.monotonic()
            async with aclosing(self._steps()) as steps:
                while True:
                    yield await self._next_in_time(steps, started)
        except Stop as stop:
            end = stop.event
        except Pause as pause:
            end = Ended("paused", str(pause))
        except ModelError as error:
            self._run.error = error
            end = Ended("failed", str(error))
        yield end

    async def next_prompt(self) -> str:
        """What the model would read now. It is empty if the strategy would not ask the model."""
        await self._scope.prepare()
        action = await self._ask_strategy(self._request())
        if not isinstance(action, Generate):
            return ""
        return await self._scope.model.prompt_for(action.request)

    async def _next_in_time(self, steps: Events, started: float) -> Event:
        """One time-out for each event, since a blocking caller takes each from a new task."""
        seconds = self._root.max_seconds
        if seconds is None:
            return await anext(steps)
        left = seconds - (time.monotonic() - started)
        try:
            if left > 0:
                return await asyncio.wait_for(anext(steps), left)
        except TimeoutError:
            pass
        raise Stop("exhausted", f"The run reached max_seconds={seconds:g}.")

    async def _steps(self) -> Events:
        while True:
            async with aclosing(self._next_step(self._request())) as step:
                async for event in step:
                    yield event

    def _request(self) -> Request:
        messages = self._scope.messages
        self._scope.offer_reader(messages)
        agent = self._scope.agent
        return Request(
            messages,
            agent.tools,
            allowed_tools(messages, agent.tools, agent.max_retries),
            max_tokens=reply_budget(self._scope.model.context),
            sampling=dict(self._root.sampling),
            today=self._today,
            varying=self._scope.instructions if callable(agent.instructions) else "",
            checked=True,
        )

    async def _next_step(self, request: Request) -> Events:
        if self._run.problem:
            yield self._refuse(self._run.problem)
            return
        if request.messages[-1].role == "user" and (note := await brief(request.tools, self._scope.context())):
            yield note
            return
        if calls := open_calls(request.messages):
            self._retries.refusals = 0
            step = Caller(self._scope, request, self._child_events).step(calls)
        elif handed_over := handover(self._scope.agent, request.messages):
            yield handed_over
            self._scope = Scope(self._root, self._run, self._scope.parent)
            await self._scope.prepare()
            return
        else:
            step = self._act(await self._ask_strategy(request), request)
        async with aclosing(step):
            async for event in step:
                yield event

    def _child_events(self, agent: AgentConfig, child: RunState) -> Events:
        return Loop(agent, child, self._scope).events()

    async def _ask_strategy(self, request: Request) -> Action:
        strategy = functions if self._wants_typed_reply else self._scope.agent.strategy
        action = strategy(request)
        while isinstance(action, Later):
            action = await Worker().call(action.decide)
        return action

    def _act(self, action: Action, request: Request) -> Events:
        match action:
            case Execute(calls):
                mended = tuple(map(self._scope.agent.toolset.mend, calls))
                return self._plan(Said(Message("assistant", "", mended), planned=True))
            case Note(text):
                note = Message("note", clean(text))
                return self._plan(Said(note, planned=True, unfiltered=bool(self._scope.filters)))
            case Finish(answer):
                return self._finish(answer, request)
            case Generate():
                return self._generate_or_compact(action, request)
        raise TypeError(f"A strategy must return Generate, Execute, Note or Finish, not {action!r}.")

    async def _plan(self, said: Said) -> Events:
        max_steps = self._root.max_steps
        if self._run.planned >= PLANNED * max_steps:
            raise Stop("exhausted", f"The strategy went on for too long for max_steps={max_steps}.")
        yield said

    async def _generate_or_compact(self, action: Generate, request: Request) -> Events:
        scope = self._scope
        try:
            memory.check(request, scope.model.context, scope.agent.max_history_tokens)
            async with aclosing(self._generate(action, request)) as events:
                async for event in events:
                    yield event
        except ContextOverflow as overflow:
            compacted = await memory.compact(self._run, overflow, scope.model, scope.agent.memory == "summary")
            yield replace(compacted, summary=await self._filtered_summary(compacted.summary))

    def _within_limits(self, request: Request) -> Request:
        root = self._root
        if self._run.replies >= root.max_steps:
            raise Stop("exhausted", f"The run reached max_steps={root.max_steps} without an answer.")
        if root.max_tokens is None:
            return request
        left = root.max_tokens - self._run.usage.generated
        if left <= 0:
            raise Stop("exhausted", f"The run reached max_tokens={root.max_tokens}.")
        return replace(request, max_tokens=left)

    async def _generate(self, action: Generate, whole: Request) -> Events:
        """`whole` is the conversation, of which the strategy's request may be only a view."""
        scope = self._scope
        request = self._within_limits(action.request)
        if self._wants_typed_reply:
            if request.messages[-1].role == "user":
                yield Said(Message("note", self._run.output_type.prompt))
                return
            request = replace(request, allowed=frozenset(), output=self._run.output_type.schema)

        figures = Figures(whole.messages, self._today)
        step = Step(replace(action, request=request), scope.agent.toolset, figures, scope.holds_text)
        started = time.monotonic()
        async with aclosing(step.events(scope.model)) as events:
            async for event in events:
                yield event
        reply = step.reply
        self._streamed = step.shown

        is_cut_off = reply.cut and not reply.calls
        problem = reply.problem
        if is_cut_off:
            problem = problem or "The reply was cut off. Answer more briefly."
        if reply.false_claim:
            problem = problem or guard.FALSE_CLAIM
            if self._streamed:
                yield Notice(WITHDRAWN)
        message = Message("assistant", reply.text, reply.calls, opaque=reply.opaque)
        yield Said(
            message,
            reply.usage,
            problem,
            unfiltered=bool(scope.filters),
            outcome=reply.outcome,
            sureness=reply.confidence,
            seconds=round(time.monotonic() - started, 3),
        )
        if is_cut_off:
            reason = f"The reply was cut off after {reply.usage.generated} tokens, by max_tokens or the context."
            may_be_shown = not (scope.holds_text or reply.problem)
            raise Stop("exhausted", reason, reply.text if may_be_shown else "")

    async def _filtered_summary(self, summary: str) -> str:
        """A refused one is left out."""
        if not summary:
            return ""
        try:
            return await filtered(summary, self._scope.filters)
        except Refused:
            return ""

    async def _finish(self, answer: str, request: Request) -> Events:
        try:
            answer = await self._checked(answer, request)
        except (Refused, ToolError) as error:
            if self._streamed:
                yield Notice(WITHDRAWN)
            yield self._refuse(str(error))
            return
        has_more_to_show = answer.startswith(self._streamed) and answer != self._streamed
        if has_more_to_show and not self._scope.parent:
            yield Text(answer.removeprefix(self._streamed))
        raise Stop("answered", "The model answered.", answer)

    async def _checked(self, answer: str, request: Request) -> str:
        last = request.messages[-1]
        output_type = self._run.output_type
        is_models_text = last.role == "assistant" and answer in last.text
        answer = await checked_answer(request, answer, self._scope.filters, is_models_text and not output_type)
        if not output_type:
            return answer
        # The schema applies only once the model has stopped calling: sooner, it would mask its calls.
        if not self._wants_typed_reply:
            self._wants_typed_reply = True
            self._retries.refusals -= 1  # the model has not been shown the schema yet
        self._run.output = output_type.parse(answer)
        return answer

    def _refuse(self, problem: str) -> Said:
        names_a_figure = problem.startswith(guard.UNSOURCED.partition("{}")[0])
        quotes_unfiltered_text = names_a_figure and bool(self._scope.filters)
        if not self._retries.take():
            shown = "A figure had no source." if quotes_unfiltered_text else problem
            raise Stop("failed", self._retries.failure(shown))
        return Said(Message("note", problem), unfiltered=quotes_unfiltered_text)
