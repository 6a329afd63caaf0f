"""Guess what the model will write next, from what it can copy.

On a CPU a drafted token costs about 0.4 of a decoded one, so a guess is made only when it is likely right.
"""

import re
from collections.abc import Sequence

from ...core.messages import Message
from ...core.tools import Tool
from ...core.values import as_text
from ...support.words import terms

_WORD = r"[A-Za-z0-9]+(?:[-_.@:/][A-Za-z0-9]+)*"
_REST = re.compile(r"[A-Za-z0-9]*(?:[-_.@:/][A-Za-z0-9]+)*")
_LAST_WORD = re.compile(rf"{_WORD}[-_.@:/]?$")
_PHRASE = 14  # characters that must match before a phrase is taken to be a copy


class Sources:
    """The text that a reply may copy from. Later text wins."""

    def __init__(self, messages: Sequence[Message]) -> None:
        parts = [f"{as_text([call.arguments for call in m.calls])}\n{m.text}" for m in messages[-12:]]
        self._text = "\n".join(parts)

    def _after(self, written: str) -> str | None:
        at = len(self._text)
        while (at := self._text.rfind(written, 0, at + len(written) - 1)) >= 0:
            before = self._text[at - 1 : at]
            if not (before.isascii() and before.isalnum()):
                return self._text[at + len(written) :][:200]
        return None

    def value(self, written: str) -> tuple[str, bool]:
        """How an argument's value goes on, and whether it then ends."""
        if not written or (after := self._after(written)) is None:
            return "", False
        rest = _REST.match(after)[0] if written[-1].isascii() else ""  # type: ignore[index]
        if re.match(r" [A-Z]", after[len(rest) :]) and written[0].isupper():  # a name of several words
            return rest + re.match(r"(?: [A-Z]\w*)+", after[len(rest) :])[0], True  # type: ignore[index]
        if len(written) >= _PHRASE and " " in written and (phrase := re.match(r"[^\n.?!\"'”]{1,40}", after)):
            return phrase[0], len(phrase[0]) < 40
        return rest, " " not in written and (written[-1].isascii() or not after[:1].isalnum())

    def prose(self, written: str) -> str:
        """How an answer goes on."""
        width = _PHRASE if written[-1:].isascii() else 4
        if len(written) >= width and (at := self._text.rfind(written[-width:])) >= 0:
            return re.split(r"[\n\"{}]", self._text[at + width :][:60])[0]
        word = _LAST_WORD.search(written[-40:])
        if word and len(word[0]) > 1 and not word[0].isalpha() and (after := self._after(word[0])):
            return _REST.match(after)[0]  # type: ignore[index]
        return ""


def likely_tool(question: str, tools: Sequence[Tool]) -> Tool | None:
    """The tool whose words clearly match the question best."""
    asked, words = terms(question), [terms(f"{tool.name} {tool.description}") for tool in tools]
    unique = [sum(len(t) > 3 and sum(t in other for other in words) == 1 for t in own & asked) for own in words]
    best = max(unique, default=0)
    return tools[unique.index(best)] if best and unique.count(best) == 1 else None
