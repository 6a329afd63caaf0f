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
from typing import TYPE_CHECKING, Any

from ..core.events import Ended, Event, HandedOver, Notice, Said, Status, Text
from ..core.messages import Message, open_calls
from ..core.model import Request, reply_budget
from ..core.run import Run
from ..core.values import clean
from ..policy import guard
from ..policy.figures import Figures
from ..policy.limits import allowed_tools
from ..strategies.actions import Action, Execute, Finish, Generate, Later, Note
from ..strategies.functions import functions
from ..support.errors import ContextOverflow, ModelError, ToolError
from ..support.threads import Worker
from . import memory
from .calls import Caller, Pause
from .opening import filtered
from .replies import Listener
from .teams import handover

if TYPE_CHECKING:
    from ..store import Store
    from .agent import Agent, Filter

WITHDRAWN = "That answer was withdrawn."
PLANNED = 10  # messages that a strategy may write for each step that the model is allowed


class Stop(Exception):
    """Ends the run with a status, a reason and perhaps an answer."""

    def __init__(self, status: Status, reason: str, answer: str = "") -> None:
        self.outcome = (status, reason, answer)


class Loop:
    def __init__(self, root: "Agent", run: Run, parent: "Loop | None" = None) -> None:
        """The limits are those of `root`, whichever agent has taken over."""
        self.root, self.run, self.parent, self.output = root, run, parent, run._output_type
        self.store: Store | None = parent.store if parent else root.store
        self.unattended: bool = (
            parent.unattended if parent else bool(run._setup.get("unattended"))
        )  # nobody can approve
        self.today = datetime.date.today()
        self.refusals = 0  # replies in a row that could not be used
        self.streamed = ""  # what was shown of the last reply
        self.typing = bool(self.output and not root.tools)  # the next reply must be the typed answer
        self._choose_agent()

    def _choose_agent(self) -> None:
        self.agent = self.root._team().get(self.run.agent, self.root)
        lender = self.parent or (self.root if self.agent is not self.root else None)
        self.model: Any = lender.model if lender and self.agent._borrows_model else self.agent.model
        # An agent's words pass its own filters, and those of each agent that they leave through.
        filters = [*self.agent.on_answer, *self.root.on_answer, *(self.parent.filters if self.parent else ())]
        self.filters: list[Filter] = [each for i, each in enumerate(filters) if each not in filters[:i]]
        self.held = bool(self.filters or self.output or self.parent)  # nothing streams before it is checked

    @property
    def said_by_user(self) -> list[str]:
        """A child's question is its parent's words, and not the user's."""
        if self.parent:
            return self.parent.said_by_user
        return [message.text for message in self.run.messages if message.role in ("system", "user")]

    async def events(self) -> AsyncGenerator[Event, None]:
        """Run until the end or a pause. The last event is `Ended`."""
        seconds = self.root.max_seconds
        try:
            await self.model.load()
            started = time.monotonic()
            async with aclosing(self._steps()) as steps:
                while True:  # one time-out for each event: a blocking caller takes each from a new task
                    left = None if seconds is None else seconds - (time.monotonic() - started)
                    try:
                        if left is not None and left <= 0:
                            raise TimeoutError
                        event = await asyncio.wait_for(anext(steps), left)
                    except TimeoutError:
                        if seconds is None:
                            raise
                        raise Stop("exhausted", f"The run reached max_seconds={seconds:g}.") from None
                    yield event
        except Stop as stop:
            outcome = stop.outcome
        except Pause as pause:
            outcome = ("paused", str(pause), "")
        except ModelError as error:
            outcome, self.run.error = ("failed", str(error), ""), error
        yield Ended(*outcome, self.run)

    async def _steps(self) -> AsyncGenerator[Event, None]:
        while True:
            agent, messages = self.agent, self.run.messages
            system = (Message("system", clean(agent.instructions)),) if agent.instructions else ()
            if system and messages[0].role == "system":  # an imported conversation brings its own
                system, messages = (Message("system", f"{system[0].text}\n\n{messages[0].text}"),), messages[1:]
            tools = tuple(agent.tools)
            allowed = allowed_tools(messages, tools, agent.max_retries)
            budget = reply_budget(self.model.context)
            request = Request(system + messages, tools, allowed, max_tokens=budget, today=self.today, checked=True)
            async with aclosing(self._step(request)) as step:
                async for event in step:
                    yield event

    async def _step(self, request: Request) -> AsyncGenerator[Event, None]:
        if problem := self.run._tally.problem:
            yield self._refuse(problem)
            return
        if calls := open_calls(request.messages):
            self.refusals = 0
            step = Caller(self, request).step(calls)
        elif passed := handover(self.agent, request.messages):
            yield HandedOver(*passed)
            self._choose_agent()
            await self.model.load()
            return
        else:
            step = self._act((functions if self.typing else self.agent._strategy)(request), request)
        async with aclosing(step):
            async for event in step:
                yield event

    async def _act(self, action: Action, whole: Request) -> AsyncGenerator[Event, None]:
        while isinstance(action, Later):
            action = await Worker().call(action.decide)
        if isinstance(action, Execute | Note) and self.run._tally.planned >= PLANNED * self.root.max_steps:
            raise Stop("exhausted", f"The strategy went on for too long for max_steps={self.root.max_steps}.")
        match action:
            case Execute(calls):
                yield Said(Message("assistant", "", tuple(map(self.agent._toolset.mend, calls))), planned=True)
            case Note(text):
                yield Said(Message("note", clean(text)), planned=True, unfiltered=bool(self.filters))
            case Finish(answer):
                try:
                    answer = await self._checked(answer, whole)
                except (ValueError, ToolError) as error:
                    if self.streamed:
                        yield Notice(WITHDRAWN)
                    yield self._refuse(str(error))
                    return
                if (
                    not self.parent
                    and (rest := answer.removeprefix(self.streamed))
                    and answer.startswith(self.streamed)
                ):
                    yield Text(rest)
                raise Stop("answered", "The model answered.", answer)
            case Generate():
                try:
                    memory.check(whole, self.model.context, self.agent.max_history_tokens)
                    async with aclosing(self._generate(action, whole)) as events:
                        async for event in events:
                            yield event
                except ContextOverflow as overflow:
                    compacted = await memory.compact(self.run, overflow, self.model, self.agent.memory == "summary")
                    yield replace(compacted, summary=await self._filtered_summary(compacted.summary))
            case _:
                raise TypeError(f"A strategy must return Generate, Execute, Note or Finish, not {action!r}.")

    async def _generate(self, action: Generate, whole: Request) -> AsyncGenerator[Event, None]:
        root, request = self.root, action.request
        if self.run._tally.replies >= root.max_steps:
            raise Stop("exhausted", f"The run reached max_steps={root.max_steps} without an answer.")
        if root.max_tokens is not None:
            if (left := root.max_tokens - self.run.usage.generated) <= 0:
                raise Stop("exhausted", f"The run reached max_tokens={root.max_tokens}.")
            request = replace(request, max_tokens=left)
        if self.typing:
            if request.messages[-1].role == "user":
                yield Said(Message("note", self.output.prompt))
                return
            request = replace(request, allowed=frozenset(), output=self.output.schema)
        listener = Listener(replace(action, request=request), self.held, Figures(whole.messages, self.today))
        async with aclosing(listener.listen(self.model)) as events:
            async for event in events:
                yield event
        reply, self.streamed = listener.reply, listener.shown
        calls = () if reply.problem else tuple(map(self.agent._toolset.mend, reply.calls))
        cut = "The reply was cut off. Answer more briefly." if reply.cut and not calls else None
        message = Message("assistant", clean(reply.text), calls)
        if reply.false_claim and self.streamed:
            yield Notice(WITHDRAWN)
        problem = reply.problem or cut or (guard.FALSE_CLAIM if reply.false_claim else None)
        yield Said(message, reply.usage, problem, unfiltered=bool(self.filters), outcome=reply.outcome)
        if cut:
            reason = f"The reply was cut off after {reply.usage.generated} tokens, by max_tokens or the context."
            raise Stop("exhausted", reason, "" if self.held or reply.problem else reply.text)

    async def _filtered_summary(self, summary: str) -> str:
        """A refused one is left out."""
        try:
            return summary and await filtered(summary, self.filters)
        except (ValueError, ToolError):
            return ""

    async def _checked(self, answer: str, whole: Request) -> str:
        last = whole.messages[-1]
        is_models_text = last.role == "assistant" and answer in last.text and not self.output
        if is_models_text and (verdict := guard.check_answer(whole.messages, answer, self.today)).kind == "refuse":
            raise ValueError(verdict.reason)
        answer = await filtered(answer, self.filters)
        if self.output:
            # The schema applies only once the model has stopped calling: sooner, it would mask its calls.
            self.refusals -= not self.typing
            self.typing = True
            self.run.output = self.output.parse(answer)
        return answer

    def _refuse(self, problem: str) -> Said:
        self.refusals += 1
        quotes_it = bool(self.filters) and problem.startswith(guard.UNSOURCED.partition("{}")[0])
        if self.refusals > self.root.max_retries:
            last = "A figure had no source." if quotes_it else problem
            raise Stop("failed", f"The model gave no usable reply in {self.refusals} tries. Last problem: {last}")
        return Said(Message("note", problem), unfiltered=quotes_it)
