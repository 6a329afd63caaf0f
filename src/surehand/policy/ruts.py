"""What a call is worth that is probably in vain. A small model that has made one tends to make it again."""

from collections.abc import Sequence

from ..core.messages import Call, Message, came_to_nothing, current_turn, finished_calls, has_failed
from ..core.tools import Tool
from .guard import REPEATED, is_same

REPEAT = 0.1  # the share of its chance that a call keeps, for each time that it was made
GUESS = 0.05  # and for an identifier with no source


def _may_have_changed_something(call: Call, before: Sequence[Call], tools: Sequence[Tool]) -> bool:
    """A tool that declares nothing is taken for a look-up when it tells nothing new."""
    effects = next((tool.effects for tool in tools if tool.name == call.name), "read")
    if effects == "read" or has_failed(call):
        return False
    if effects:
        return True
    is_known = any(is_same(call, earlier) and call.result == earlier.result for earlier in before)
    return not (is_known or came_to_nothing(call))


def worth_again(messages: Sequence[Message], tools: Sequence[Tool], call: Call) -> float:
    """It is 1 for a new call, and for one retry straight after a failure, which may have been a passing one."""
    done = [earlier for earlier in finished_calls(current_turn(messages)) if earlier.error != REPEATED]
    tries = 0
    for index, earlier in enumerate(done):
        if _may_have_changed_something(earlier, done[:index], tools):
            tries = 0
        tries += is_same(earlier, call)
    is_retry = tries == 1 and is_same(done[-1], call) and has_failed(done[-1])
    return 1.0 if is_retry else REPEAT**tries
