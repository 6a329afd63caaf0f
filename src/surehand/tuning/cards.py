"""What rows need to know about a tool: from its schema and marks, or else from the teacher.

The teacher's answers are guesses. They shape the rows, and never decide whether a tool may run.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

from ..core.tools import Tool
from ..support.schema import alternatives
from .teacher import Teacher
from .wording import TASKS

_ROLES = ("identifier", "name", "text", "quantity")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_a-zA-Z]+")
_DESCRIBED = 200  # characters of a description in a question to the teacher


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def label(name: str) -> str:
    return " ".join(words(name)) or name


def summary(tool: Tool) -> str:
    return f"{tool.name}: {' '.join(tool.description[:_DESCRIBED].split())}"


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str | None
    description: str
    choices: tuple[Any, ...]
    role: str | None = None  # one of `_ROLES`, for a string or an integer that has no choices

    @property
    def closed(self) -> bool:
        return bool(self.choices) or self.kind == "boolean"

    @property
    def identifier(self) -> bool:
        return self.role == "identifier"

    @property
    def free(self) -> bool:
        """Whether it takes any text, such as a search query."""
        return self.kind == "string" and self.role == "text"

    @property
    def variable(self) -> bool:
        """Whether any value like the example's would do, with the rest of the request and the result unchanged."""
        if self.kind == "string":
            return not (self.closed or self.free)
        return self.identifier

    def takes(self, value: Any) -> bool:
        if self.kind == "integer":
            return bool(re.fullmatch(r"-?\d+", str(value)))
        return self.kind == "string"


@dataclass(frozen=True)
class Card:
    tool: Tool
    required: tuple[Parameter, ...]
    writes: bool


def required_parameters(tool: Tool) -> list[Parameter]:
    """As the schema gives them, so with no role."""
    found = []
    for name, node in tool.parameters.get("properties", {}).items():
        if name not in tool.parameters.get("required", ()):
            continue
        options = [option for option in alternatives(node, tool.parameters) if option.get("type") != "null"] or [{}]
        listed = [value for option in options for value in option.get("enum", [option.get("const")])]
        choices = tuple(value for value in listed if value is not None)
        description = node.get("description", "") if isinstance(node, dict) else ""
        found.append(Parameter(name, options[0].get("type"), description, choices))
    return found


def _writes(tool: Tool, teacher: Teacher) -> bool:
    if tool.effects:
        return tool.effects != "read"
    if tool.approval:
        return True
    return teacher.choose(TASKS["effects"], summary(tool), ("reads", "changes")) != "reads"


def _with_role(tool: Tool, parameter: Parameter, teacher: Teacher) -> Parameter:
    if parameter.closed or parameter.kind not in ("string", "integer"):
        return parameter
    question = f"{summary(tool)}\nParameter: {parameter.name} ({parameter.kind}) {parameter.description[:_DESCRIBED]}"
    return replace(parameter, role=teacher.choose(TASKS["role"], question.strip(), _ROLES))


def make_cards(tools: list[Tool], teacher: Teacher) -> dict[str, Card]:
    """Questions of one task follow each other, so that a local teacher reads its examples once."""
    writes = {tool.name: _writes(tool, teacher) for tool in tools}
    cards = {}
    for tool in tools:
        required = tuple(_with_role(tool, parameter, teacher) for parameter in required_parameters(tool))
        cards[tool.name] = Card(tool, required, writes[tool.name])
    return cards
