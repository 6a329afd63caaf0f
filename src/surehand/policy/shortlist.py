"""Show a few tools of a large catalogue, and add others without changing what was already read."""

import functools
from collections.abc import Callable, Sequence
from itertools import accumulate

from ..core.messages import Message, current_turn
from ..core.tools import Tool
from ..support.words import estimate_tokens
from .ranking import Ranking

FIRST, LATER = 12, 3  # with this many tools, no further group is taken: for the first question, and for later ones
RIVAL = 0.5  # of the best score, for another group or tool to be shown too
SEARCH = "find_tools"
MISSES = 2  # failed calls that each bring another group

Describe = Callable[[Tool], str]
Likeness = Callable[[str, Sequence[Tool]], Sequence[float]]  # of a text to each tool; empty if it cannot tell
_ranking = functools.lru_cache(maxsize=8)(Ranking)


@functools.lru_cache(maxsize=2048)
def _cost(tool: Tool, describe: Describe) -> int:
    return estimate_tokens(describe(tool))


def _best(text: str, tools: Sequence[Tool], count: int) -> list[Tool]:
    """The best groups, and the two best tools wherever they stand."""
    ranking, chosen = _ranking(tuple(tools)), list[Tool]()
    groups = ranking.scored(text, ranking.groups)
    for score, group in groups:
        if len(chosen) < count and score >= RIVAL * groups[0][0]:
            chosen += group
    alone = ranking.scored(text, [(tool,) for tool in tools])[:2]
    chosen += [tool for score, (tool,) in alone if score >= RIVAL * alone[0][0]]
    return list(dict.fromkeys(chosen))


def _nearest(text: str, tools: Sequence[Tool], count: int, likeness: Likeness | None) -> list[Tool]:
    """The tools that are nearest in meaning, and the groups of the first third of them."""
    scores = dict(zip(tools, likeness(text, tools) if likeness else (), strict=False))
    nearest = sorted(scores, key=scores.__getitem__, reverse=True)[:count]
    groups = [group for group in _ranking(tuple(tools)).groups if not set(nearest[: count // 3]).isdisjoint(group)]
    return [*(tool for group in groups for tool in group), *nearest]


def _matching(text: str, tools: Sequence[Tool], count: int, likeness: Likeness | None) -> list[Tool]:
    return list(dict.fromkeys([*_best(text, tools, count), *_nearest(text, tools, count, likeness)]))


def search_tool(tools: Sequence[Tool], likeness: Likeness | None = None) -> Tool:
    """The tools that its result names are shown from then on."""

    def find_tools(task: str) -> list[str]:
        """Find another tool, only if none of these can do the task."""
        return [tool.name for tool in _matching(task, tools, LATER, likeness)]

    return Tool.from_function(find_tools, effects="read", is_late=True)


def fits(tools: Sequence[Tool], budget: int, describe: Describe) -> bool:
    return sum(_cost(tool, describe) for tool in tools if not tool.is_late) <= budget


def _after_result(turn: Sequence[Message], tools: Sequence[Tool], shown: Sequence[Tool]) -> list[Tool]:
    """What a search found, the rest of the called tool's group or, while all calls have failed, the next group."""
    ranking = _ranking(tuple(tools))
    calls = [message.calls[0] for message in turn if message.role == "tool"]
    if calls[-1].name == SEARCH:
        return [tool for tool in tools if f'"{tool.name}"' in turn[-1].text]
    if calls[-1].error is None:
        own = (group for group in ranking.groups if any(tool.name == calls[-1].name for tool in group))
        return list(next(own, ()))
    if len(calls) > MISSES or any(call.error is None for call in calls):
        return []
    others = (group for _, group in ranking.scored(turn[0].text, ranking.groups) if not set(group) <= set(shown))
    return list(next(others, ()))


def shortlist(
    messages: Sequence[Message],
    tools: Sequence[Tool],
    budget: int,
    describe: Describe,
    likeness: Likeness | None = None,
) -> tuple[tuple[Message, ...], tuple[Tool, ...], tuple[Tool, ...]]:
    """The messages with notes that announce later tools, the tools for the prompt's head, and those on offer.

    A catalogue within `budget` tokens is shown whole, since it is then read once and cached.
    """
    late = [tool for tool in tools if tool.is_late]
    listed = [tool for tool in tools if not tool.is_late]
    is_whole = fits(tools, budget, describe)
    if is_whole and not late:
        return tuple(messages), tuple(tools), tuple(tools)

    def chosen_for(text: str, count: int) -> list[Tool]:
        if is_whole:
            return listed
        chosen = _matching(text, listed, count, likeness)
        costs = accumulate(_cost(tool, describe) for tool in chosen)
        return [tool for tool, cost in zip(chosen, costs, strict=True) if cost <= budget]

    first = next(i for i, message in enumerate(messages) if message.role != "system")
    result = list(messages[: first + 1])
    head = chosen_for(" ".join(message.text for message in result), FIRST) or listed[:FIRST]
    head = [*head, *(tool for tool in late if tool.name == SEARCH)]
    shown = list(head)
    new: list[Tool] = []
    for message, following in zip(messages[first + 1 :], [*messages[first + 2 :], None], strict=False):
        result.append(message)
        wanted = chosen_for(message.text, LATER) if message.role == "user" else []
        if message.role == "tool":
            wanted = [] if is_whole else _after_result(current_turn(result), listed, shown)
            wanted += [tool for tool in late if tool.name in message.text]
        new += [tool for tool in wanted if tool not in shown + new]
        if new and not (following and following.role == "tool"):
            result.append(Message("note", "\n".join(["You may also call these tools:", *map(describe, new)])))
            shown += new
            new = []
    return tuple(result), tuple(head), tuple(shown)
