"""Mend arguments whose meaning is certain but whose type is off. Validation judges the rest."""

import json
from typing import Any

from .schema import Schema, alternatives

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def _accepts(option: Schema, value: Any) -> bool:
    kind = _TYPES.get(type(value), "null")
    wanted = option.get("type", kind)
    return wanted == kind or (wanted, kind) == ("number", "integer")


def _retype(value: Any, options: list[Schema]) -> Any:
    kinds = {option.get("type") for option in options}
    if isinstance(value, str):  # reached only when the schema takes no string
        try:
            decoded = json.loads(value.lower() if value.lower() in ("true", "false") else value)
        except (ValueError, RecursionError):
            decoded = value
        if not isinstance(decoded, str):
            decoded = int(decoded) if isinstance(decoded, float) and decoded.is_integer() else decoded
            if any(_accepts(option, decoded) for option in options):
                return decoded
    if isinstance(value, float) and value.is_integer() and "integer" in kinds:
        return int(value)
    if type(value) in (int, float) and "string" in kinds:
        return str(value)
    if "array" in kinds and value is not None and not (isinstance(value, str) and value.startswith("[")):
        return [value]
    return value


def coerce(value: Any, node: Any, root: Schema) -> Any:
    options = alternatives(node, root)
    if not any(_accepts(option, value) for option in options):
        value = _retype(value, options)
    fitting = [option for option in options if _accepts(option, value)]
    if len(fitting) != 1:
        return value
    [schema] = fitting
    if isinstance(value, str) and value not in schema.get("enum", [value]):
        same = [item for item in schema["enum"] if str(item).casefold() == value.strip().casefold()]
        return same[0] if len(same) == 1 else value
    if isinstance(value, list) and "prefixItems" not in schema:
        return [coerce(item, schema.get("items"), root) for item in value]
    if isinstance(value, dict):
        mended = {}
        for name, item in value.items():
            child = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
            optional = name not in schema.get("required", ())
            if item is None and optional and not any(_accepts(o, None) for o in alternatives(child, root)):
                continue  # null for a parameter with a default means the default
            mended[name] = coerce(item, child, root)
        return mended
    return value
