"""Mend arguments whose meaning is certain but whose type is off. Validation judges the rest."""

import json
from typing import Any

from .schema import Schema, alternatives

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def _accepts(option: Schema, value: Any) -> bool:
    kind = _TYPES.get(type(value), "null")
    wanted = option.get("type", kind)
    return wanted == kind or (wanted, kind) == ("number", "integer")


def _any_accepts(options: list[Schema], value: Any) -> bool:
    return any(_accepts(option, value) for option in options)


def _decoded(text: str) -> Any:
    """What the text means as JSON, or the text itself."""
    is_boolean = text.lower() in ("true", "false")
    try:
        value = json.loads(text.lower() if is_boolean else text)
    except (ValueError, RecursionError):
        return text
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def _retype(value: Any, options: list[Schema]) -> Any:
    """For a value that none of the options accepts."""
    kinds = {option.get("type") for option in options}
    if isinstance(value, str):
        decoded = _decoded(value)
        if _any_accepts(options, decoded):
            return decoded
        if value.startswith("["):  # a broken list, not an item of one
            return value
    if isinstance(value, float) and value.is_integer() and "integer" in kinds:
        return int(value)
    if type(value) in (int, float) and "string" in kinds:
        return str(value)
    if "array" in kinds and value is not None:
        return [value]
    return value


def _choice(text: str, choices: list[Any]) -> Any:
    """The one choice that differs from the text only in case and padding."""
    if text in choices:
        return text
    same = [choice for choice in choices if str(choice).casefold() == text.strip().casefold()]
    return same[0] if len(same) == 1 else text


def _fields(value: dict[str, Any], schema: Schema, root: Schema) -> dict[str, Any]:
    mended = {}
    for name, item in value.items():
        child = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
        is_optional = name not in schema.get("required", ())
        if item is None and is_optional and not _any_accepts(alternatives(child, root), None):
            continue  # null for a parameter with a default means the default
        mended[name] = coerce(item, child, root)
    return mended


def coerce(value: Any, node: Any, root: Schema) -> Any:
    options = alternatives(node, root)
    if not _any_accepts(options, value):
        value = _retype(value, options)
    fitting = [option for option in options if _accepts(option, value)]
    if len(fitting) != 1:
        return value
    [schema] = fitting
    if isinstance(value, str) and "enum" in schema:
        return _choice(value, schema["enum"])
    if isinstance(value, list) and "prefixItems" not in schema:
        return [coerce(item, schema.get("items"), root) for item in value]
    if isinstance(value, dict):
        return _fields(value, schema, root)
    return value
