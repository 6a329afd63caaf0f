"""Check that a request means what it was written for. A small teacher drifts as it writes, and reads better."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..core.tools import Tool
from ..core.values import as_text
from ..policy.ranking import Ranking
from ..support.words import terms
from .cards import Parameter, label, summary
from .teacher import Teacher
from .values import leaves
from .wording import TASKS

NOTHING = "none of these"
_LISTED = 8  # tools or choices in one question, which must fit a local teacher's context


class ReadBack:
    def __init__(self, teacher: Teacher, tools: Sequence[Tool]) -> None:
        self._teacher = teacher
        self._tools = tools
        self._ranking = Ranking(tools)

    def asks_for(self, line: str, goal: str) -> bool:
        """Whether the teacher picks `goal`, a tool's name or `NOTHING`, from among the tools nearest to the line."""
        scored = self._ranking.scored(line, [(tool,) for tool in self._tools])
        scores = {tool: score for score, (tool,) in scored}
        nearest = sorted(self._tools, key=lambda tool: (tool.name != goal, -scores.get(tool, 0)))[:_LISTED]
        listed = [tool for tool in self._tools if tool in nearest]  # in an order that gives nothing away
        question = "\n".join([*map(summary, listed), f"Message: {line}"])
        return self._teacher.choose(TASKS["goal"], question, [*(tool.name for tool in listed), NOTHING]) == goal

    def states(self, line: str, parameters: Sequence[Parameter], arguments: Mapping[str, Any]) -> bool:
        return all(self._shows(line, p, arguments[p.name]) for p in parameters if p.name in arguments)

    def _shows(self, line: str, parameter: Parameter, value: Any) -> bool:
        """A choice may be put in other words. A yes or no is not checked."""
        if isinstance(value, bool):
            return True
        wanted = terms(" ".join(as_text(leaf).removesuffix(".0") for _, leaf in leaves(value)))
        needed = len(wanted) / 2 if parameter.free else len(wanted)
        if len(wanted & terms(line)) >= needed:
            return True
        if not parameter.choices:
            return False
        options = sorted({as_text(value), *map(as_text, parameter.choices[:_LISTED])})
        question = f"{label(parameter.name)}: {', '.join(options)}\nMessage: {line}"
        return self._teacher.choose(TASKS["choice"], question, [*options, NOTHING]) == as_text(value)
