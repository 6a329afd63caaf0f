"""An approval that depends on a call's arguments."""

import inspect
import logging
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..support.errors import UsageError

Condition = Callable[..., object]


def _parameters(condition: Condition) -> list[inspect.Parameter]:
    return list(inspect.signature(condition).parameters.values())


def check_condition(condition: Condition, tool_name: str, known: Collection[str]) -> None:
    """`known` are the tool's parameters."""
    if inspect.iscoroutinefunction(condition):
        raise UsageError(f"Tool {tool_name!r}: approval= takes a plain function, and not an `async` one.")
    for parameter in _parameters(condition):
        is_required = parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
        if is_required and parameter.name not in known:
            raise UsageError(
                f"Tool {tool_name!r}: the function in approval= takes {parameter.name!r}, which the tool does not. "
                f"Name its parameters after the tool's: {', '.join(known) or 'it has none'}."
            )


def holds(condition: Condition, values: Mapping[str, Any]) -> bool:
    """A condition that fails counts as met, so that the call waits for the user."""
    parameters = _parameters(condition)
    named = {parameter.name for parameter in parameters}
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    try:
        return bool(condition(**{name: value for name, value in values.items() if takes_all or name in named}))
    except Exception as error:
        logging.getLogger("surehand.tools").error("The function in approval= raised %s.", type(error).__name__)
        return True
