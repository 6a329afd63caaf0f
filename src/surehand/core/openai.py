"""Conversations to and from OpenAI's chat format."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..support.errors import UsageError
from .messages import Call, Message
from .values import clean

ERROR = "Error: "  # how a failed call's text begins
MAX_CALLS = 1024  # in one message


def to_openai(messages: Iterable[Message]) -> list[dict[str, Any]]:
    turns = []
    for message in messages:
        turn: dict[str, Any] = {"role": message.role, "content": message.text}
        if message.role == "note":
            turn |= {"role": "user", "name": "surehand"}
        elif message.role == "tool":
            turn["tool_call_id"] = message.calls[0].id
        elif message.calls:
            turn["tool_calls"] = [call_to_openai(call) for call in message.calls]
        turns.append(turn)
    return turns


def call_to_openai(call: Call) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function}


def new_call_id() -> str:
    return f"call_{os.urandom(6).hex()}"


def _text(content: Any) -> str:
    if isinstance(content, list):
        if other := next((part["type"] for part in content if part["type"] != "text"), None):
            raise ValueError(f"it has a part of type {other!r}, and only text is read")
        content = "\n".join(part["text"] for part in content)
    if not isinstance(content, str | None):
        raise ValueError("its content must be text")
    return clean(content or "")


def _call(data: dict[str, Any], taken: set[str]) -> Call:
    function, given = data["function"], str(data.get("id") or "")
    arguments: Any = function.get("arguments") or {}
    with suppress(ValueError, TypeError):
        arguments = json.loads(arguments)
    arguments = arguments if isinstance(arguments, dict) else {"arguments": arguments}  # as some model once wrote them
    if not isinstance(function["name"], str):
        raise ValueError("a call's name must be text")
    taken.add(own := given if given and given not in taken else new_call_id())
    return Call(function["name"], arguments, own)


def _finished(call: Call, text: str) -> Call:
    if text.startswith(ERROR):
        return replace(call, error=text.removeprefix(ERROR))
    with suppress(ValueError, RecursionError):
        return replace(call, result=json.loads(text))
    return replace(call, result=text)


def _result(turn: dict[str, Any], waiting: list[tuple[Any, Call]]) -> Message:
    """Ids may repeat or be missing, so a result belongs to the first waiting call that fits."""
    wanted, text = turn.get("tool_call_id"), _text(turn.get("content"))
    for i, (given, call) in enumerate(waiting):
        if given == wanted or (not (given and wanted) and turn.get("name", call.name) == call.name):
            del waiting[i]
            return Message("tool", text, (_finished(call, text),))
    raise ValueError("it is a result that answers no earlier call")


def from_openai(turns: Iterable[dict[str, Any] | Message]) -> tuple[Message, ...]:
    messages: list[Message] = []
    waiting: list[tuple[Any, Call]] = []
    taken: set[str] = set()
    for i, turn in enumerate(turns):
        try:
            if isinstance(turn, Message):
                messages.append(turn)
            elif (role := turn["role"]) in ("tool", "function"):
                messages.append(_result(turn, waiting))
            elif role == "assistant":
                old = [{"function": turn["function_call"]}] if turn.get("function_call") else []
                if len(turn.get("tool_calls") or ()) > MAX_CALLS:
                    raise ValueError(f"it has more than {MAX_CALLS:,} calls")
                waiting = [(data.get("id"), _call(data, taken)) for data in turn.get("tool_calls") or old]
                messages.append(Message(role, _text(turn.get("content")), tuple(call for _, call in waiting)))
            elif role in ("system", "developer", "user"):
                ours: Any = "system" if role != "user" else "note" if turn.get("name") == "surehand" else role
                messages.append(Message(ours, _text(turn.get("content"))))
            else:
                raise ValueError(f"{role!r} is no role")
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UsageError(f"Message {i} is not in OpenAI's chat format: {cause}.") from error
    return tuple(messages)
