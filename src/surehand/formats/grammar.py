"""Grammars for llguidance. A rule that it cannot express is dropped alone; validation still enforces it."""

import functools
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..core.media import KINDS, File
from ..support.schema import Schema, map_children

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
_MAX_COUNT = 256  # a longer bound makes each mask slow
_CLOCK = r"([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?(Z|[+-]\d\d:\d\d)?"
# The standard formats demand a time zone, which the model would have to invent.
_LOCAL = {"time": f"^{_CLOCK}$", "date-time": rf"^\d{{4}}-\d\d-\d\dT{_CLOCK}$"}


def _json_rule(schema: Schema) -> str:
    return "%json " + json.dumps(schema | {"x-guidance": _SPACING})


@functools.lru_cache(maxsize=1024)
def _compiles(rule: str) -> bool:
    from llguidance import LLMatcher  # noqa: PLC0415 - slow, and strategies import this module

    return not LLMatcher.validate_grammar(f"start: {rule}")


def _loosen(node: Schema, keep_rules: bool) -> Schema:
    kept = {key: value for key, value in node.items() if key in _STRUCTURE}
    if kept.get("properties") and "patternProperties" not in node:
        kept.setdefault("additionalProperties", False)
    if "$ref" in kept and not kept["$ref"].startswith("#"):
        del kept["$ref"]
    rules = {key: value for key, value in node.items() if key in _RULES and keep_rules}
    if rules.get("format") in _LOCAL:
        rules["pattern"] = _LOCAL[rules.pop("format")]
    for key, value in rules.items():
        trial = {k: v for k, v in kept.items() if k == "type" or k in _RULES} | {key: value}
        if not (key.endswith(("Length", "Items")) and value > _MAX_COUNT) and _compiles(_json_rule(trial)):
            kept[key] = value
    return map_children(kept, lambda child: _loosen(child, keep_rules))


def json_rules(schema: Schema) -> Iterable[str]:
    """Lark rules for the schema's values, strictest first."""
    fallback = {"type": "object"} if schema.get("type") == "object" else {}
    attempts: list[Callable[[], Schema]] = [
        lambda: _loosen(schema, True),
        lambda: _loosen(schema, False),
        fallback.copy,
    ]
    return (rule for attempt in attempts if _compiles(rule := _json_rule(attempt())))


def with_files(schema: Schema, files: Sequence[File]) -> Schema:
    """The schema with each media parameter limited to the handles that exist and are of its kind."""
    if isinstance(schema.get("format"), str) and (kind := KINDS.get(schema["format"])):
        handles = [file.handle for file in files if isinstance(file, kind)]
        return {"enum": list(dict.fromkeys(handles)) or [None]}
    return map_children(schema, lambda child: with_files(child, files))


def literal(text: str, specials: Mapping[str, int]) -> str:
    """Fixed text as a Lark sequence, with its tags as the single tokens that they are."""
    parts = filter(None, re.split(r"(<[^<>]+>)", text))
    return " ".join(f"<[{specials[part]}]>" if part in specials else json.dumps(part) for part in parts)
