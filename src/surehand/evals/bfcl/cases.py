"""Read BFCL's cases, and turn its function descriptions into tools."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...core.messages import Call
from ...core.tools import Tool
from ...support.errors import UsageError
from ...support.schema import Schema, map_children
from .package import root

_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


@dataclass(frozen=True)
class Case:
    set: str  # BFCL's name, such as simple_python
    entry: dict[str, Any]
    truth: list[Any] | None  # None in the relevance sets, which only ask whether there is a call

    @property
    def id(self) -> str:
        return self.entry["id"]


def read_lines(name: str) -> list[Any]:
    path = root() / "data" / name
    try:
        return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} is missing or damaged. Delete {root()} to fetch it anew.") from error


def read_cases(name: str) -> list[Case]:
    entries = read_lines(f"BFCL_v4_{name}.json")
    if name.endswith("relevance"):
        return [Case(name, entry, None) for entry in entries]
    answers = read_lines(f"possible_answer/BFCL_v4_{name}.json")  # BFCL pairs them by position, not by id
    return [Case(name, entry, answer["ground_truth"]) for entry, answer in zip(entries, answers, strict=True)]


def _json_schema(node: Schema) -> Schema:
    node = map_children(node, _json_schema)
    if node.get("type") == "any":
        del node["type"]
    elif isinstance(kind := node.get("type"), str):
        node["type"] = _TYPES.get(kind, kind)
    return node


@functools.lru_cache(maxsize=256)  # checking a schema is slow, and multi-turn cases share theirs
def _tool(text: str) -> Tool:
    function = json.loads(text)
    return Tool.from_schema(function | {"parameters": _json_schema(function.get("parameters") or {})})


def make_tools(functions: Sequence[Schema]) -> tuple[Tool, ...]:
    return tuple(_tool(json.dumps(function)) for function in functions)


def record(turns: Sequence[Sequence[Call]]) -> str:
    """The last line of a transcript: the calls of each turn as JSON, so that they can be judged again."""
    return json.dumps({"calls": [[{call.name: call.arguments} for call in calls] for calls in turns]})
