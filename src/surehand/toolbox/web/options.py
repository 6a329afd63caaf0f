"""Options and parameters that the tools share."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import Field

from ...support.errors import UsageError, suggest

T = TypeVar("T")
Factory = Callable[..., Any]
Text = Annotated[str, Field(min_length=1)]


def also(**spellings: str) -> Callable[[Factory], Factory]:
    """Let a factory take other frameworks' names for its options."""

    def extend(factory: Factory) -> Factory:
        @functools.wraps(factory)
        def make(**options: Any) -> Any:
            names: dict[str, str] = {}
            for name in options:
                own = spellings.get(name, name)
                if names.setdefault(own, name) != name:
                    raise UsageError(f"{names[own]} and {name} are one option. Give only {own}.")
            return factory(**{own: options[name] for own, name in names.items()})

        added = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in spellings]
        vars(make)["__signature__"] = inspect.Signature([*inspect.signature(factory).parameters.values(), *added])
        return make

    return extend


def used_by(provider_of: Callable[[Mapping[str, Any]], str], **users: Sequence[str]) -> Callable[[Factory], Factory]:
    """Refuse an option that the chosen provider would not use, or that is another provider's key."""

    def extend(factory: Factory) -> Factory:
        @functools.wraps(factory)
        def make(**options: Any) -> Any:
            provider = provider_of(options)
            for name, providers in users.items():
                if options.get(name) and provider not in providers:
                    raise UsageError(_unused(name, provider, providers, users["api_key"]))
            return factory(**{name: value for name, value in options.items() if value or name not in users})

        return make

    return extend


def _unused(name: str, provider: str, providers: Sequence[str], keyed: Sequence[str]) -> str:
    if not providers:
        return f"{name} is for a retired service. Leave it out, or use api_key with a provider of: {', '.join(keyed)}."
    fix = " or ".join(f"provider={other!r}" for other in providers)
    return f"The provider {provider!r} does not use {name}. Leave it out, or pass {fix}."


def choose(providers: Mapping[str, T], name: str) -> T:
    if name not in providers:
        raise UsageError(f"There is no provider {name!r}. {suggest(name, providers)}")
    return providers[name]


def check_count(results: int) -> None:
    if not isinstance(results, int) or not 1 <= results <= 50:
        raise UsageError(f"results must be a whole number from 1 to 50, not {results!r}.")
