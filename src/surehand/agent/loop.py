"""The loop: ask the strategy what to do, do it, and log what happened."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.errors import ContextOverflow, ModelError, ToolError
from ..core.events import Compacted, Ended, Event, Notice, Said, Status, Text
from ..core.messages import Message, current_turn
from ..core.model import Reply, Request
from ..core.run import Run
from ..core.values import clean
from ..core.words import estimate_tokens
from ..policy.limits import allowed_tools
from ..strategies.actions import Execute, Finish, Generate
from .calls import Caller, Pause

if TYPE_CHECKING:
    from .agent import Agent


class Stop(Exception):
    """Ends the run with a status, a reason and perhaps an answer."""

    def __init__(self, status: Status, reason: str, answer: str = "") -> None:
        self.outcome = (status, reason, answer)


def _filtered(text: str, filters: Sequence[Callable[[str], str | None]]) -> str:
    for function in filters:
        if isinstance(changed := function(text), str):
            text = changed
    return text


class Loop:
    def __init__(self, agent: "Agent", run: Run, decisions: dict[str, Any]) -> None:
        self.agent, self.run, self.decisions = agent, run, decisions
        self.output = run._options["output"]
        self.tools = tuple(agent.tools)
        self.system = (Message("system", clean(agent.instructions)),) if agent.instructions else ()
        self.held = bool(agent.on_answer or self.output)  # nothing streams before it is checked
        self.refusals = 0  # replies in a row that could not be used
        self.typing = bool(self.output and not self.tools)  # the next reply must be the typed answer

    async def events(self, question: str | None) -> AsyncGenerator[Event, None]:
        """Run until the end or a pause. `question` is None when a run resumes."""
        outcome: tuple[Status, str, str] = ("cancelled", "The run was cancelled.", "")
        try:
            async with aclosing(self._timed(question)) as events:
                async for event in events:
                    yield self._log(event)
        except Stop as stop:
            outcome = stop.outcome
        except Pause as pause:
            outcome = ("paused", str(pause), "")
        except ModelError as error:
            outcome, self.run.error = ("failed", str(error), ""), error
        except Exception as error:  # a fault in a callback, a filter or a custom model: record it, then raise
            outcome = ("failed", f"{type(error).__name__}: {error}", "")
            raise
        finally:
            ended = self._log(Ended(*outcome, self.run))
        yield ended

    def _log(self, event: Event) -> Event:
        if not isinstance(event, Text):
            self.run._append(event)
        for callback in self.agent.on_event:
            callback(event)
        return event

    async def _timed(self, question: str | None) -> AsyncGenerator[Event, None]:
        if question is not None:
            try:
                question = _filtered(clean(question), self.agent.on_question)
            except (ValueError, ToolError) as error:
                raise Stop("failed", f"The question was refused: {error}") from error
            yield Said(Message("user", question))
            if self.typing:
                yield Said(Message("note", self.output.prompt))
        await self.agent.model.load()
        seconds, started = self.agent.max_seconds, time.monotonic()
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

    async def _steps(self) -> AsyncGenerator[Event, None]:
        agent, model = self.agent, self.agent.model
        while True:
            messages = self.system + self.run.messages
            allowed = allowed_tools(messages, self.tools, agent.max_retries)
            request = Request(messages, self.tools, allowed, max_tokens=min(4096, model.context // 4))
            match agent._strategy(request):
                case Generate(request):
                    step = self._generate(request)
                case Execute(calls):
                    budget = agent.max_result_tokens or min(8192, model.context // 8)
                    caller = Caller(agent._toolset, self.run, allowed, agent.tool_timeout, budget, self.decisions)
                    step = caller.step(calls)
                case Finish(answer):
                    step = self._finish(answer)
            async with aclosing(step):
                async for event in step:
                    yield event

    async def _generate(self, request: Request) -> AsyncGenerator[Event, None]:
        agent = self.agent
        if sum(m.role == "assistant" for m in current_turn(request.messages)) >= agent.max_steps:
            raise Stop("exhausted", f"The run reached max_steps={agent.max_steps} without an answer.")
        if agent.max_tokens is not None:
            if (left := agent.max_tokens - self.run.usage.generated) <= 0:
                raise Stop("exhausted", f"The run reached max_tokens={agent.max_tokens}.")
            request = replace(request, max_tokens=left)
        if self.typing:
            request = replace(request, allowed=frozenset(), output=self.output.schema)
        reply, pieces = None, []
        stream: Any = agent.model.generate(request)
        try:
            async with aclosing(stream):
                async for item in stream:
                    if isinstance(item, Reply):
                        reply = item
                    elif isinstance(item, Notice):
                        yield item
                    elif item:
                        pieces.append(item)
                        if not self.held:
                            yield Text(item)
        except ContextOverflow as overflow:
            yield self._compact(overflow)
            return
        reply = reply or Reply("".join(pieces))
        calls = () if reply.problem else tuple(map(agent._toolset.mend, reply.calls))
        problem = reply.problem or (None if calls or reply.text.strip() else "The reply was empty. Answer the user.")
        if reply.text and not (pieces or self.held or problem):
            yield Text(reply.text)
        yield Said(Message("assistant", clean(reply.text), calls), reply.usage)
        if reply.cut and not calls:
            reason = f"The reply was cut off after {reply.usage.generated} tokens, by max_tokens or the context."
            raise Stop("exhausted", reason, "" if self.held or problem else reply.text)
        if problem:
            yield self._refuse(problem)
        elif calls:
            self.refusals = 0

    async def _finish(self, answer: str) -> AsyncGenerator[Event, None]:
        try:
            answer = _filtered(answer, self.agent.on_answer)
            if self.output:
                # The schema applies only once the model has stopped calling: sooner, it would mask its calls.
                self.refusals -= not self.typing
                self.typing = True
                self.run.output = self.output.parse(answer)
        except (ValueError, ToolError) as error:
            yield self._refuse(str(error))
            return
        if self.held:
            yield Text(answer)
        raise Stop("answered", "The model answered.", answer)

    def _refuse(self, problem: str) -> Said:
        self.refusals += 1
        if self.refusals > self.agent.max_retries:
            raise Stop("failed", f"The model gave no usable reply in {self.refusals} tries. Last problem: {problem}")
        return Said(Message("note", problem))

    def _compact(self, overflow: ContextOverflow) -> Compacted:
        """Halve the history, or else the results. Each compaction costs a re-read, so it is a large one."""
        messages = self.run.messages
        turns = sum(message.role == "user" for message in messages)
        if turns > 1 and estimate_tokens(current_turn(messages)[0].text) < self.agent.model.context:
            return Compacted(turns // 2)
        largest = max((estimate_tokens(m.text) for m in current_turn(messages) if m.role == "tool"), default=0)
        earlier = [e.result_tokens for e in self.run.events if isinstance(e, Compacted) and e.result_tokens]
        if (limit := min([largest, *earlier]) // 2) < 64:
            raise overflow
        return Compacted(1, limit)
