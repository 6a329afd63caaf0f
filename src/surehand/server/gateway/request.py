"""OpenAI's chat request, turned into the one that an agent would make."""

import datetime
import functools
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...core.messages import Message
from ...core.model import Request, reply_budget
from ...core.openai import from_openai
from ...core.tools import Tool
from ...policy.limits import allowed_tools
from ...support.errors import UsageError
from ...support.excerpt import excerpt, result_budget
from .chat import Chat
from .fields import MAX_TOOLS, Refusal, Verbosity

RETRIES = 2
_QUERY = 4000  # characters of a question that choose the excerpts; it is read again for each bulky result
_LENGTHS = {"low": "Keep your answers short.", "high": "Answer in full detail."}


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
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)} as about}:
            if description := about.get("description"):
                schema = schema | {"description": f"{description} {schema.get('description', '')}".strip()}
            try:
                tool_from_json(json.dumps({"name": "answer", "parameters": schema}))
            except UsageError as error:
                raise Refusal("response_format", str(error)) from error
            return schema
    raise Refusal("response_format", "Its type must be text, json_object, or json_schema with a `schema`.")


def with_verbosity(messages: Sequence[Message], verbosity: Verbosity | None) -> tuple[Message, ...]:
    """A small model has no such setting, so it is told in its instructions."""
    wish = _LENGTHS.get(verbosity or "medium")
    if wish is None:
        return tuple(messages)
    if messages and messages[0].role == "system":
        return (Message("system", f"{messages[0].text}\n\n{wish}"), *messages[1:])
    return (Message("system", wish), *messages)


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
    return with_verbosity(messages, chat.verbosity)


def _tool(index: int, schema: dict[str, Any]) -> Tool:
    """`schema` has the shape of either API."""
    kind = schema.get("type", "function")
    if kind != "function":
        raise Refusal(f"tools.{index}.type", f"Only function tools are served. Describe {str(kind)[:40]!r} as one.")
    if schema.get("allowed_callers") == ["programmatic"]:
        raise Refusal(f"tools.{index}.allowed_callers", "The model calls tools itself, so `direct` must be allowed.")
    return tool_from_json(json.dumps(schema))


def _chosen(choice: Any, names: frozenset[str]) -> str:
    match choice:
        case {"function": {"name": str(name)}} if name in names:
            return name
    raise Refusal("tool_choice", "It may name only functions that are among those sent.")


def _tool_choice(chat: Chat, names: frozenset[str]) -> tuple[frozenset[str], bool]:
    """The tools that the client allows, and whether one must be called."""
    match chat.tool_choice:
        case None | "auto":
            return names, False
        case "none":
            return frozenset(), False
        case "required":
            return names, True
        case {"allowed_tools": {"mode": "auto" | "required" as mode, "tools": list(listed)}}:
            return frozenset(_chosen(entry, names) for entry in listed), mode == "required"
        case {"type": "allowed_tools"}:
            raise Refusal("tool_choice", "allowed_tools needs `tools`, and a `mode` of auto or required.")
    return frozenset([_chosen(chat.tool_choice, names)]), True


def _sampling(chat: Chat) -> dict[str, Any]:
    sampling = chat.sampling
    if chat.top_p == 0:  # it asks for the likeliest token, in a way that not every server takes
        del sampling["top_p"]
        sampling["temperature"] = 0
    return sampling


def make_request(chat: Chat, context: int) -> Request:
    messages = _messages(chat, context)
    tools = tuple(_tool(index, schema) for index, schema in enumerate(chat.tools or ()))
    allowed, must_call = _tool_choice(chat, frozenset(tool.name for tool in tools))
    if must_call and not allowed:
        raise Refusal("tool_choice", "It asks for a call, and allows no tool. Send one in `tools`.")
    if not must_call:
        allowed &= allowed_tools(messages, tools, RETRIES)
    return Request(
        messages,
        tools,
        allowed,
        max_tokens=chat.max_completion_tokens or chat.max_tokens or reply_budget(context),
        must_call=must_call,
        stop=chat.stops[:4],
        sampling=_sampling(chat),
        today=datetime.date.today(),
        checked=True,
    )
