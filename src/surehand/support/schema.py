"""Walk and simplify JSON schemas, never mistaking a parameter's name for a keyword."""

from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

MAX_DEPTH = 64  # levels of nesting in a call's arguments or its result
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


def _without(node: Schema, *keys: str) -> Schema:
    return {key: value for key, value in node.items() if key not in keys}


def _target(reference: str, root: Schema) -> Schema:
    """What a JSON pointer names, or a schema that allows anything."""
    target = root
    for step in reference.split("/")[1:]:
        child = target.get(step.replace("~1", "/").replace("~0", "~"))
        if not isinstance(child, dict):
            return {}
        target = child
    return target


def resolve(node: Any, root: Schema) -> Schema:
    """Follow local references. Any other reference allows anything, and is never fetched."""
    for _ in range(32):
        if not isinstance(node, dict):
            break
        if "$ref" not in node:
            return node
        if not node["$ref"].startswith("#"):
            break
        node = _target(node["$ref"], root) | _without(node, "$ref")
    return {}


def without_remote_references(node: Schema) -> Schema:
    """For a validator, which would fetch them."""
    if "$ref" in node and not node["$ref"].startswith("#"):
        node = _without(node, "$ref")
    return map_children(node, without_remote_references)


def lean(schema: Schema) -> Schema:
    """The schema as a model reads it: references inlined, recursion cut, no titles, no optional nulls."""
    inlined = 0

    def walk(node: Schema, inside: tuple[str, ...]) -> Schema:
        nonlocal inlined
        if reference := node.get("$ref"):
            inlined += 1
            node = resolve(node, schema)
            if reference in inside or inlined > _MAX_INLINED:
                name = reference.rpartition("/")[2].strip("#") or "object"
                return {"type": node.get("type", "object"), "description": f"Another {name}."}
            inside = (*inside, reference)
        node = _without(node, "title", "$defs", "definitions", "$schema")
        if node.get("additionalProperties") is False:
            del node["additionalProperties"]
        if "default" in node and node["default"] is None:
            del node["default"]
            others = [option for option in node.get("anyOf", ()) if option != {"type": "null"}]
            if len(others) == 1:
                del node["anyOf"]
                return walk(others[0] | node, inside)
        node = map_children(node, lambda child: walk(child, inside))
        if "type" in node:
            return {"type": node["type"]} | node  # the model reads the type first
        return node

    return walk(schema, ("#",))


def alternatives(node: Any, root: Schema, _depth: int = 0) -> list[Schema]:
    """The plain schemas, each of at most one type, that a value may follow."""
    node = resolve(node, root)
    options = node.get("anyOf") or node.get("oneOf")
    if options and _depth < 8 and "properties" not in node:
        return [plain for option in options for plain in alternatives(option, root, _depth + 1)]
    if isinstance(node.get("type"), list):
        return [node | {"type": kind} for kind in node["type"]]
    return [node]
