"""Sort a large catalogue into groups of tools that belong together, and rank those by the words of a text."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, groupby, pairwise

from ..core.tools import Tool
from ..support.words import terms

Group = tuple[Tool, ...]
WHOLE = 14  # tools of one module that stay together
GROUP = 7  # tools at most, where a longer row is cut up
_COMMON = 10  # tools with a word, beyond which it links none of them
_AKIN = 0.15  # the likeness that joins two tools; standing side by side gives them as much
_DETAIL = 0.4  # the weight of a word in an option or in a parameter's description
_WORDY = 0.15  # how much a group's many words count against it


def _weights(tool: Tool) -> dict[str, float]:
    parameters = tool.spec["function"]["parameters"]
    described = [(name, node) for name, node in parameters.get("properties", {}).items() if isinstance(node, dict)]
    details = terms(" ".join(f"{name} {node.get('description', '')}" for name, node in described))
    main = terms(" ".join([tool.name, tool.description, *parameters.get("required", ())]))
    return dict.fromkeys(sorted(details), _DETAIL) | dict.fromkeys(sorted(main), 1.0)


class Ranking:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._words = {tool: _weights(tool) for tool in tools}
        seen_in = Counter(word for words in self._words.values() for word in words)
        self._rarity = {word: math.log(1 + len(tools) / count) ** 2 for word, count in seen_in.items()}
        rows = [tuple(row) for _, row in groupby(tools, lambda tool: getattr(tool.function, "__module__", None))]
        self.groups = [row for row in rows if 1 < len(row) <= WHOLE]
        """They do not depend on the question, so the prefix that lists one stays cached."""
        self.groups += self._cut_up([tool for row in rows if not 1 < len(row) <= WHOLE for tool in row])

    def _likeness(self, tools: Sequence[Tool]) -> dict[tuple[int, int], float]:
        """The cosine of two tools' rare words, for the pairs that share any or are neighbours."""
        users = defaultdict[str, list[tuple[int, float]]](list)
        for i, tool in enumerate(tools):
            vector = {word: weight * self._rarity[word] for word, weight in self._words[tool].items()}
            length = math.hypot(*vector.values())
            for word, weight in vector.items():
                users[word].append((i, weight / length))
        likeness = defaultdict(float, dict.fromkeys(pairwise(range(len(tools))), _AKIN))
        for sharing in users.values():
            for (i, a), (j, b) in combinations(sharing if len(sharing) <= _COMMON else (), 2):
                likeness[i, j] += a * b
        return likeness

    def _cut_up(self, tools: Sequence[Tool]) -> list[Group]:
        group_of = [[i] for i in range(len(tools))]
        for (i, j), alike in sorted(self._likeness(tools).items(), key=lambda item: -item[1]):
            if alike >= _AKIN and group_of[i] is not group_of[j] and len(both := group_of[i] + group_of[j]) <= GROUP:
                for member in both:
                    group_of[member] = both
        return [tuple(tools[i] for i in sorted(group)) for i, group in enumerate(group_of) if i == min(group)]

    def scored(self, text: str, groups: Sequence[Group]) -> list[tuple[float, Group]]:
        """The groups that have a word of `text`, the best first."""
        asked = {word for word in terms(text) if len(word) > 1 and not word.isdigit()}

        def score(group: Group) -> float:
            known = {word for tool in group for word in self._words[tool]}
            matches = (self._rarity[w] * max(self._words[tool].get(w, 0) for tool in group) for w in asked & known)
            return math.fsum(matches) / max(1, len(known)) ** _WORDY

        return sorted(((found, group) for group in groups if (found := score(group))), key=lambda pair: -pair[0])
