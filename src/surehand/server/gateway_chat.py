"""One chat completion from a model: the request that an agent would make, and a reply whose calls are valid."""

import datetime
import functools
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from ..agent import Agent
from ..agent.opening import filtered
from ..agent.output import ASK_FOR_JSON, unfenced
from ..agent.replies import Listener
from ..agent.toolset import Toolset
from ..core.context import Context
from ..core.events import Text, Usage
from ..core.messages import Message, current_turn, finished_calls
from ..core.model import Model, Reply, Request, reply_budget
from ..core.openai import from_openai
from ..core.tools import Tool
from ..formats.profiles import PROMPTED
from ..models.remote.model import RemoteModel
from ..policy.figures import Figures
from ..policy.limits import allowed_tools
from ..strategies.actions import Generate
from ..support.errors import ModelError, ToolError, UsageError
from ..support.excerpt import excerpt, result_budget
from .filters import filtered_questions
from .gateway_guard import distinct, refusal
from .gateway_prompted import lift

RETRIES = 2
MAX_TOOLS = 1024
GIVEN_UP = "I could not do that with what I know. Please confirm what you want, with its details."
_QUERY = 4000  # characters of a question that choose the excerpts; it is read again for each bulky result


class Chat(BaseModel):
    """OpenAI's request. Fields that are not listed are ignored."""

    model: str = ""
    messages: list[dict[str, Any]] = Field(min_length=1)
    tools: list[dict[str, Any]] | None = Field(None, max_length=MAX_TOOLS)
    tool_choice: Literal["auto", "none", "required"] | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    response_format: dict[str, Any] | None = None
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None
    stop: str | list[str] | None = Field(None, max_length=1000)
    max_tokens: int | None = Field(None, gt=0)
    max_completion_tokens: int | None = Field(None, gt=0)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, gt=0, le=1)
    seed: int | None = None
    n: Literal[1] | None = None

    @property
    def stops(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.stop] if isinstance(self.stop, str) else self.stop or ()))


@functools.lru_cache(maxsize=MAX_TOOLS)
def _tool(schema: str) -> Tool:
    """Checking a schema is slow, and the policy's caches go by the tool's identity."""
    try:
        return Tool.from_schema(json.loads(schema))
    except (TypeError, AttributeError, RecursionError) as error:
        raise UsageError("A tool's `parameters` must be a JSON schema of an object.") from error


def _output(wanted: dict[str, Any] | None) -> dict[str, Any] | None:
    match wanted:
        case None | {"type": "text"}:
            return None
        case {"type": "json_object"}:
            return {"type": "object"}
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            _tool(json.dumps({"name": "response_format", "parameters": schema}))
            return schema
    raise UsageError("response_format must be of type text, json_object, or json_schema with json_schema.schema.")


def _allowed(chat: Chat, messages: tuple[Message, ...], tools: tuple[Tool, ...]) -> frozenset[str]:
    names = frozenset(tool.name for tool in tools)
    match chat.tool_choice:
        case None | "auto":
            return allowed_tools(messages, tools, RETRIES)
        case "none":
            return frozenset()
        case "required" if names:
            return names
        case {"function": {"name": str(name)}} if name in names:
            return frozenset([name])
    raise UsageError("tool_choice asks for a tool that is not among `tools`.")


def make_request(chat: Chat, context: int) -> Request:
    messages, question = [], ""
    for message in from_openai(chat.messages):
        question = message.text[:_QUERY] if message.role == "user" else question
        bulky = message.role == "tool"
        messages.append(
            replace(message, text=excerpt(message.text, result_budget(context), question)) if bulky else message
        )
    if all(message.role == "system" for message in messages):
        messages[-1] = Message("user", messages[-1].text)
    tools = tuple(_tool(json.dumps(schema)) for schema in chat.tools or ())
    return Request(
        tuple(messages),
        tools,
        _allowed(chat, tuple(messages), tools),
        max_tokens=chat.max_completion_tokens or chat.max_tokens or reply_budget(context),
        must_call=chat.tool_choice not in (None, "auto", "none"),
        stop=chat.stops[:4],
        sampling=chat.model_dump(include={"temperature", "top_p", "seed"}, exclude_none=True),
        today=datetime.date.today(),
        checked=True,
    )


def _problem(request: Request, toolset: Toolset, reply: Reply) -> str | None:
    if request.must_call and not reply.calls:
        return "Call a tool now."
    try:
        for call in reply.calls:
            toolset.bind(call, Context())
            if toolset.tools[call.name] not in request.callable:
                return f"{call.name} cannot be called now."
        if request.output:
            checker = _tool(json.dumps({"name": "answer", "parameters": {"type": "object"} | request.output}))
            checker.bind(json.loads(reply.text), Context())
    except (ToolError, ValueError) as error:
        return f"{error}. Write it again."
    return None


class _Completion:
    """Asks the model until a reply may leave. As in an agent, `response_format` applies once no call comes."""

    def __init__(self, chat: Chat, request: Request, agent: Agent) -> None:
        self._chat = chat
        self._filters = agent.on_answer
        self._toolset = Toolset(request.tools)
        self._output = _output(chat.response_format)
        self._refusals = 0
        self._is_last = False  # the guard has used the retries up, and the model may now only answer or ask
        # A reply that a stop has cut could slip past a filter.
        self._request = replace(request, stop=()) if self._filters else request
        if self._output and not request.callable:
            self._ask_for_output()

    def _tell(self, *messages: Message) -> None:
        self._request = replace(self._request, messages=(*self._request.messages, *messages))

    def _ask_for_output(self) -> None:
        self._tell(Message("note", ASK_FOR_JSON + json.dumps(self._output)))
        self._request = replace(self._request, allowed=frozenset(), output=self._output)

    def _listener(self, model: Model) -> Listener:
        """A stream cannot take text back, so what a check may yet refuse is held."""
        request = self._request
        has_failure = any(call.error is not None for call in finished_calls(current_turn(request.messages)))
        may_parrot = has_failure or self._refusals > 0
        may_find_false_claim = bool(request.tools) and not isinstance(model, RemoteModel)
        may_be_refused = may_parrot or may_find_false_claim or bool(self._output or self._filters or request.must_call)
        held = may_be_refused or not self._chat.stream
        return Listener(Generate(request), held, Figures(request.messages, request.today))

    def _mended(self, reply: Reply) -> Reply:
        calls = distinct([self._toolset.mend(call) for call in reply.calls])
        if self._chat.parallel_tool_calls is False:
            calls = calls[:1]
        return replace(reply, calls=calls, text=unfenced(reply.text) if self._request.output else reply.text)

    async def items(self, model: Model) -> AsyncGenerator[str | Reply, None]:
        usage = Usage()
        while True:
            listener = self._listener(model)
            async with aclosing(listener.listen(model)) as events:
                async for event in events:
                    if isinstance(event, Text):
                        yield event.text
            usage += listener.reply.usage
            if reply := await self._review(self._mended(listener.reply)):
                break
            yield "\n\n" * listener.streamed
        shown = listener.shown.lstrip()
        if reply.text.startswith(shown):
            yield reply.text.removeprefix(shown)
        yield replace(reply, usage=usage)

    async def _review(self, reply: Reply) -> Reply | None:
        """The reply as it may leave, or `None` if the model is to be asked again."""
        request = self._request
        is_typed = bool(self._output)
        if reply.cut and not reply.calls:
            is_fit = not (reply.problem or self._filters or refusal(request, reply, is_typed))
            return reply if is_fit else replace(reply, text="")
        if problem := reply.problem or _problem(request, self._toolset, reply):
            return self._unusable(reply, problem)
        if messages := refusal(request, reply, is_typed):
            return self._refused(messages)
        if reply.calls:
            return replace(reply, text="") if self._filters else reply
        if is_typed and not request.output:
            self._tell(Message("assistant", reply.text))
            self._ask_for_output()
            return None
        try:
            return replace(reply, text=await filtered(reply.text, self._filters))
        except (ValueError, ToolError) as error:
            return self._unusable(reply, str(error))

    def _unusable(self, reply: Reply, problem: str) -> Reply | None:
        if self._is_last:
            return self._give_up()
        self._refusals += 1
        if self._refusals > RETRIES:
            last = "" if self._filters else f" Last problem: {problem}"  # it may quote the model
            raise ModelError(f"The model gave no usable reply in {self._refusals} tries.{last}")
        self._tell(Message("assistant", reply.text or "\n".join(map(str, reply.calls))), Message("note", problem))
        return None

    def _refused(self, messages: list[Message]) -> Reply | None:
        if self._is_last:
            return self._give_up()
        self._refusals += 1
        self._tell(*messages)
        if self._refusals > RETRIES:
            self._is_last = True
            self._request = replace(self._request, allowed=frozenset(), must_call=False)
            if self._output and not self._request.output:
                self._ask_for_output()
        return None

    def _give_up(self) -> Reply:
        if self._output:
            raise UsageError("The model found no answer that the conversation supports. Give it more details.")
        return Reply(GIVEN_UP)


async def complete(chat: Chat, model: Model, agent: Agent) -> AsyncGenerator[str | Reply, None]:
    """Pieces of text, then the reply. Of `agent`, only the filters apply."""
    await model.load()
    prompted = None if chat.tools else lift(chat.messages)
    chat = chat.model_copy(update=prompted)
    request = make_request(chat, model.context)
    request = replace(request, messages=await filtered_questions(agent, request.messages))
    async with aclosing(_Completion(chat, request, agent).items(model)) as items:
        async for item in items:
            if prompted and isinstance(item, Reply):
                yield "\n".join(map(PROMPTED.write, item.calls))
                item = replace(item, calls=())
            yield item
