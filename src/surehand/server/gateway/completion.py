"""One chat completion from a model. It takes the agent's steps, until one gives a reply that may leave."""

import json
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace

from ...agent.config import AgentConfig, Filter
from ...agent.filters import Refused
from ...agent.output import ASK_FOR_JSON, unfenced
from ...agent.step import GuardRefused, Retries, Step, bind_allowed, checked_answer
from ...agent.toolset import Toolset
from ...core.context import Context
from ...core.events import Text, Usage
from ...core.messages import Call, Message, current_turn, finished_calls
from ...core.model import Model, Reply, Request
from ...core.openai import ERROR
from ...formats.profiles import PROMPTED
from ...models.remote.model import RemoteModel
from ...policy import guard
from ...policy.figures import Figures
from ...strategies.actions import Generate
from ...support.errors import ModelError, ToolError, UsageError
from ..filters import filtered_questions
from .chat import Chat
from .delivery import Items
from .guard import distinct, guard_errors
from .prompted import lift
from .request import RETRIES, make_request, output_schema, tool_from_json

GIVEN_UP = "I could not do that with what I know. Please confirm what you want, with its details."


class _Retry(Exception):
    """The reply may not leave. `messages` tell the model why."""

    def __init__(self, messages: Sequence[Message], by_guard: bool) -> None:
        self.messages = messages
        self.by_guard = by_guard


def _with_note(reply: Reply, reason: str, by_guard: bool = False) -> _Retry:
    return _Retry([Message("assistant", reply.text), Message("note", reason)], by_guard)


def _with_errors(reply: Reply, failed: Sequence[Call], by_guard: bool = False) -> _Retry:
    """The calls that passed are left out, since none of them has run: the model makes them again."""
    made = Message("assistant", reply.text, tuple(replace(call, error=None) for call in failed))
    return _Retry([made, *(Message("tool", f"{ERROR}{call.error}", (call,)) for call in failed)], by_guard)


class _Completion:
    """As in an agent, `response_format` applies once no call comes."""

    def __init__(self, chat: Chat, request: Request, filters: Sequence[Filter]) -> None:
        self._chat = chat
        self._filters = filters
        self._toolset = Toolset(request.tools)
        self._output = output_schema(chat.response_format)
        self._retries = Retries(RETRIES)
        self._is_last = False  # the guard has used the retries up, and the model may now only answer or ask
        # A reply that a stop has cut could slip past a filter.
        self._request = replace(request, stop=()) if filters else request
        if self._output and not request.callable:
            self._ask_for_output()

    def _tell(self, *messages: Message) -> None:
        self._request = replace(self._request, messages=(*self._request.messages, *messages))

    def _ask_for_output(self) -> None:
        self._tell(Message("note", ASK_FOR_JSON + json.dumps(self._output)))
        self._request = replace(self._request, allowed=frozenset(), output=self._output)

    def _holds_text(self, model: Model) -> bool:
        """A stream cannot take text back, so what a check may yet refuse is held."""
        request = self._request
        has_failure = any(call.error is not None for call in finished_calls(current_turn(request.messages)))
        may_parrot = has_failure or self._retries.refusals > 0
        may_find_false_claim = bool(request.tools) and not isinstance(model, RemoteModel)
        has_own_check = bool(self._output or self._filters or request.must_call)
        return any([may_parrot, may_find_false_claim, has_own_check, not self._chat.stream])

    async def items(self, model: Model) -> Items:
        usage = Usage()
        while True:
            figures = Figures(self._request.messages, self._request.today)
            step = Step(Generate(self._request), self._toolset, figures, self._holds_text(model))
            async with aclosing(step.events(model)) as events:
                async for event in events:
                    if isinstance(event, Text):
                        yield event.text
            usage += step.reply.usage
            try:
                reply = await self._review(step.reply)
            except _Retry as retry:
                reply = self._try_again(retry)
            if reply:
                break
            if step.shown:
                yield "\n\n"
        shown = step.shown.lstrip()
        if reply.text.startswith(shown):
            yield reply.text.removeprefix(shown)
        yield replace(reply, usage=usage)

    async def _review(self, reply: Reply) -> Reply | None:
        """The reply as it may leave, or `None` if the typed answer comes next."""
        if self._request.output:
            reply = replace(reply, text=unfenced(reply.text))
        if reply.cut and not reply.calls:
            return await self._review_cut_off(reply)
        if reply.problem:
            raise _with_note(reply, reply.problem)
        if reply.calls:
            return self._review_calls(reply)
        if self._request.must_call:
            raise _with_note(reply, "Call a tool now.")
        if self._output and not self._request.output and not reply.false_claim:
            self._tell(Message("assistant", reply.text))
            self._ask_for_output()
            return None
        self._check_output(reply)
        return await self._review_answer(reply)

    async def _review_cut_off(self, reply: Reply) -> Reply:
        """There are no tokens left for another try, so a text that may not leave is dropped."""
        if reply.problem or self._filters:
            return replace(reply, text="")
        try:
            return await self._review_answer(reply)
        except _Retry:
            return replace(reply, text="")

    def _review_calls(self, reply: Reply) -> Reply:
        calls = distinct(reply.calls)
        if self._chat.parallel_tool_calls is False:
            calls = calls[:1]
        for call in calls:
            try:
                bind_allowed(self._toolset, self._request, call, Context())
            except ToolError as error:
                raise _with_errors(reply, [replace(call, error=str(error))]) from error
        if held_back := guard_errors(self._request, calls):
            raise _with_errors(reply, held_back, by_guard=True)
        return replace(reply, calls=calls, text="" if self._filters else reply.text)

    def _check_output(self, reply: Reply) -> None:
        if not self._request.output:
            return
        schema = {"name": "answer", "parameters": {"type": "object"} | self._request.output}
        try:
            tool_from_json(json.dumps(schema)).bind(json.loads(reply.text), Context())
        except (ToolError, ValueError) as error:
            raise _with_note(reply, f"{error}. Write it again.") from error

    async def _review_answer(self, reply: Reply) -> Reply:
        if reply.false_claim:
            raise _with_note(reply, guard.FALSE_CLAIM, by_guard=True)
        try:
            text = await checked_answer(self._request, reply.text, self._filters, is_prose=not self._output)
        except Refused as error:
            raise _with_note(reply, str(error), by_guard=isinstance(error, GuardRefused)) from error
        return replace(reply, text=text)

    def _try_again(self, retry: _Retry) -> Reply | None:
        """`None` if the model is to be asked again, or else what the client gets."""
        if self._is_last:
            return self._give_up()
        self._tell(*retry.messages)
        if self._retries.take():
            return None
        if not retry.by_guard:
            problem = retry.messages[-1].text.removeprefix(ERROR)
            raise ModelError(self._retries.failure(None if self._filters else problem))  # it may quote the model
        self._is_last = True
        self._request = replace(self._request, allowed=frozenset(), must_call=False)
        if self._output and not self._request.output:
            self._ask_for_output()
        return None

    def _give_up(self) -> Reply:
        if self._output:
            raise UsageError("The model found no answer that the conversation supports. Give it more details.")
        return Reply(GIVEN_UP)


async def complete(chat: Chat, model: Model, agent: AgentConfig) -> Items:
    """Pieces of text, then the reply. Of `agent`, only the filters apply."""
    await model.load()
    prompted = None if chat.tools else lift(chat.messages)
    chat = chat.model_copy(update=prompted)
    request = make_request(chat, model.context)
    request = replace(request, messages=await filtered_questions(agent, request.messages))
    async with aclosing(_Completion(chat, request, agent.on_answer).items(model)) as items:
        async for item in items:
            if prompted and isinstance(item, Reply):
                yield "\n".join(map(PROMPTED.write, item.calls))
                item = replace(item, calls=())
            yield item
