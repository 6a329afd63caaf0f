"""The built-in strategies by name."""

import functools
from collections.abc import Mapping
from pkgutil import resolve_name

from ..support.errors import UsageError, suggest
from .actions import Strategy

NAMES = {
    "functions": "functions:functions",
    "react": "react:react",
    "structured-react": "react:structured_react",
    "conversational": "react:conversational",
    "self-ask": "self_ask:self_ask",
    "docstore": "docstore:docstore",
    "plan-execute": "plan:plan_execute",
    "code": "code:code",
}


def find_strategy(strategy: str | Strategy, prompt: str | Mapping[str, str] | None = None) -> Strategy:
    if prompt is not None and (callable(strategy) or strategy == "functions"):
        raise UsageError("prompt= replaces a built-in strategy's prompt, and this one has none. Use instructions=.")
    if callable(strategy):
        return strategy
    if not isinstance(strategy, str) or strategy not in NAMES:
        raise UsageError(f"There is no strategy named {strategy!r}. {suggest(str(strategy), NAMES)}")
    found = resolve_name(f"{__package__}.{NAMES[strategy]}")
    if prompt is None:
        return found
    prompts = dict(prompt) if isinstance(prompt, Mapping) else {"en": prompt, "zh": prompt}
    if prompts.keys() - {"en", "zh"} or not all(isinstance(text, str) for text in prompts.values()):
        raise UsageError('prompt= takes a text, or one for each language: {"en": ..., "zh": ...}.')
    return functools.partial(found, prompts=prompts)


def strategy_name(strategy: Strategy) -> str:
    """A built-in strategy's name, whatever its prompt, or else "custom"."""
    function = getattr(strategy, "func", strategy)
    place = f"{getattr(function, '__module__', '')}:{getattr(function, '__name__', '')}"
    return next((name for name, target in NAMES.items() if place == f"{__package__}.{target}"), "custom")
