"""The grammar of a call's arguments, in a family's notation. Keys may come in any order, each once."""

import functools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..support.schema import Schema, alternatives, resolve
from .grammar import json_rule, json_rules, literal, loosened, pieces
from .notation import Json, Notation, Pairs, Wrapping

_MAX_KEYS = 64  # a rule of llguidance has this many bits
_MAX_DEPTH = 3  # deeper JSON follows the schema's order
_ANYTHING = "(?s:.*)"
_TYPES = ("string", "number", "boolean", "null", "array", "object")
_DEFINITIONS = ("$defs", "definitions")


class Member(NamedTuple):
    rule: str  # a key with its value
    is_required: bool = False
    repeats: bool = False  # it stands for all keys that the schema does not name


def grammars(
    schema: Schema, notation: Notation, before: str, endings: Sequence[str], specials: Mapping[str, int]
) -> Iterator[str]:
    """Lark grammars for `before`, a value and one of the `endings`. The strictest comes first."""

    def whole(rule: str, rules: Sequence[str] = ()) -> str:
        closing = " | ".join(literal(ending, specials) or '""' for ending in endings)
        return "\n".join([f"start: {literal(before, specials)} body ({closing})", f"body: {rule}", *rules])

    if notation == Json():
        rules = _Rules(loosened(schema, keep_rules=True), specials, notation)
        if rules.may_reorder(rules.root):
            yield whole(rules.value(rules.root), rules.lines)
        yield from map(whole, json_rules(schema))
        return
    for root in (loosened(schema, keep_rules=True), loosened(schema, keep_rules=False), {"type": "object"}):
        rules = _Rules(root, specials, notation if isinstance(notation, Json) else Json())
        rule = rules.pairs(notation) if isinstance(notation, Pairs) else rules.value(root)
        yield whole(rule, rules.lines)


def _regex(text: str) -> str:
    return "".join(letter if letter.isalnum() else f"\\x{{{ord(letter):x}}}" for letter in text)


def _either(rules: Sequence[str]) -> str:
    return f"({' | '.join(dict.fromkeys(rules))})"


def _listed(node: Schema) -> list[Any] | None:
    return [node["const"]] if "const" in node else node.get("enum")


class _Rules:
    """Each method returns an expression, and adds to `lines` the rules that it needs."""

    def __init__(self, root: Schema, specials: Mapping[str, int], dialect: Json) -> None:
        self.root = root
        self.lines: list[str] = []
        self._specials = specials
        self._dialect = dialect
        self._comma, self._colon = (", ", ": ") if dialect.is_standard else (",", ":")

    def _literal(self, text: str) -> str:
        return literal(text, self._specials) or '""'

    def _name(self, body: str, kind: str = "rule", options: str = "") -> str:
        name = f"{kind}_{len(self.lines)}"
        self.lines.append(f"{name}{options}: {body}")
        return name

    def _any_order(self, members: Sequence[Member], separator: str) -> str:
        """One or more members. The rules' parameter has a bit for each, which says that it has been written."""
        if len(members) > _MAX_KEYS:
            return f"{(one := _either([each.rule for each in members]))} ({self._literal(separator)} {one})*"
        some = f"some_{len(self.lines)}"
        more = f"more_{len(self.lines)}"
        options = []
        for bit, member in enumerate(members):
            condition = "" if member.repeats else f" %if bit_clear({bit})"
            options.append(f"{member.rule} {more}::set_bit({bit}){condition}")

        required = [f"bit_set({bit})" for bit, member in enumerate(members) if member.is_required]
        may_end = functools.reduce("and({}, {})".format, required) if required else "true"
        may_go_on = "true" if members[-1].repeats else f"not(is_ones([0:{len(members)}]))"
        self.lines.append(f"{some}::_ : {' | '.join(options)}")
        self.lines.append(f'{more}::_ : "" %if {may_end} | {self._literal(separator)} {some}::_ %if {may_go_on}')
        return f"{some}::0x0"

    def _other_key(self, node: Schema, pattern: str, quote: str = "") -> str:
        """Any key that the schema does not name."""
        named = "|".join(_regex(quote + key + quote) for key in node.get("properties", ()))
        return self._name(f"/{quote}{pattern}{quote}/" + (f" & ~/{named}/" if named else ""), "KEY")

    def _up_to(self, end: str) -> str:
        """Any text, and then `end`."""
        text, *rest = pieces(end, self._specials)
        if not rest:
            return self._name(f"/{_ANYTHING}{_regex(text)}/", options="[lazy]")
        return f"/{_ANYTHING}{_regex(text)}/ {self._literal(''.join(rest))}"

    # JSON, and its dialects

    def may_reorder(self, node: Any, depth: int = 0) -> bool:
        """Whether there is an object of several keys in it. Otherwise llguidance's own rule for JSON will do."""
        if depth >= _MAX_DEPTH or not self._has_plain_references:
            return False
        for option in alternatives(node, self.root):
            if not option.keys().isdisjoint(("anyOf", "oneOf", "allOf", "enum", "const", "prefixItems")):
                return False
            properties = option.get("properties", {})
            inner = [*properties.values(), option.get("items")]
            keys = len(properties) + bool(properties and option.get("additionalProperties", True) is not False)
            if 1 < keys <= _MAX_KEYS or any(self.may_reorder(child, depth + 1) for child in inner if child):
                return True
        return False

    @functools.cached_property
    def _has_plain_references(self) -> bool:
        """Those that still hold in a part of the schema, if the definitions go with it."""
        return not re.search(r'"\$ref": "(?!#/(\$defs|definitions)/)', json.dumps(self.root))

    def _as_json(self, node: Any) -> str:
        node = resolve(node, self.root)
        if '"$ref"' in json.dumps(node):
            node = node | {key: self.root[key] for key in _DEFINITIONS if key in self.root}
        return self._name(json_rule(node))

    def value(self, node: Any, depth: int = 0) -> str:
        if self._dialect.is_standard and not self.may_reorder(node, depth):
            return self._as_json(node)
        if depth > _MAX_DEPTH:
            return self._free
        return self._name(_either([self._option(option, depth) for option in alternatives(node, self.root)]))

    def _option(self, node: Schema, depth: int) -> str:
        kind = node.get("type", "object" if "properties" in node else None)
        listed = _listed(node)
        if kind == "object" and not listed:
            return self._object(node, depth)
        if kind == "array" and "prefixItems" in node:
            items = [self.value(item, depth + 1) for item in node["prefixItems"]]
            comma = f" {self._literal(self._comma)} "
            return f'"[" {comma.join(items)} "]"'
        if kind == "array" and not listed:
            return self._array(self.value(node.get("items"), depth + 1), node.get("minItems", 0), node.get("maxItems"))
        if self._dialect.is_standard:
            return self._as_json(node)
        if listed:
            return _either([self._constant(value) for value in listed])
        if kind == "string":
            return self._string
        return self._as_json(node) if kind else self._free

    def _constant(self, value: Any) -> str:
        if not isinstance(value, str):
            return self._free if isinstance(value, list | dict) else json.dumps(json.dumps(value))
        quote = self._literal(self._dialect.quote)
        return f"{quote} {json.dumps(value)} {quote}"

    def _array(self, item: str, least: int = 0, most: int | None = None) -> str:
        if most == 0:
            return '"[" "]"'
        further = f"({self._literal(self._comma)} {item})"
        items = item if most == 1 else f"{item} {further}{{{max(least - 1, 0)},{most - 1 if most else ''}}}"
        return f'"[" ({items}){"" if least else "?"} "]"'

    def _object(self, node: Schema, depth: int) -> str:
        is_standard = self._dialect.is_standard
        required = node.get("required", ())
        members = []
        for key, child in node.get("properties", {}).items():
            written = json.dumps(key, ensure_ascii=False) if is_standard else key
            rule = f"{json.dumps(written + self._colon)} {self.value(child, depth + 1)}"
            members.append(Member(rule, key in required))
        if (others := node.get("additionalProperties", True)) is not False:
            key = self._other_key(node, r'[^"\\\x00-\x1f]*', '"') if is_standard else self._other_key(node, r"[\w.-]+")
            members.append(Member(f"{key} {self._literal(self._colon)} {self.value(others, depth + 1)}", repeats=True))
        if not members:
            return '"{" "}"'
        return f'"{{" ({self._any_order(members, self._comma)}){"" if required else "?"} "}}"'

    @functools.cached_property
    def _string(self) -> str:
        return self._name(f"{self._literal(self._dialect.quote)} {self._up_to(self._dialect.quote)}")

    @functools.cached_property
    def _free(self) -> str:
        """Any value of a dialect."""
        scalar = self._as_json({"type": ["number", "boolean", "null"]})
        member = r'/[\w.-]+/ ":" free'
        mapping = f'"{{" ({member} ("," {member})*)? "}}"'
        self.lines.append(f"free: {self._string} | {scalar} | {self._array('free')} | {mapping}")
        return "free"

    # Pairs

    def pairs(self, notation: Pairs) -> str:
        required = self.root.get("required", ())
        members = []
        for key, child in self.root.get("properties", {}).items():
            members.append(Member(f"{json.dumps(key)} {self._wrapped(child, notation)}", key in required))
        if (others := self.root.get("additionalProperties", True)) is not False:
            key = self._other_key(self.root, r"[\w.-]+")
            members.append(Member(f"{key} {self._wrapped(others, notation)}", repeats=True))
        options = [] if required else [self._literal(notation.none)]
        if members:
            some = self._any_order(members, notation.next)
            options.append(f"{self._literal(notation.first)} {some} {self._literal(notation.last)}")
        return _either(options)

    def _wrapped(self, node: Any, notation: Pairs) -> str:
        options = []
        for option in alternatives(node, self.root):
            if listed := _listed(option):
                options += [self._wrapped_constant(value, notation) for value in listed]
                continue
            for kind in [option["type"]] if "type" in option else _TYPES:
                options += self._wrapped_type(option | {"type": kind}, notation)
        return self._name(_either(options))

    def _wrapped_type(self, node: Schema, notation: Pairs) -> list[str]:
        if node["type"] == "boolean":
            return [self._wrapped_constant(value, notation) for value in (True, False)]
        if node["type"] == "null":
            return [self._wrapped_constant(None, notation)]
        if node["type"] != "string":
            return [self._between(notation.data, self.value(node, 1))]
        if notation.quote:
            return [self._between(notation.text, rf"""/([^{notation.quote}\\]|\\['"\\nrt])*/""")]
        return [f"{self._literal(notation.text.before)} {self._up_to(notation.text.after)}"]

    def _wrapped_constant(self, value: Any, notation: Pairs) -> str:
        if isinstance(value, str):
            escaped = re.sub(rf"[\\{notation.quote}]", r"\\\g<0>", value) if notation.quote else value
            return self._between(notation.text, json.dumps(escaped))
        written = json.dumps(value, ensure_ascii=False)
        spelling = dict(zip(("true", "false", "null"), notation.constants, strict=True))
        return self._between(notation.data, json.dumps(spelling.get(written, written)))

    def _between(self, wrapping: Wrapping, rule: str) -> str:
        return f"{self._literal(wrapping.before)} {rule} {self._literal(wrapping.after)}"
