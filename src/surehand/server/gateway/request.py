"""OpenAI's chat request, turned into the one that an agent would make."""

import datetime
import functools
import json
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from ...core.messages import Message
from ...core.model import Request, reply_budget
from ...core.openai import from_openai
from ...core.tools import Tool
from ...policy.limits import allowed_tools
from ...support.errors import UsageError
from ...support.excerpt import excerpt, result_budget

RETRIES = 2
MAX_TOOLS = 1024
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
def tool_from_json(schema: str) -> Tool:
    """Checking a schema is slow, and the guard's caches go by the tool's identity."""
    try:
        return Tool.from_schema(json.loads(schema))
    except (TypeError, AttributeError, RecursionError) as error:
        raise UsageError("A tool's `parameters` must be a JSON schema of an object.") from error


def output_schema(wanted: dict[str, Any] | None) -> dict[str, Any] | None:
    match wanted:
        case None | {"type": "text"}:
            return None
        case {"type": "json_object"}:
            return {"type": "object"}
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            tool_from_json(json.dumps({"name": "response_format", "parameters": schema}))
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


def _messages(chat: Chat, context: int) -> tuple[Message, ...]:
    messages = []
    question = ""
    for message in from_openai(chat.messages):
        if message.role == "user":
            question = message.text[:_QUERY]
        elif message.role == "tool":
            message = replace(message, text=excerpt(message.text, result_budget(context), question))
        messages.append(message)
    if all(message.role == "system" for message in messages):
        messages[-1] = Message("user", messages[-1].text)
    return tuple(messages)


def make_request(chat: Chat, context: int) -> Request:
    messages = _messages(chat, context)
    tools = tuple(tool_from_json(json.dumps(schema)) for schema in chat.tools or ())
    return Request(
        messages,
        tools,
        _allowed(chat, messages, tools),
        max_tokens=chat.max_completion_tokens or chat.max_tokens or reply_budget(context),
        must_call=chat.tool_choice not in (None, "auto", "none"),
        stop=chat.stops[:4],
        sampling=chat.model_dump(include={"temperature", "top_p", "seed"}, exclude_none=True),
        today=datetime.date.today(),
        checked=True,
    )
