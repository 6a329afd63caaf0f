"""Grammars for llguidance. A rule that it cannot express is dropped alone; validation still enforces it."""

import functools
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..core.media import KINDS, File
from ..support.schema import Schema, map_children, resolve

_SPACING = {
    "item_separator": ", ",
    "key_separator": ": ",
    "whitespace_flexible": False,
    "coerce_one_of": True,
    "json_allow_general_unicode_escapes": True,  # or a model that starts one is left with a control character
}
_STRUCTURE = {
    *("type", "properties", "required", "additionalProperties", "items", "prefixItems", "enum", "const"),
    *("anyOf", "oneOf", "allOf", "$ref", "$defs", "definitions"),
}
_RULES = {
    *("pattern", "format", "minLength", "maxLength", "minItems", "maxItems", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}
_PARTS = {"allOf", "anyOf", "oneOf", "$ref", "if", "then", "else", "dependentSchemas"}
_MAX_PARTS = 8  # levels of parts within parts
_MAX_MERGES = 3
_MAX_COUNT = 256  # a longer bound makes each mask slow
_CLOCK = r"([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?(Z|[+-]\d\d:\d\d)?"
# The standard formats demand a time zone, which the model would have to invent.
_LOCAL = {"time": f"^{_CLOCK}$", "date-time": rf"^\d{{4}}-\d\d-\d\dT{_CLOCK}$"}


def json_rule(schema: Schema) -> str:
    return "%json " + json.dumps(schema | {"x-guidance": _SPACING})


@functools.lru_cache(maxsize=1024)
def _compiles(rule: str) -> bool:
    from llguidance import LLMatcher  # noqa: PLC0415 - slow, and strategies import this module

    return not LLMatcher.validate_grammar(f"start: {rule}")


def _merged(node: Schema, root: Schema, depth: int = 0) -> Schema:
    """An object with all the properties that its parts name. Closing each part by itself would bar the others'."""
    if len(node.get("allOf", ())) == 1 and "properties" not in node and isinstance(node["allOf"][0], dict):
        return _merged(node["allOf"][0] | {key: node[key] for key in node if key != "allOf"}, root, depth)
    is_composed = "allOf" in node or ("properties" in node and not node.keys().isdisjoint(_PARTS))
    if not is_composed or depth > _MAX_PARTS:
        return node
    always = [*node.get("allOf", ()), *([{"$ref": node["$ref"]}] if "$ref" in node else [])]
    always = [_merged(resolve(part, root), root, depth + 1) for part in always]
    if not any("properties" in part for part in (node, *always)):
        return node

    merged = {key: value for key, value in node.items() if key not in _PARTS} | {"type": "object"}
    properties = dict(node.get("properties", {}))
    for part in always:
        for name, child in part.get("properties", {}).items():
            properties[name] = {"allOf": [properties[name], child]} if name in properties else child
    for whole in (node, *always):
        sometimes = [*whole.get("anyOf", ()), *whole.get("oneOf", ()), *whole.get("dependentSchemas", {}).values()]
        properties = _named_by([*sometimes, whole.get("then"), whole.get("else")], root, depth) | properties
    required = [name for part in (node, *always) for name in part.get("required", ())]
    for part in always:
        if "additionalProperties" in part:
            merged.setdefault("additionalProperties", part["additionalProperties"])
    return merged | {"properties": properties, "required": list(dict.fromkeys(required))}


def _named_by(parts: Sequence[Any], root: Schema, depth: int) -> dict[str, Schema]:
    """The properties of parts of which any may apply."""
    options: dict[str, list[Any]] = {}
    for part in parts:
        for name, child in _merged(resolve(part, root), root, depth + 1).get("properties", {}).items():
            options.setdefault(name, []).append(child)
    return {name: {"anyOf": children} for name, children in options.items()}


def loosened(schema: Schema, keep_rules: bool) -> Schema:
    """The schema with only what a grammar can express, and with its objects closed."""
    top = _merged(schema, schema)
    return _loosen(resolve(top, schema) if "$ref" in top else top, schema, keep_rules)


def _loosen(node: Schema, root: Schema, keep_rules: bool, merges: int = 0) -> Schema:
    """`merges` counts the merged objects around it, which may be its own recursion."""
    if merges > _MAX_MERGES:
        return {}
    merged = _merged(node, root)
    merges += merged is not node and "properties" in merged
    node = merged
    kept = {key: value for key, value in node.items() if key in _STRUCTURE}
    if kept.get("properties") and "patternProperties" not in node:
        unnamed = [name for name in kept.get("required", ()) if name not in kept["properties"]]
        kept["properties"] = kept["properties"] | {name: {} for name in unnamed}
        kept.setdefault("additionalProperties", False)
    if "patternProperties" in node:
        kept.pop("additionalProperties", None)
    if "$ref" in kept and not kept["$ref"].startswith("#"):
        del kept["$ref"]
    rules = {key: value for key, value in node.items() if key in _RULES and keep_rules}
    if rules.get("format") in _LOCAL:
        rules["pattern"] = _LOCAL[rules.pop("format")]
    for key, value in rules.items():
        trial = {k: v for k, v in kept.items() if k == "type" or k in _RULES} | {key: value}
        if not (key.endswith(("Length", "Items")) and value > _MAX_COUNT) and _compiles(json_rule(trial)):
            kept[key] = value
    return map_children(kept, lambda child: _loosen(child, root, keep_rules, merges))


def json_rules(schema: Schema) -> Iterable[str]:
    """Lark rules for the schema's values, strictest first."""
    fallback = {"type": "object"} if schema.get("type") == "object" else {}
    attempts: list[Callable[[], Schema]] = [
        lambda: loosened(schema, True),
        lambda: loosened(schema, False),
        fallback.copy,
    ]
    return (rule for attempt in attempts if _compiles(rule := json_rule(attempt())))


def with_files(schema: Schema, files: Sequence[File]) -> Schema:
    """The schema with each media parameter limited to the handles that exist and are of its kind."""
    if isinstance(schema.get("format"), str) and (kind := KINDS.get(schema["format"])):
        handles = [file.handle for file in files if isinstance(file, kind)]
        return {"enum": list(dict.fromkeys(handles)) or [None]}
    return map_children(schema, lambda child: with_files(child, files))


def pieces(text: str, specials: Iterable[str]) -> list[str]:
    """Plain texts, perhaps empty, with a special token between each two."""
    held = sorted((special for special in specials if special in text), key=len, reverse=True)
    return re.split(f"({'|'.join(map(re.escape, held))})", text) if held else [text]


def literal(text: str, specials: Mapping[str, int]) -> str:
    """Fixed text as a Lark sequence, with its tags as the single tokens that they are."""
    parts = filter(None, pieces(text, specials))
    return " ".join(f"<[{specials[part]}]>" if part in specials else json.dumps(part) for part in parts)
