"""Show a few tools of a large catalogue, and add others without changing what was already read."""

import functools
import json
import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from ..core.messages import Message
from ..core.tools import Tool
from ..core.words import estimate_tokens, terms
from .catalogue import card
from .language import content

FIRST, LATER = 6, 3  # tools chosen for the first question, and for each later one
TOGETHER = 14  # tools
RIVAL = 0.7  # of the best set's score, for another to be shown too


@functools.lru_cache(maxsize=2048)
def _cost(tool: Tool) -> int:
    return estimate_tokens(json.dumps(tool.spec, ensure_ascii=False))


@functools.lru_cache(maxsize=2048)
def _words(tool: Tool) -> set[str]:
    return content(" ".join(f"{p.name} {p.description}" for p in card(tool).parameters.values())) | card(tool).words


def _sets(tools: Sequence[Tool]) -> list[list[Tool]]:
    """Neighbours from one module belong together, as a chain's tools mostly do. Of a long row, each stands alone."""
    rows = [list(row) for _, row in groupby(tools, lambda tool: getattr(tool.function, "__module__", tool))]
    return [each for row in rows for each in ([row] if len(row) <= TOGETHER else [[tool] for tool in row])]


def _best(text: str, tools: Sequence[Tool], count: int) -> list[Tool]:
    """By rare words in common, a name's counting double. With a lone tool, a read that finds its identifier."""
    asked = {word for word in content(text) if not word.isdigit()}
    seen_in = Counter(word for tool in tools for word in _words(tool) & asked)

    def score(together: Sequence[Tool]) -> float:
        named = terms(" ".join(tool.name for tool in together))
        matched = asked & set().union(*map(_words, together))
        return sum(math.log(1 + len(tools) / seen_in[word]) * (1 + (word in named)) for word in matched)

    ranked, chosen = sorted(filter(score, _sets(tools)), key=score, reverse=True), list[Tool]()
    for together in ranked:
        if len(chosen) >= count or (len(ranked[0]) > 1 and score(together) < RIVAL * score(ranked[0])):
            break
        chosen += together
    if ranked and len(ranked[0]) > 1:  # the same tools for each such question, so that their prefix is cached
        return chosen
    needed = [p.subject for tool in chosen[:2] for p in card(tool).required if p.identifier and p.subject]
    finders = [
        tool for tool in tools if card(tool).reads and tool not in chosen and any(s <= card(tool).words for s in needed)
    ]
    return chosen + sorted(finders, key=lambda tool: score([tool]), reverse=True)[:2]


def _takers(result: Message, tools: Sequence[Tool]) -> list[Tool]:
    """Reads whose identifier stands in a result under the parameter's own name."""
    return [
        t
        for t in tools
        if card(t).reads and any(p.identifier and p.subject and f'"{p.name}":' in result.text for p in card(t).required)
    ][:LATER]


def shortlist(
    messages: Sequence[Message], tools: Sequence[Tool], budget: int
) -> tuple[tuple[Message, ...], tuple[Tool, ...], tuple[Tool, ...]]:
    """The messages with notes that announce later tools, the tools for the prompt's head, and all shown.

    A catalogue within `budget` tokens is shown whole, since it is then read once and cached.
    """
    if sum(map(_cost, tools)) <= budget:
        return tuple(messages), tuple(tools), tuple(tools)
    first = next(i for i, message in enumerate(messages) if message.role != "system")
    head = _best(" ".join(message.text for message in messages[: first + 1]), tools, FIRST) or tools[:FIRST]
    shown, result, new = list(head), list(messages[: first + 1]), list[Tool]()
    for message, following in zip(messages[first + 1 :], [*messages[first + 2 :], None], strict=False):
        result.append(message)
        wanted = (
            _best(message.text, tools, LATER)
            if message.role == "user"
            else _takers(message, tools)
            if message.role == "tool"
            else []
        )
        new += [tool for tool in wanted if tool not in shown + new]
        if new and not (following and following.role == "tool"):
            listing = "\n".join(json.dumps(tool.spec, ensure_ascii=False) for tool in new)
            result.append(Message("note", f"You may also call these tools:\n{listing}"))
            shown, new = shown + new, []
    return tuple(result), tuple(head), tuple(shown)
