"""The ways in which a family writes a call's arguments, and how to read each back."""

import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..support.schema import Schema, alternatives
from .grammar import loosened

QUOTES = ("'", '"')  # between these, a backslash escapes
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_TYPE_NAMES: dict[type, tuple[str, ...]] = {
    str: ("string",),
    int: ("integer", "number"),
    float: ("number",),
    bool: ("boolean",),
    list: ("array",),
    dict: ("object",),
    type(None): ("null",),
}
_CONSTANTS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}


@dataclass(frozen=True)
class Json:
    """With a `quote` of the family's own, keys are bare, and there are no spaces and no escapes."""

    quote: str = '"'

    @property
    def is_standard(self) -> bool:
        return self.quote == '"'

    def read(self, text: str, schema: Schema) -> dict[str, Any]:
        if not self.is_standard:
            parts = text.split(self.quote)
            known = "".join(f"{re.escape(key)}|" for key in sorted(_keys_in(schema), key=len, reverse=True))
            bare_key = re.compile(rf"(?<=[{{,])({known}[^{{}}\[\],:]+):")
            parts[0::2] = [bare_key.sub(lambda key: f"{json.dumps(key[1])}:", part) for part in parts[0::2]]
            parts[1::2] = map(json.dumps, parts[1::2])
            text = "".join(parts)
        return json.JSONDecoder().raw_decode(text.lstrip())[0]


class Wrapping(NamedTuple):
    """What stands between a key and its value, and after the value."""

    before: str
    after: str


@dataclass(frozen=True)
class Pairs:
    """Each argument by itself, in tags or as in Python. A value that is no string is JSON."""

    none: str  # follows the tool's name if there are no arguments
    first: str  # stands between the name and the first key
    next: str  # and before each further key
    last: str  # follows the last argument
    text: Wrapping
    data: Wrapping
    constants: tuple[str, str, str] = ("true", "false", "null")

    @property
    def quote(self) -> str:
        """Empty if a string stands as it is."""
        return self.text.before[-1:] if self.text.before.endswith(QUOTES) else ""

    def read(self, text: str, schema: Schema) -> dict[str, Any]:
        """`text` has passed the grammar."""
        arguments: dict[str, Any] = {}
        if text.startswith(self.none):
            return arguments
        schema = loosened(schema, keep_rules=False)
        rest = text.removeprefix(self.first)
        while True:
            key, wrapping = self._key(rest)
            rest = rest.removeprefix(key + wrapping.before)
            arguments[key], rest = self._value(rest, wrapping, _types(key, schema))
            if not rest.startswith(self.next) or rest.startswith(self.last):
                return arguments
            rest = rest.removeprefix(self.next)

    def _key(self, rest: str) -> tuple[str, Wrapping]:
        """The wrapping that starts first, or else the longer one."""
        found = [wrapping for wrapping in (self.text, self.data) if wrapping.before in rest]
        wrapping = min(found, key=lambda each: (rest.index(each.before), -len(each.before)))
        return rest.partition(wrapping.before)[0], wrapping

    def _value(self, rest: str, wrapping: Wrapping, types: set[str]) -> tuple[Any, str]:
        """The value, and what follows its wrapping."""
        is_ambiguous = self.text == self.data
        if is_ambiguous and (not types or "string" in types):
            written, _, after = rest.partition(wrapping.after)
            value = _data_or_text(written)
            is_data = not isinstance(value, str) and (not types or not types.isdisjoint(_TYPE_NAMES[type(value)]))
            return (value if is_data else written), after
        if is_ambiguous or wrapping == self.data:
            value, end = _data(rest)
            return value, rest[end:].removeprefix(wrapping.after)
        if not self.quote:
            written, _, after = rest.partition(wrapping.after)
            return written, after
        written = re.split(rf"(?s)\A((?:[^{self.quote}\\]|\\.)*)", rest)[1]
        unescaped = re.sub(r"(?s)\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), written)
        return unescaped, rest.removeprefix(written + wrapping.after)


Notation = Json | Pairs


def _keys_in(node: Any) -> set[str]:
    """The names of all properties, at any depth."""
    if not isinstance(node, dict | list):
        return set()
    own = node.get("properties") if isinstance(node, dict) else None
    children = node.values() if isinstance(node, dict) else node
    return set(own if isinstance(own, dict) else ()).union(*map(_keys_in, children))


def _types(key: str, schema: Schema) -> set[str]:
    """Empty if the schema leaves the type open."""
    node = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
    types = set()
    for option in alternatives(node, schema):
        listed = option.get("enum") or ([option["const"]] if "const" in option else [])
        types |= {_TYPE_NAMES[type(value)][0] for value in listed}
        types |= {option["type"]} if "type" in option else set()
    return types


def _data(text: str) -> tuple[Any, int]:
    """The value at the start of the text, and its length."""
    for word, value in _CONSTANTS.items():
        if text.startswith(word):
            return value, len(word)
    return json.JSONDecoder(parse_constant=str).raw_decode(text)  # `NaN` is only a word


def _data_or_text(written: str) -> Any:
    try:
        value, end = _data(written)
    except ValueError:
        return written
    return value if end == len(written) else written
