"""Show a few tools of a large catalogue, and add others without changing what was already read."""

import functools
import json
import re
from collections.abc import Sequence

from ..core.messages import Message, current_turn
from ..core.tools import Tool
from ..core.words import estimate_tokens, terms
from .catalogue import card, subject
from .evidence import came_to_nothing
from .language import content
from .ranking import Ranking

FIRST, LATER = 8, 3  # with this many tools, no further group is taken: for the first question, and for later ones
RIVAL = 0.8  # of the best score, for another group or tool to be shown too
MISSES = 2  # calls in vain that each bring another group
WEAK = 5  # a score that one or two stray words reach

_ranking = functools.lru_cache(maxsize=8)(Ranking)


@functools.lru_cache(maxsize=2048)
def _cost(tool: Tool) -> int:
    return estimate_tokens(json.dumps(tool.spec, ensure_ascii=False))


def _finders(wanted: Sequence[Tool], tools: Sequence[Tool]) -> list[Tool]:
    """Reads that speak of an identifier which the wanted tools take, and that do without it themselves."""
    needed = [p.subject for tool in wanted for p in card(tool).required if p.identifier and p.subject]
    return [
        own.tool
        for own in map(card, tools)
        if own.reads and any(s <= own.words and all(p.subject != s for p in own.required) for s in needed)
    ]


def _generalists(text: str, tools: Sequence[Tool], weak: bool) -> list[Tool]:
    """A web search and a calculator share no word with most questions that they serve."""
    signs = terms("web" * weak) | terms("arithmetic" * (len(re.findall(r"\b\d+\b", text)) > 1))
    return [own.tool for own in map(card, tools) if own.takes_any_text and own.words & signs][:2]


def _best(text: str, tools: Sequence[Tool], count: int) -> list[Tool]:
    ranking, chosen = _ranking(tuple(tools)), list[Tool]()
    groups, alone = ranking.scored(text, ranking.groups), ranking.scored(text, [(tool,) for tool in tools])[:2]
    for score, group in groups:
        if len(chosen) < count and score >= RIVAL * groups[0][0]:
            chosen += group
    known = set[str]().union(*(card(tool).vocabulary for tool in chosen))
    chosen += [t for score, (t,) in alone if score >= RIVAL * alone[0][0] and content(t.name) & content(text) - known]
    finders = _finders([tool for _, (tool,) in alone if tool in chosen], tools)
    chosen += finders[:2] if set(finders).isdisjoint(chosen) else []
    return list(dict.fromkeys(chosen + _generalists(text, tools, not groups or groups[0][0] < WEAK)))


def _takers(result: Message, tools: Sequence[Tool]) -> list[Tool]:
    """The rest of the result's own group, and reads for an identifier that it has no taker for."""
    kin = [group for group in _ranking(tuple(tools)).groups if any(t.name == result.calls[0].name for t in group)]
    taken = [parameter.subject for group in kin for tool in group for parameter in card(tool).required]
    keys = [subject(key) for key in set(re.findall(r'"(\w+)":', result.text)) if subject(key) not in taken]
    reads = [own for own in map(card, tools) if own.reads]
    others = [own.tool for own in reads if any(p.identifier and p.subject and p.subject in keys for p in own.required)]
    return [tool for group in kin for tool in group if not came_to_nothing(result)] + others[:LATER]


def _runner_up(turn: Sequence[Message], tools: Sequence[Tool], shown: Sequence[Tool]) -> list[Tool]:
    """The next group, if all calls so far came to nothing."""
    results = [message for message in turn if message.role == "tool"]
    if len(results) > MISSES or not all(map(came_to_nothing, results)):
        return []
    ranking = _ranking(tuple(tools))
    others = [group for _, group in ranking.scored(turn[0].text, ranking.groups) if not set(group) <= set(shown)]
    return list(others[0]) if others else []


def _near(turn: Sequence[Message], tools: Sequence[Tool], shown: Sequence[Tool]) -> list[Tool]:
    """Once a tool has answered: its group, and only those others that could add something to it."""
    results = [message for message in turn if message.role == "tool" and not came_to_nothing(message)]
    names, groups = {message.calls[0].name for message in results}, _ranking(tuple(tools)).groups
    kept = {tool for group in groups if any(tool.name in names for tool in group) for tool in group}
    left = content(turn[0].text).difference(
        *(card(tool).vocabulary for tool in kept), *(terms(m.text) for m in results)
    )
    kept.update(_generalists(turn[0].text, tools, weak=False), *(_takers(message, tools) for message in results))
    return [tool for tool in shown if not results or tool in kept or content(tool.name) & left]


def shortlist(
    messages: Sequence[Message], tools: Sequence[Tool], budget: int
) -> tuple[tuple[Message, ...], tuple[Tool, ...], tuple[Tool, ...]]:
    """The messages with notes that announce later tools, the tools for the prompt's head, and those on offer.

    A catalogue within `budget` tokens is shown whole, since it is then read once and cached.
    """
    if sum(map(_cost, tools)) <= budget:
        return tuple(messages), tuple(tools), tuple(tools)
    first = next(i for i, message in enumerate(messages) if message.role != "system")
    head = _best(" ".join(message.text for message in messages[: first + 1]), tools, FIRST) or tools[:FIRST]
    shown, result, new = list(head), list(messages[: first + 1]), list[Tool]()
    for message, following in zip(messages[first + 1 :], [*messages[first + 2 :], None], strict=False):
        result.append(message)
        wanted = _best(message.text, tools, LATER) if message.role == "user" else []
        if message.role == "tool":
            wanted = _takers(message, tools) + _runner_up(current_turn(result), tools, shown)
        new += [tool for tool in wanted if tool not in shown + new]
        if new and not (following and following.role == "tool"):
            listing = "\n".join(json.dumps(tool.spec, ensure_ascii=False) for tool in new)
            result.append(Message("note", f"You may also call these tools:\n{listing}"))
            shown, new = shown + new, []
    return tuple(result), tuple(head), tuple(_near(current_turn(messages), tools, shown))
