"""A model's chat template, compiled in a sandbox."""

import datetime
import json
import re
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..support.errors import ModelError

Turn = dict[str, Any]


def _raise(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _tojson(value: Any, indent: int | None = None, ensure_ascii: bool = False, **options: Any) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=ensure_ascii, **options)


def _as_if(tag: re.Match[str]) -> str:
    return tag[1] + ("endif" if tag[2] else "if true") + tag[3]


class ChatTemplate:
    def __init__(self, source: str, bos: str = "", eos: str = "", thinks: bool = False) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = _tojson
        environment.globals |= {
            "raise_exception": _raise,
            "strftime_now": lambda pattern: datetime.date.today().strftime(pattern),
            "bos_token": bos,
            "eos_token": eos,
            "enable_thinking": thinks,
        }
        try:  # `generation` tags only mark what training learns from
            self._template = environment.from_string(re.sub(r"(\{%-?\s*)(end)?generation(\s*-?%\})", _as_if, source))
        except jinja2.TemplateError as error:
            raise ModelError(f"The model's chat template is broken ({error}). Use another GGUF file of it.") from error

    def render(self, turns: list[Turn], specs: list[Any] | None = None, opens_reply: bool = True) -> str:
        try:
            return self._template.render(messages=turns, tools=specs or None, add_generation_prompt=opens_reply)
        except (jinja2.TemplateError, TypeError) as error:
            raise ModelError(
                f"The model's chat template refused the conversation ({error}). Try another model."
            ) from error

    def attempt(self, turns: list[Turn], specs: list[Any] | None = None, opens_reply: bool = True) -> str:
        """Empty if the template refuses."""
        try:
            return self.render(turns, specs, opens_reply)
        except ModelError:
            return ""
