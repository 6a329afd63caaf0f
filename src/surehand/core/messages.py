"""A conversation is a tuple of immutable messages."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from .media import File  # it would slow `import surehand`

SUMMARY = "Summary of the earlier conversation:\n"  # how the note begins that stands in for dropped turns


@dataclass(frozen=True)
class Call:
    """A tool call. Once it has run, `result` holds what the tool returned, or `error` what went wrong."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    result: Any = None
    error: str | None = None
    doubt: float = field(default=0.0, compare=False)  # the model's own chance that it changes something unasked

    def __str__(self) -> str:
        pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in self.arguments.items())
        return f"{self.name}({', '.join(pairs)})"


@dataclass(frozen=True)
class Message:
    """A `note` is Surehand's own word to the model, such as why its last reply was refused.

    An `assistant` message may hold calls. A `tool` message holds the one finished call that it reports.
    """

    role: Literal["system", "user", "assistant", "tool", "note"]
    text: str = ""
    calls: tuple[Call, ...] = ()
    files: "tuple[File, ...]" = ()  # attached to a question, or returned by a call
    opaque: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)  # that of the model's `Reply`


def current_turn(messages: Sequence[Message]) -> Sequence[Message]:
    """The latest question and all that follows it."""
    for i in range(len(messages) - 1, -1, -1):
        if messages[i].role == "user":
            return messages[i:]
    return messages


def files_of(messages: Sequence[Message]) -> "tuple[File, ...]":
    return tuple(dict.fromkeys(file for message in messages for file in message.files))


def finished_calls(messages: Sequence[Message]) -> list[Call]:
    return [message.calls[0] for message in messages if message.role == "tool"]


def open_calls(messages: Sequence[Message]) -> list[Call]:
    """The calls of this turn that have no result yet."""
    turn = current_turn(messages)
    done = {call.id for call in finished_calls(turn)}
    return [call for message in turn for call in message.calls if call.id not in done]


def has_failed(call: Call) -> bool:
    """Whether a finished call raised an error or returned one."""
    return call.error is not None or (isinstance(call.result, dict) and bool(call.result.get("error")))


def came_to_nothing(call: Call) -> bool:
    """Whether a finished call failed or returned nothing."""
    result = call.result
    if has_failed(call) or result is None:
        return True
    if isinstance(result, dict):
        return not result or _reports_nothing(result)
    return isinstance(result, str | list | tuple) and not result


def _reports_nothing(result: dict[Any, Any]) -> bool:
    lists = [value for value in result.values() if isinstance(value, list)]
    return len(result) <= 3 and lists == [[]]  # such as {"query": "x", "count": 0, "hits": []}
