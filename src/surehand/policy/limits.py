"""Which tools may be called at all."""

from collections import Counter
from collections.abc import Sequence

from ..core.media import File
from ..core.messages import Message, current_turn, files_of
from ..core.tools import Tool


def allowed_tools(messages: Sequence[Message], tools: Sequence[Tool], retries: int) -> frozenset[str]:
    """All tools but those that failed in more than `retries` steps in a row, or that lack their file."""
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
    files = files_of(messages)
    return frozenset(tool.name for tool in tools if failures[tool.name] <= retries and _has_files(tool, files))


def _has_files(tool: Tool, files: Sequence[File]) -> bool:
    needed = (kind for name, kind in tool.media.items() if name in tool.parameters.get("required", ()))
    return all(any(isinstance(file, kind) for file in files) for kind in needed)
