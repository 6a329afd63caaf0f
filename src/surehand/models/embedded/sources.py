"""Guess how a text goes on, from what it can copy out of the conversation."""

import re
from collections.abc import Sequence

from ...core.messages import Message
from ...core.values import as_text

_WORD = r"[A-Za-z0-9]+(?:[-_.@:/][A-Za-z0-9]+)*"
_LAST_WORD = re.compile(rf"{_WORD}[-_.@:/]?$")
_REST_OF_WORD = re.compile(r"[A-Za-z0-9]*(?:[-_.@:/][A-Za-z0-9]+)*")
_REST_OF_NAME = re.compile(r"(?: [A-Z]\w*)+")
_MAX_PHRASE = 40  # characters
_REST_OF_PHRASE = re.compile(rf"[^\n.?!\"'”]{{1,{_MAX_PHRASE}}}")
_MIN_PHRASE = 14  # characters that must match before a phrase is taken to be a copy
_MIN_WIDE_PHRASE = 4  # the same outside ASCII, where a character says more
_RECENT = 12  # messages


def _leading(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return match[0] if match else ""


class Sources:
    """The text that a reply may copy from. Later text wins."""

    def __init__(self, messages: Sequence[Message]) -> None:
        parts = []
        for message in messages[-_RECENT:]:
            parts.append(as_text([call.arguments for call in message.calls]))
            parts.append(message.text)
        self._text = "\n".join(parts)

    def _after(self, written: str) -> str | None:
        """What follows the last place where `written` starts a word."""
        at = len(self._text)
        while (at := self._text.rfind(written, 0, at + len(written) - 1)) >= 0:
            before = self._text[at - 1 : at]
            is_inside_word = before.isascii() and before.isalnum()
            if not is_inside_word:
                return self._text[at + len(written) :][:200]
        return None

    def value(self, written: str) -> tuple[str, bool]:
        """How an argument's value goes on, and whether it then ends."""
        after = self._after(written) if written else None
        if after is None:
            return "", False
        ends_in_ascii = written[-1].isascii()
        rest = _leading(_REST_OF_WORD, after) if ends_in_ascii else ""

        more_names = _leading(_REST_OF_NAME, after[len(rest) :])
        if more_names and written[0].isupper():
            return rest + more_names, True
        if " " not in written:
            return rest, ends_in_ascii or not after[:1].isalnum()
        phrase = _leading(_REST_OF_PHRASE, after)
        if phrase and len(written) >= _MIN_PHRASE:
            return phrase, len(phrase) < _MAX_PHRASE
        return rest, False

    def prose(self, written: str) -> str:
        """How an answer goes on: with the rest of a copied phrase, or else of an identifier."""
        width = _MIN_PHRASE if written[-1:].isascii() else _MIN_WIDE_PHRASE
        if len(written) >= width and (at := self._text.rfind(written[-width:])) >= 0:
            following = self._text[at + width :][:60]
            return re.split(r"[\n\"{}]", following)[0]
        word = _LAST_WORD.search(written[-40:])
        if not word:
            return ""
        is_identifier = len(word[0]) > 1 and not word[0].isalpha()
        if not is_identifier:
            return ""
        return _leading(_REST_OF_WORD, self._after(word[0]) or "")
