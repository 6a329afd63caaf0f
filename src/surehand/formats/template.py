"""Render a conversation through a model's own chat template, so that each prompt extends the last."""

import copy
import datetime
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..core.messages import Message
from ..core.tools import Tool
from ..support.errors import ModelError
from .chat import map_text, plain_turns, spec_text, with_preface, without_varying
from .compact import signature
from .profiles import Profile, find_profile

# Printable, so that a template's repr() keeps them, and in pairs that no text holds.
SPLIT = "\U0001d0c5\U0001d0f5"  # the tokenizer must not join what this separates
_LEAD = "\U0001d0c6\U0001d0f5"
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def _raise(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _tojson(value: Any, indent: int | None = None, ensure_ascii: bool = False, **options: Any) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=ensure_ascii, **options)


class Renderer:
    def __init__(self, template: str, specials: Iterable[str], bos: str = "", eos: str = "") -> None:
        self._family = find_profile(template, specials := list(specials))
        self.profile: Profile = self._family
        tags = {*specials, "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "</think>"}
        self._tags = re.compile(
            "|".join(f"{re.escape(t[0])}(?={re.escape(t[1:])})" for t in tags if t[1:] and t.strip())
        )
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = _tojson
        environment.globals |= {
            "raise_exception": _raise,
            "bos_token": bos,
            "eos_token": eos,
            "enable_thinking": False,
        }
        environment.globals["strftime_now"] = lambda pattern: datetime.date.today().strftime(pattern)
        try:  # `generation` tags only mark what training learns from
            self._template = environment.from_string(re.sub(r"(\{%-?\s*)(end)?generation(\s*-?%\})", _as_if, template))
        except jinja2.TemplateError as error:
            raise ModelError(f"The model's chat template is broken ({error}). Use another GGUF file of it.") from error
        self._eos = eos
        self._takes_system = self._shows_system()
        self._ending, self._lead = self._measure_lead()

    def with_format(self, compact: bool) -> "Renderer":
        other = copy.copy(self)
        other.profile = self._family.compacted() if compact else self._family
        return other

    @property
    def describe(self) -> Callable[[Tool], str]:
        return signature if self.profile.compact else spec_text

    def _apply(self, turns: list[dict[str, str]], specs: list[Any] | None = None) -> str:
        try:
            return self._template.render(
                messages=turns, add_generation_prompt=True, **({"tools": specs} if specs else {})
            )
        except (jinja2.TemplateError, TypeError) as error:
            raise ModelError(
                f"The model's chat template refused the conversation ({error}). Try another model."
            ) from error

    def _shows_system(self) -> bool:
        try:
            return _LEAD in self._apply([{"role": "system", "content": _LEAD}, {"role": "user", "content": "a"}])
        except ModelError:
            return False

    def _measure_lead(self) -> tuple[str, str]:
        """What closes a thought that the template opens, and what it drops from past replies (Qwen3 does)."""
        user = {"role": "user", "content": "a"}
        prompt = self._apply([user])
        ending = "\n</think>\n\n" if prompt.endswith("<think>\n") else ""
        past = self._apply([user, {"role": "assistant", "content": _LEAD}, user]).partition(_LEAD)[0]
        return ending, (prompt + ending).removeprefix(past) if prompt.startswith(past) else ""

    def defuse(self, text: str) -> str:
        return self._tags.sub(rf"\g<0>{SPLIT}", text)

    def render(
        self, messages: Sequence[Message], tools: Sequence[Tool], today: datetime.date | None = None, varying: str = ""
    ) -> str:
        """`varying` is the part of the system message that must come after the tools."""
        if varying and tools and not self.profile.compact:
            messages = with_preface(without_varying(messages, varying), varying)
        turns = plain_turns(messages, tools, self.profile, self.defuse, today)
        if turns[0]["role"] == "system" and not self._takes_system and len(turns) > 1:
            system = turns.pop(0)
            turns[0]["content"] = f"{system['content']}\n\n{turns[0]['content']}"
        for turn in turns:
            if turn["role"] == "assistant":
                turn["content"] = _LEAD + turn["content"]
        specs = [map_text(tool.spec, self.defuse) for tool in tools] if self.profile.lists_tools else None
        text = self._apply(turns, specs).replace(self._lead + _LEAD, _LEAD).replace(_LEAD, self._lead) + self._ending
        if specs and self.profile.volatile and (line := re.search(self.profile.volatile, text)):
            text = text.replace(line[0], "", 1).replace(self._eos, line[0] + self._eos, 1)
        return text

    def prefix(self, messages: Sequence[Message], tools: Sequence[Tool], varying: str = "") -> str:
        """The start of the prompt, which depends only on the fixed instructions and the tools."""
        system = [message for message in without_varying(messages, varying)[:1] if message.role == "system"]
        text = self.render([*system, Message("user", "\0")], tools).rpartition("\0")[0]
        lines = list(re.finditer(self.profile.volatile, text)) if tools and self.profile.volatile else []
        return text[: lines[-1].start()] if lines else text


def _as_if(tag: re.Match[str]) -> str:
    return tag[1] + ("endif" if tag[2] else "if true") + tag[3]
