"""Learn a family's call syntax from its chat template, by rendering calls whose every part is a known word."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from typing import Any

from .jinja import ChatTemplate, Turn
from .notation import Json, Notation, Pairs, Wrapping
from .profiles import PROMPTED, Profile

NAME, KEY, OTHER_KEY, TEXT, NUMBER = "zzname", "zzkeya", "zzkeyb", "zztext", 73737
_QUESTION, _RESULT, _ANSWER, _ABOUT, _ID = "zzquestion", "zzresult", "zzanswer", "zzabout", "zzcall00"
_PARAMETERS = {"type": "object", "properties": {KEY: {"type": "string", "description": "A"}}, "required": []}
_TOOLS = [{"type": "function", "function": {"name": NAME, "description": _ABOUT, "parameters": _PARAMETERS}}]
_ASKED: list[Turn] = [{"role": "user", "content": _QUESTION}]
_TAG = r"<[^<>\s]+>|\[/?[A-Z_]+\]"


class Underivable(Exception):
    """The template shows no calls, or shows them in a way that no profile can hold."""


def shows_tools(template: ChatTemplate) -> bool:
    return _ABOUT in template.attempt(_ASKED, _TOOLS)


def _between(text: str, start: object, end: object) -> str:
    """From the last `start` before the first `end`."""
    before, found_end, _ = text.partition(str(end))
    _, found_start, inside = before.rpartition(str(start))
    if not (found_start and found_end):
        raise Underivable
    return inside


def _less(text: str, suffix: str) -> str:
    if not text.endswith(suffix):
        raise Underivable
    return text.removesuffix(suffix)


class _Probe:
    def __init__(self, template: ChatTemplate, specials: Iterable[str]) -> None:
        self._template = template
        self._atom = re.compile("|".join([*map(re.escape, sorted(specials, key=len)[::-1]), _TAG, r"</?|\w+|(?s:.)"]))
        self._opened = template.attempt(_ASKED, _TOOLS).partition(_QUESTION)[2]

    def atoms(self, text: str) -> list[str]:
        """Tags, words and other single characters. A text is never cut within one."""
        return self._atom.findall(text)

    def shared(self, one: str, other: str) -> str:
        pairs = zip(self.atoms(one), self.atoms(other), strict=False)
        return "".join(atom for atom, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    def _reply(self, turns: list[Turn], opens_reply: bool = True) -> str:
        """What follows the prompt that the question alone gives."""
        text = self._template.attempt([*_ASKED, *turns], _TOOLS, opens_reply).partition(_QUESTION)[2]
        return text.removeprefix(self.shared(self._opened, text))

    def calls(self, *calls: dict[str, Any]) -> str:
        """The reply that makes these calls, and what follows it up to the first result's text."""
        made = [
            {"id": f"{_ID}{number}", "type": "function", "function": {"name": NAME, "arguments": arguments}}
            for number, arguments in enumerate(calls)
        ]
        results = [{"role": "tool", "tool_call_id": call["id"], "name": NAME, "content": _RESULT} for call in made]
        return self._reply([{"role": "assistant", "content": "", "tool_calls": made}, *results]).partition(_RESULT)[0]

    def before_answer(self) -> str:
        before, found, _ = self._reply([{"role": "assistant", "content": _ANSWER}], False).partition(_ANSWER)
        return before if found else ""


def derive(template: ChatTemplate, specials: Iterable[str]) -> Profile:
    probe = _Probe(template, specials)
    one = probe.calls({KEY: NUMBER})
    opening, _, rest = one.partition(NAME)
    head, found_number, closing = rest.partition(str(NUMBER))
    if not (shows_tools(template) and found_number and KEY in head) or _ID in opening + head:
        raise Underivable

    two = probe.calls({KEY: NUMBER}, {OTHER_KEY: NUMBER})
    is_parallel = OTHER_KEY in two
    leading_on = two.partition(str(NUMBER))[2].partition(NAME)[0] if is_parallel else ""
    tail = probe.shared(closing, leading_on) if is_parallel else re.split(_TAG, closing)[0]
    ending = closing.removeprefix(tail)
    reopening = leading_on.removeprefix(tail)

    named, _, to_key = head.partition(KEY)[0].rpartition(NAME)
    shape = f"NAME{named}NAME" if NAME in head else "NAME"
    notation = _notation(probe, to_key, tail, ending)
    if isinstance(notation, Json):
        shape += f"{to_key.rpartition('{')[0]}ARGUMENTS{tail.removeprefix('}')}"
    else:
        shape += "ARGUMENTS"

    fork = _fork(probe, reopening, ending)
    return replace(
        PROMPTED,
        name="derived",
        is_derived=True,
        lists_tools=True,
        opening=_without_thought(opening),
        reopening=reopening.removeprefix(fork[0]) if fork else reopening,
        closing="",
        shape=shape,
        notation=notation,
        parallel=is_parallel,
        fork=fork,
        before_answer=_without_thought(probe.before_answer()).strip("\n"),
    )


def _without_thought(text: str) -> str:
    """A template may close an empty thought, which the prompt or the writer has done already."""
    return text.rpartition("</think>")[2]


def _fork(probe: _Probe, reopening: str, ending: str) -> tuple[str, str] | None:
    marks = [next(iter(probe.atoms(text)), "") for text in (reopening, ending)]
    is_punctuation = all(re.fullmatch(r"[^\w\s<]", mark) for mark in marks)
    return (marks[0], marks[1]) if is_punctuation else None


def _notation(probe: _Probe, to_key: str, tail: str, ending: str) -> Notation:
    nested = probe.calls({KEY: {OTHER_KEY: TEXT}})
    if re.search(rf'\{{"{KEY}": ?\{{"{OTHER_KEY}": ?"{TEXT}"\}}\}}', nested):
        return Json()
    if braces := re.search(rf"\{{{KEY}:\{{{OTHER_KEY}:(.+?){TEXT}\1\}}\}}", nested):
        return Json(quote=braces[1])
    return _pairs(probe, to_key, tail, ending)


def _pairs(probe: _Probe, to_key: str, tail: str, ending: str) -> Pairs:
    numbers = probe.calls({KEY: NUMBER, OTHER_KEY: NUMBER})
    to_next = _between(numbers, NUMBER, OTHER_KEY)
    data = Wrapping(_between(numbers, KEY, NUMBER), probe.shared(to_next, tail))
    following = to_next.removeprefix(data.after)

    texts = probe.calls({KEY: TEXT, OTHER_KEY: NUMBER})
    text = Wrapping(_between(texts, KEY, TEXT), _less(_between(texts, TEXT, OTHER_KEY), following))
    if not (text.before and text.after and data.before and following):
        raise Underivable

    def spelled(value: bool | None) -> str:
        written = _between(probe.calls({KEY: value, OTHER_KEY: NUMBER}), KEY + data.before, OTHER_KEY)
        return _less(written, to_next)

    named_last = _less(probe.calls({}), ending).rpartition(NAME)
    constants = (spelled(True), spelled(False), spelled(None))
    return Pairs(named_last[2], to_key, following, tail.removeprefix(data.after), text, data, constants)
