"""How often the model may try again."""

from collections import Counter
from collections.abc import Sequence

from ..core.messages import Message, current_turn
from ..core.tools import Tool


def allowed_tools(messages: Sequence[Message], tools: Sequence[Tool], retries: int) -> frozenset[str]:
    """All tools but those that failed in more than `retries` steps in a row, in this turn."""
    failures: Counter[str] = Counter()
    counted: set[str] = set()
    for message in current_turn(messages):
        if message.role == "assistant":
            counted = set()
        elif message.role == "tool":
            [call] = message.calls
            if call.error is None:
                failures[call.name] = 0
            elif call.name not in counted:
                failures[call.name] += 1
            counted.add(call.name)
    return frozenset(tool.name for tool in tools if failures[tool.name] <= retries)
