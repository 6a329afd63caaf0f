"""Options and parameters that the tools share."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import Field

from ...core.errors import UsageError, suggest

T = TypeVar("T")
Factory = Callable[..., Any]
Text = Annotated[str, Field(min_length=1)]


def also(**spellings: str | None) -> Callable[[Factory], Factory]:
    """Let a factory take other frameworks' names for its options. None marks one that a retired service took."""

    def extend(factory: Factory) -> Factory:
        @functools.wraps(factory)
        def make(**options: Any) -> Any:
            return factory(**{own: value for name, value in options.items() if (own := spellings.get(name, name))})

        added = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in spellings]
        vars(make)["__signature__"] = inspect.Signature([*inspect.signature(factory).parameters.values(), *added])
        return make

    return extend


def choose(providers: Mapping[str, T], name: str) -> T:
    if name not in providers:
        raise UsageError(f"There is no provider {name!r}. {suggest(name, providers)}")
    return providers[name]


def check_count(results: int) -> None:
    if not isinstance(results, int) or not 1 <= results <= 50:
        raise UsageError(f"results must be a whole number from 1 to 50, not {results!r}.")
