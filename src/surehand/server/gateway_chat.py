"""One chat completion from a model: the request that an agent would make, and a reply whose calls are valid."""

import functools
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from ..agent.output import ASK_FOR_JSON, unfenced
from ..agent.replies import Listener
from ..agent.toolset import Toolset
from ..core.errors import ModelError, ToolError, UsageError
from ..core.events import Text, Usage
from ..core.excerpt import excerpt, result_budget
from ..core.messages import Message
from ..core.model import Model, Reply, Request, reply_budget
from ..core.openai import from_openai
from ..core.tools import Context, Tool
from ..formats.profiles import PROMPTED
from ..policy.limits import allowed_tools
from ..strategies.actions import Generate
from .gateway_prompted import lift

RETRIES = 2
MAX_TOOLS = 1024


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
        question = message.text if message.role == "user" else question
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


async def complete(chat: Chat, model: Model) -> AsyncGenerator[str | Reply, None]:
    """Pieces of text, then the reply. As in an agent, the schema of `response_format` applies once no call comes."""
    await model.load()
    prompted = None if chat.tools else lift(chat.messages)
    chat = chat.model_copy(update=prompted)
    request, output = make_request(chat, model.context), _output(chat.response_format)
    toolset, usage, refusals = Toolset(request.tools), Usage(), 0
    typed = output and Message("note", ASK_FOR_JSON + json.dumps(output))
    if typed and not request.callable:
        request = replace(request, messages=(*request.messages, typed), output=output)
    while True:
        listener = Listener(Generate(request), held=bool(output or request.must_call or not chat.stream))
        async with aclosing(listener.listen(model)) as events:
            async for event in events:
                if isinstance(event, Text):
                    yield event.text
        calls = tuple(map(toolset.mend, listener.reply.calls))[: 1 if chat.parallel_tool_calls is False else None]
        reply = replace(listener.reply, calls=calls, usage=(usage := usage + listener.reply.usage))
        reply = replace(reply, text=unfenced(reply.text)) if request.output else reply
        said = (*request.messages, Message("assistant", reply.text or "\n".join(map(str, calls))))
        if reply.cut and not calls:
            break
        if problem := reply.problem or _problem(request, toolset, reply):
            if (refusals := refusals + 1) > RETRIES:
                raise ModelError(f"The model gave no usable reply in {refusals} tries. Last problem: {problem}")
            request = replace(request, messages=(*said, Message("note", problem)))
            yield "\n\n" * listener.streamed
        elif typed and not (calls or request.output):
            request = replace(request, messages=(*said, typed), allowed=frozenset(), output=output)
        else:
            break
    if not listener.streamed and reply.text and not reply.problem:
        yield reply.text
    if prompted and reply.calls:
        yield "\n".join(map(PROMPTED.write, reply.calls))
    yield replace(reply, calls=()) if prompted else reply
