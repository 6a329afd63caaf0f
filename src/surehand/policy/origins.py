"""Where the values of a call come from, for the user to see."""

from collections.abc import Sequence
from typing import Any

from ..core.messages import Call, Message
from .identifiers import mentions

_LOOKED_AT = 12  # messages


def _origin(messages: Sequence[Message], value: Any) -> str:
    recent = [*messages[:1], *messages[-_LOOKED_AT:]]
    for role, label in (("user", "user"), ("system", "instructions"), ("tool", "")):
        for message in reversed(recent):
            if message.role == role and (str(value) in message.text.split() or mentions(message.text, value)):
                return label or f"result of {message.calls[0].name}"
    return "model"


def origins(messages: Sequence[Message], call: Call) -> dict[str, str]:
    """For each argument: `user`, `instructions`, `result of TOOL`, or `model` if it stands nowhere."""
    return {name: _origin(messages, value) for name, value in call.arguments.items()}
