"""Schemas as others write them, made into the JSON Schema 2020-12 that a `Tool` takes."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from ..core.media import KINDS
from ..core.tools import Effects, Tool
from ..support.errors import UsageError, suggest
from ..support.schema import Schema, map_children

_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}
_NOISE = ("$schema", "$id", "id", "example", "examples", "xml", "externalDocs", "discriminator", "deprecated")


def modernise(node: Schema) -> Schema:
    """One node, without its children. A rule that cannot be checked here is left to the tool."""
    node = {key: value for key, value in node.items() if key not in _NOISE and not key.startswith("x-")}
    if isinstance(node.get("type"), str):
        kind = node.pop("type").lower()
        if (kind := _TYPES.get(kind, kind)) in (*_TYPES.values(), "null"):
            node["type"] = [kind, "null"] if node.get("nullable") is True and kind != "null" else kind
    node.pop("nullable", None)
    for bound in ("minimum", "maximum"):
        exclusive = f"exclusive{bound.title()}"
        if isinstance(node.get(exclusive), bool) and node.pop(exclusive) and bound in node:
            node[exclusive] = node.pop(bound)
    if isinstance(node.get("items"), list):
        node["prefixItems"] = node.pop("items")
    for key, wanted in (("required", list), ("description", str), ("properties", dict), ("format", str)):
        if not isinstance(node.get(key), wanted):
            node.pop(key, None)
    if node.get("format") in KINDS:  # only our own code may ask for the conversation's files
        del node["format"]
    try:
        re.compile(node.get("pattern", ""))
    except (re.error, TypeError):
        del node["pattern"]
    return node


def tidy(schema: Schema) -> Schema:
    return map_children(modernise(schema), tidy)


def object_schema(properties: dict[str, Schema], required: Iterable[str]) -> Schema:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": names} if (names := [name for name in required if name in properties]) else {})


def make_tool(name: str, about: str | None, schema: Schema, function: Callable[..., Any], **options: Any) -> Tool:
    body = {"name": name, "description": " ".join((about or "").split()), "parameters": schema}
    return Tool.from_schema(body, function, **options)


def approval_for(effects: Effects | None, wanted: bool | None) -> bool | None:
    """A bridge's `approval=True` leaves reads out. Only the user's own `False` also turns off the loop's checks."""
    return None if wanted and effects == "read" else wanted


def chosen(names: Collection[str], only: Iterable[str] | None, where: str) -> list[str]:
    wanted = list(dict.fromkeys(names if only is None else [only] if isinstance(only, str) else only))
    for name in wanted:
        if name not in names:
            raise UsageError(f"{where} has no tool named {name!r}. {suggest(name, names)}")
    return wanted
