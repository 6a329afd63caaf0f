"""What each setting of an agent may be, so that a wrong one is refused at once, and by name."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..support.errors import UsageError, suggest


class Kind(NamedTuple):
    description: str
    fits: Callable[[Any], bool]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_whole(value: Any) -> bool:
    return _is_number(value) and value % 1 == 0


def _optional(kind: Kind) -> Kind:
    return Kind(kind.description, lambda value: value is None or kind.fits(value))


_TEXT = Kind("text", lambda value: isinstance(value, str))
_SECONDS = Kind("a number above 0", lambda value: _is_number(value) and value > 0)
_COUNT = Kind("a whole number above 0", lambda value: _is_whole(value) and value > 0)
_NATURAL = Kind("a whole number, 0 or more", lambda value: _is_whole(value) and value >= 0)
_NUMBER = Kind("a number", _is_number)
_FUNCTIONS = Kind("a function, or a list of functions", lambda value: all(map(callable, value)))

_SETTINGS = {
    "instructions": Kind("text, or a function of the Context", lambda value: _TEXT.fits(value) or callable(value)),
    "name": _TEXT,
    "description": _TEXT,
    "memory": Kind("'window' or 'summary'", lambda value: value in ("window", "summary")),
    "max_steps": _COUNT,
    "max_seconds": _optional(_SECONDS),
    "max_tokens": _optional(_COUNT),
    "max_retries": _NATURAL,
    "max_result_tokens": _optional(_COUNT),
    "max_history_tokens": _optional(_COUNT),
    "tool_timeout": _optional(_SECONDS),
    "tracing": Kind("True, False or None", lambda value: isinstance(value, bool | None)),
    "on_question": _FUNCTIONS,
    "on_answer": _FUNCTIONS,
    "on_event": _FUNCTIONS,
    "sampling": Kind("a dict, such as {'temperature': 0.7}", lambda value: isinstance(value, Mapping)),
}
_SAMPLING = {
    "temperature": Kind("a number, 0 or more", lambda value: _is_number(value) and value >= 0),
    "top_p": Kind("a number from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1),
    "seed": Kind("a whole number", lambda value: _is_number(value) and isinstance(value, int)),
    "top_k": _NATURAL,
    "frequency_penalty": _NUMBER,
    "presence_penalty": _NUMBER,
    "logit_bias": Kind("a dict from tokens to numbers", lambda value: isinstance(value, Mapping)),
}


def _check(name: str, value: Any, kind: Kind) -> None:
    if not kind.fits(value):
        raise UsageError(f"{name} must be {kind.description}, not {value!r:.100}.")


def check_settings(settings: Mapping[str, Any]) -> None:
    for name, kind in _SETTINGS.items():
        _check(name, settings[name], kind)
    for name, value in settings["sampling"].items():
        if name not in _SAMPLING:
            raise UsageError(f"sampling has no {name!r}. {suggest(str(name), _SAMPLING)}")
        _check(name, value, _SAMPLING[name])
