"""A strategy is a pure function from the conversation to the next action."""

from ..core.errors import UsageError, suggest
from .actions import Strategy
from .functions import functions

_STRATEGIES: dict[str, Strategy] = {"functions": functions}


def find_strategy(name: str) -> Strategy:
    if name not in _STRATEGIES:
        raise UsageError(f"There is no strategy named {name!r}. {suggest(name, _STRATEGIES)}")
    return _STRATEGIES[name]
