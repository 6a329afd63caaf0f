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


def _arguments(given: Any) -> dict[str, Any]:
    arguments: Any = given or {}
    with suppress(ValueError, TypeError):
        arguments = json.loads(arguments)
    if isinstance(arguments, dict):
        return arguments
    return {"arguments": arguments}  # as some model once wrote them


def _finished(call: Call, text: str) -> Call:
    if text.startswith(ERROR):
        return replace(call, error=text.removeprefix(ERROR))
    with suppress(ValueError, RecursionError):
        return replace(call, result=json.loads(text))
    return replace(call, result=text)


def _answers(turn: dict[str, Any], given_id: Any, call: Call) -> bool:
    """Whether a result fits a call: by the id, or by the name if either has no id."""
    wanted_id = turn.get("tool_call_id")
    if given_id == wanted_id:
        return True
    if given_id and wanted_id:
        return False
    return turn.get("name", call.name) == call.name


class _Reader:
    """Reads the turns of one conversation in order. Their ids may repeat or be missing."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Any, Call]] = []  # the latest calls without a result, each with its id as given
        self._taken_ids: set[str] = set()

    def read(self, turn: dict[str, Any] | Message) -> Message:
        if isinstance(turn, Message):
            return turn
        role = turn["role"]
        if role in ("tool", "function"):
            return self._result(turn)
        if role == "assistant":
            return self._reply(turn)
        if role in ("system", "developer"):
            return Message("system", _text(turn.get("content")))
        if role != "user":
            raise ValueError(f"{role!r} is no role")
        if turn.get("name") == "surehand":
            return Message("note", _text(turn.get("content")))
        return Message("user", _text(turn.get("content")))

    def _reply(self, turn: dict[str, Any]) -> Message:
        given = turn.get("tool_calls") or []
        if len(given) > MAX_CALLS:
            raise ValueError(f"it has more than {MAX_CALLS:,} calls")
        if not given and turn.get("function_call"):
            given = [{"function": turn["function_call"]}]
        self._waiting = [(data.get("id"), self._call(data)) for data in given]
        calls = tuple(call for _, call in self._waiting)
        return Message("assistant", _text(turn.get("content")), calls)

    def _call(self, data: dict[str, Any]) -> Call:
        function = data["function"]
        arguments = _arguments(function.get("arguments"))
        if not isinstance(function["name"], str):
            raise ValueError("a call's name must be text")
        call_id = str(data.get("id") or "")
        if not call_id or call_id in self._taken_ids:
            call_id = new_call_id()
        self._taken_ids.add(call_id)
        return Call(function["name"], arguments, call_id)

    def _result(self, turn: dict[str, Any]) -> Message:
        """A result belongs to the first waiting call that fits."""
        text = _text(turn.get("content"))
        for i, (given_id, call) in enumerate(self._waiting):
            if _answers(turn, given_id, call):
                del self._waiting[i]
                return Message("tool", text, (_finished(call, text),))
        raise ValueError("it is a result that answers no earlier call")


def from_openai(turns: Iterable[dict[str, Any] | Message]) -> tuple[Message, ...]:
    reader = _Reader()
    messages = []
    for i, turn in enumerate(turns):
        try:
            messages.append(reader.read(turn))
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UsageError(f"Message {i} is not in OpenAI's chat format: {cause}.") from error
    return tuple(messages)
