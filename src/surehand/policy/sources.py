"""The parts of a conversation that a value may come from."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..core.messages import SUMMARY, Message, current_turn
from ..core.values import as_text


def source_texts(messages: Sequence[Message], value: Any = None) -> Iterator[str]:
    """What the model wrote in this turn is no source, nor is a refusal or an error that echoes `value`."""
    turn_start = len(messages) - len(current_turn(messages))
    for index, message in enumerate(messages):
        match message.role:
            case "system" | "user":
                yield message.text
            case "assistant" if index < turn_start and _was_accepted(messages[index + 1]):
                yield message.text
            case "note" if message.text.startswith(SUMMARY) or _is_briefing(messages, index):
                yield message.text
            case "tool":
                yield from _of_result(message, value)


def _is_briefing(messages: Sequence[Message], index: int) -> bool:
    """A refusal follows a reply, and never a question."""
    return index > 0 and messages[index - 1].role == "user"


def _was_accepted(following: Message) -> bool:
    return following.role != "note"


def _of_result(message: Message, value: Any) -> Iterator[str]:
    [call] = message.calls
    arguments = as_text(call.arguments)
    is_echo = call.error is not None and value is not None and str(value) in arguments
    if not is_echo:
        yield arguments
        yield message.text
