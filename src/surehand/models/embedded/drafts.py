"""Guess the tokens that the model will write next.

On a CPU a drafted token costs about 0.4 of a decoded one, so a guess is made only when it is likely right.
"""

import re
from collections import Counter
from collections.abc import Sequence

from llguidance import LLMatcher

from ...core.messages import Message
from ...core.tools import Tool
from ...support.words import terms
from .decoder import Draft
from .sources import Sources
from .vocabulary import SPECIAL_MARK, Vocabulary

_OPEN_VALUE = re.compile(r'(?:[:,] |\[)(?P<quote>")(?P<string>(?:[^"\\]|\\.)+)$|: (?P<number>-?[\d.]+)$')
_MAX_PROSE = 7  # tokens


def likely_tool(question: str, tools: Sequence[Tool]) -> Tool | None:
    """The tool whose words clearly match the question best. Only long words that no other tool has count."""
    words = [terms(f"{tool.name} {tool.description}") for tool in tools]
    owners = Counter(word for own in words for word in own)
    telling = {word for word in terms(question) if len(word) > 3 and owners[word] == 1}
    scores = [len(own & telling) for own in words]
    best = max(scores, default=0)
    if best == 0 or scores.count(best) > 1:
        return None
    return tools[scores.index(best)]


def draft_head(head: list[int], others: Sequence[list[int]]) -> Draft:
    """The start of a call. The model chooses its first token, and each at which another tool's start differs."""
    draft: Draft = []
    for i, token in enumerate(head):
        is_choice = i == 0 or any(other[:i] == head[:i] and other[i] != token for other in others)
        draft.append((token, is_choice))
    return draft


def _forced_text(matcher: LLMatcher) -> str:
    """What the grammar forces next, up to the first special token."""
    return matcher.compute_ff_bytes().partition(SPECIAL_MARK)[0].decode(errors="ignore")


class Drafts:
    """Drafts for one reply."""

    def __init__(self, vocabulary: Vocabulary, messages: Sequence[Message]) -> None:
        self._vocabulary = vocabulary
        self._sources = Sources(messages)

    def prose(self, written: str) -> Draft:
        tokens = self._vocabulary.encode_after(self._sources.prose(written))
        return [(token, True) for token in tokens[:_MAX_PROSE]]

    def json(self, matcher: LLMatcher, written: str, closing: str, keys: Sequence[str]) -> Draft:
        """The first guess that the grammar allows."""
        for guess in self._json_guesses(matcher, written, closing, keys):
            tokens = self._vocabulary.encode_after(guess)
            if matcher.validate_tokens(tokens) == len(tokens):
                return self.follow(matcher.deep_copy(), tokens)
        return []

    def _json_guesses(self, matcher: LLMatcher, written: str, closing: str, keys: Sequence[str]) -> list[str]:
        """Forced text and the next key, or else the rest of a copied value and what may close it."""
        forced = _forced_text(matcher)
        unwritten = [f'{key}":' for key in keys if f'"{key}":' not in written]
        if unwritten and (written + forced).endswith(('{"', ', "')):
            return [forced + unwritten[0], forced]
        if forced:
            return [forced]
        value = _OPEN_VALUE.search(written)
        if not value:
            return [""]
        rest, ends = self._sources.value(value["string"] or value["number"])
        if not ends:
            return [rest]
        closed = rest + (value["quote"] or "")
        with_next_key = [f'{closed}, "{key}' for key in unwritten[:1]]
        return [closed + "}" + closing, *with_next_key, closed + ",", rest]

    def follow(self, matcher: LLMatcher, tokens: list[int]) -> Draft:
        """`tokens` and the forced text behind them, marking where the model has a choice."""
        draft: Draft = []
        while not matcher.is_stopped():
            forced = matcher.compute_ff_tokens()
            if forced:
                step = forced
            elif len(draft) < len(tokens):
                step = [tokens[len(draft)]]
            else:  # the last forced bytes could merge with what follows, so they are a choice
                step = self._vocabulary.encode_after(_forced_text(matcher))[:1]
            if not step or not matcher.consume_tokens(step):
                break
            draft += [(token, not forced) for token in step]
        return draft
