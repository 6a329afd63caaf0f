"""The prompt format that adapters are trained on. A change here means training every adapter again.

The system message holds the tools, then the instructions, then what varies between runs. All before that last part
is cached.
"""

import datetime
import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..core.tools import Tool
from ..support.schema import Schema

VERSION = 1
NOTE = "//"  # opens a line in which the model compares or counts, before its step

# Each check is read after a reply, takes one token to answer, and never joins the conversation.
CALL_CHECK = " Did the user ask for this change?"
CALL_VERDICTS = ("read", "yes", "no")
ANSWER_CHECK = " Outcome:"
ANSWER_VERDICTS = ("done", "asked", "unable", "false")

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "dict", "null": "null"}
_RULES = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("pattern", "minItems", "maxItems", "maxLength", "examples"),
)
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")  # strftime would follow the locale


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _type(node: Any) -> str:
    if not isinstance(node, dict):
        return "any"
    if "const" in node:
        return _json(node["const"])
    if "enum" in node:
        return "|".join(map(_json, node["enum"]))
    if node.get("properties"):
        return f"{{{_fields(node)}}}"
    if options := node.get("anyOf") or node.get("oneOf"):
        return "|".join(map(_type, options))
    if "allOf" in node:
        return "&".join(map(_type, node["allOf"]))
    kind = node.get("type", "")
    if isinstance(kind, list):
        return "|".join(_type(node | {"type": one}) for one in kind)
    if "prefixItems" in node:
        return f"[{', '.join(map(_type, node['prefixItems']))}]"
    if kind == "array":
        return f"list[{_type(node.get('items'))}]"
    if kind == "string" and "format" in node:
        return node["format"]
    if node.keys() >= {"additionalProperties"} and isinstance(node["additionalProperties"], dict):
        return f"dict[str, {_type(node['additionalProperties'])}]"
    return _TYPES.get(kind, "any")


def _fields(node: Schema) -> str:
    fields = []
    for name, child in node.get("properties", {}).items():
        mark = "" if name in node.get("required", ()) else "?"
        default = child.get("default") if isinstance(child, dict) else None
        value = "" if default in (None, "") else f" = {_json(default)}"
        fields.append(f"{name}{mark}: {_type(child)}{value}")
    return ", ".join(fields)


def _meanings(node: Any, path: str) -> Iterator[str]:
    """A line for each parameter, at any depth, that has a description or a rule."""
    if not isinstance(node, dict):
        return
    parts = [_one_line(node.get("description", "")), *(f"({key} {_json(node[key])})" for key in _RULES if key in node)]
    if path and any(parts):
        yield f"- {path}: {' '.join(filter(None, parts))}"
    for name, child in node.get("properties", {}).items():
        yield from _meanings(child, f"{path}.{name}" if path else name)
    for child in (node.get("items"), *node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ())):
        yield from _meanings(child, path)


def signature(tool: Tool) -> str:
    parameters = tool.spec["function"]["parameters"]
    head = f"{tool.name}({_fields(parameters)}) {_one_line(tool.description)}".rstrip()
    return "\n".join([head, *_meanings(parameters, "")])


def tool_list(tools: Sequence[Tool]) -> str:
    return "\n".join(["Tools:", *map(signature, tools)])


def date_line(today: datetime.date) -> str:
    """With the coming week, since a small model cannot count days."""
    days = [today + datetime.timedelta(ahead) for ahead in range(8)]
    first, second, *rest = (f"{_WEEKDAYS[day.weekday()]} {day}" for day in days)
    return f"Today is {first}. Tomorrow is {second}, then {', '.join(rest)}."
