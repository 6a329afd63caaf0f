"""Render a conversation through a model's own chat template, so that each prompt extends the last."""

import copy
import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..core.messages import Message
from ..core.tools import Tool
from ..support.errors import ModelError
from .chat import alternating, map_text, plain_turns, spec_text, with_preface, without_varying
from .compact import signature
from .derive import Underivable, derive, shows_tools
from .jinja import ChatTemplate, Turn
from .profiles import PROMPTED, Profile, corrected, listed_profile
from .thinking import find_marks

# Printable, so that a template's repr() keeps them, and in pairs that no text holds.
SPLIT = "\U0001d0c5\U0001d0f5"  # the tokenizer must not join what this separates
_LEAD = "\U0001d0c6\U0001d0f5"
_QUESTION = {"role": "user", "content": "a"}
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def _find_profile(source: str, template: ChatTemplate, specials: list[str]) -> Profile:
    """Where the template shows no tools or no calls, we write them ourselves."""
    if listed := listed_profile(source, specials):
        return replace(listed, lists_tools=listed.lists_tools and shows_tools(template))
    try:
        return corrected(derive(template, [special for special in specials if special in source]))
    except Underivable:
        return PROMPTED


class Renderer:
    def __init__(
        self, template: str, specials: Iterable[str], bos: str = "", eos: str = "", thinks: bool = False
    ) -> None:
        specials = list(specials)
        self.marks = find_marks(template) if thinks else None
        """Those of a thought, if the model is to think. The prompt then ends in the opening."""
        if thinks and not self.marks:
            raise ModelError("This model's chat template has no place for thoughts. Leave `thinking` at 0.")
        self._template = ChatTemplate(template, bos, eos, thinks)
        self._family = _find_profile(template, ChatTemplate(template, bos, eos) if thinks else self._template, specials)
        self.profile: Profile = self._family
        tags = {*specials, "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "</think>"}
        self._tags = re.compile(
            "|".join(f"{re.escape(t[0])}(?={re.escape(t[1:])})" for t in tags if t[1:] and t.strip())
        )
        if _LEAD not in self._template.render([{"role": "user", "content": _LEAD}]):
            raise ModelError("The model's chat template shows no plain text, as if it took only pictures. Use another.")
        self._eos = eos
        self._takes_system = _LEAD in self._template.attempt([{"role": "system", "content": _LEAD}, _QUESTION])
        self._ending, self._lead = self._measure_lead()

    def with_format(self, compact: bool) -> "Renderer":
        other = copy.copy(self)
        other.profile = self._family.compacted() if compact else self._family
        return other

    def with_own_calls(self) -> "Renderer":
        """The family's format if we can write its calls as text, and otherwise the prompted one."""
        other = copy.copy(self)
        other.profile = PROMPTED if self._family.is_derived else self._family
        return other

    @property
    def describe(self) -> Callable[[Tool], str]:
        return signature if self.profile.compact else spec_text

    def _measure_lead(self) -> tuple[str, str]:
        """What we add to the template's start of a reply, and what of both it drops from past replies (Qwen3 does)."""
        prompt = self._template.render([_QUESTION])
        ending = self._ending_after(prompt)
        past = self._template.render([_QUESTION, {"role": "assistant", "content": _LEAD}, _QUESTION])
        past = past.partition(_LEAD)[0]
        return ending, (prompt + ending).removeprefix(past) if prompt.startswith(past) else ""

    def _ending_after(self, prompt: str) -> str:
        """It opens the thought of a model that is to think, and closes that of one which is not."""
        if self.marks:
            return "" if prompt.rstrip().endswith(self.marks.opening) else self.marks.opening
        if prompt.endswith("<think>\n"):
            return "\n</think>\n\n"
        return "</think>" if prompt.endswith("<think>") else ""

    @property
    def lead(self) -> str:
        """The end of a prompt that a later prompt may lack."""
        return self._lead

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
        specs = [map_text(tool.spec, self.defuse) for tool in tools] if self.profile.lists_tools else None
        if self.profile.is_derived:
            text = self._template.attempt(turns, specs) or self._template.render(alternating(turns), specs)
            return text + self._ending
        text = self._with_leads(turns, specs) + self._ending
        if specs and self.profile.volatile and (line := re.search(self.profile.volatile, text)):
            text = text.replace(line[0], "", 1).replace(self._eos, line[0] + self._eos, 1)
        return text

    def _with_leads(self, turns: list[Turn], specs: list[Any] | None) -> str:
        """Each past reply begins as it did when it was written, so that this prompt extends the last."""
        if self.marks:  # its thought is not kept
            return self._template.render(turns, specs)
        for turn in turns:
            if turn["role"] == "assistant":
                turn["content"] = _LEAD + turn["content"]
        return self._template.render(turns, specs).replace(self._lead + _LEAD, _LEAD).replace(_LEAD, self._lead)

    def opening(
        self, messages: Sequence[Message], tools: Sequence[Tool], today: datetime.date | None, varying: str = ""
    ) -> str:
        """All before the first question, under the fixed instructions alone."""
        system = [message for message in without_varying(messages, varying)[:1] if message.role == "system"]
        return self.render([*system, Message("user", "\0")], tools, today).rpartition("\0")[0]

    def prefix(self, messages: Sequence[Message], tools: Sequence[Tool], varying: str = "") -> str:
        """The start of the prompt, which depends only on the fixed instructions and the tools."""
        text = self.opening(messages, tools, None, varying)
        lines = list(re.finditer(self.profile.volatile, text)) if tools and self.profile.volatile else []
        return text[: lines[-1].start()] if lines else text
