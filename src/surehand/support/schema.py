"""Walk and simplify JSON schemas, never mistaking a parameter's name for a keyword."""

from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

_ONE = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_LIST = ("anyOf", "oneOf", "allOf", "prefixItems")
_MAP = ("properties", "patternProperties", "$defs", "definitions")
_MAX_INLINED = 200  # references; bounds a schema whose references multiply


def map_children(node: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy of `node` with `change` applied to each schema directly inside it."""

    def one(child: Any) -> Any:
        return change(child) if isinstance(child, dict) else child

    result = dict(node)
    for key, value in node.items():
        if key in _ONE:
            result[key] = one(value)
        elif key in _LIST:
            result[key] = [one(child) for child in value]
        elif key in _MAP:
            result[key] = {name: one(child) for name, child in value.items()}
    return result


def resolve(node: Any, root: Schema) -> Schema:
    """Follow local references. Any other reference allows anything, and is never fetched."""
    for _ in range(32):
        if not isinstance(node, dict):
            break
        if "$ref" not in node:
            return node
        if not node["$ref"].startswith("#"):
            break
        target: Any = root
        for step in node["$ref"].split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            target = target.get(step, {}) if isinstance(target, dict) else {}
        node = (target if isinstance(target, dict) else {}) | {k: v for k, v in node.items() if k != "$ref"}
    return {}


def lean(schema: Schema) -> Schema:
    """The schema as a model reads it: references inlined, recursion cut, no titles, no optional nulls."""
    inlined = 0

    def walk(node: Schema, inside: tuple[str, ...]) -> Schema:
        nonlocal inlined
        if reference := node.get("$ref"):
            inlined += 1
            if reference in inside or inlined > _MAX_INLINED:
                name = reference.rpartition("/")[2].strip("#") or "object"
                return {
                    "type": resolve(node, schema).get("type", "object"),
                    "description": f"Another {name}.",
                }
            node, inside = resolve(node, schema), (*inside, reference)
        node = {k: v for k, v in node.items() if k not in ("title", "$defs", "definitions", "$schema")}
        if node.get("additionalProperties") is False:
            del node["additionalProperties"]
        if "default" in node and node["default"] is None:
            del node["default"]
            others = [option for option in node.get("anyOf", ()) if option != {"type": "null"}]
            if len(others) == 1:
                del node["anyOf"]
                return walk(others[0] | node, inside)
        node = map_children(node, lambda child: walk(child, inside))
        return ({"type": node["type"]} if "type" in node else {}) | node

    return walk(schema, ("#",))


def alternatives(node: Any, root: Schema, _depth: int = 0) -> list[Schema]:
    """The plain schemas, each of at most one type, that a value may follow."""
    node = resolve(node, root)
    if (options := node.get("anyOf") or node.get("oneOf")) and _depth < 8 and "properties" not in node:
        return [plain for option in options for plain in alternatives(option, root, _depth + 1)]
    if isinstance(node.get("type"), list):
        return [node | {"type": kind} for kind in node["type"]]
    return [node]
