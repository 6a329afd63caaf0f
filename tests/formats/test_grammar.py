"""What the grammar of a call admits, on a vocabulary of bytes."""

import pytest
from llguidance import LLMatcher, LLTokenizer

from surehand.formats.arguments import grammars
from surehand.formats.grammar import json_rules
from surehand.formats.notation import Json, Pairs, Wrapping


@pytest.mark.parametrize(
    ("text", "admitted"),
    [('"café"', True), (r'"caf\u00e9"', True), (r'"\ud83c\udf39"', True), (r'"\ud83c"', False), (r'"\u00"', False)],
)
def test_a_string_may_escape_any_whole_character(text, admitted):
    matcher = LLMatcher(LLTokenizer("byte"), f"start: {next(iter(json_rules({'type': 'string'})))}", log_level=0)
    assert (matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()) is admitted


def admits(schema, text):
    grammar = next(grammars(schema, Json(), "", [""], {}))
    matcher = LLMatcher(LLTokenizer("byte"), grammar, log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    return matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()


NUMBER = {"type": "integer"}
PAIR = {"type": "object", "properties": {"a": NUMBER, "b": NUMBER}, "required": ["b"]}
A, B = ({"properties": {key: NUMBER}, "required": [key]} for key in "ab")


@pytest.mark.parametrize(
    ("text", "admitted"),
    [
        ('{"a": 1, "b": 2}', True),
        ('{"b": 2, "a": 1}', True),
        ('{"b": 2}', True),
        ('{"a": 1}', False),
        ('{"b": 2, "b": 2}', False),
        ('{"b": 2, "c": 1}', False),
        ('{"b": "2"}', False),
    ],
)
def test_keys_come_in_any_order_and_each_once(text, admitted):
    assert admits(PAIR, text) is admitted
    nested = {"$defs": {"pair": PAIR}, "properties": {"all": {"type": "array", "items": {"$ref": "#/$defs/pair"}}}}
    assert admits(nested, f'{{"all": [{text}, {text}]}}') is admitted


@pytest.mark.parametrize(
    "schema",
    [
        {"allOf": [A, B]},
        {"$defs": {"a": A}, "allOf": [{"$ref": "#/$defs/a"}]} | B,
        {"$defs": {"a": A}, "$ref": "#/$defs/a"} | B,
        A | {"anyOf": [B, {}]},
        A | {"oneOf": [B]},
        A | {"if": A, "then": B},
        A | {"dependentSchemas": {"a": B}},
        A | {"required": ["a", "b"]},
        {"properties": {"a": NUMBER, "c": NUMBER}, "additionalProperties": NUMBER},
    ],
    ids=str,
)
def test_every_argument_that_a_schema_allows_can_be_written(schema):
    assert admits({"type": "object"} | schema, '{"b": 2, "a": 1}')
    assert not admits({"type": "object"} | schema, '{"b": 2, "a": "1"}')


@pytest.mark.parametrize("parts", [[{"$ref": "#/$defs/node"}], [{"$ref": "#/$defs/node"}, A]])
def test_an_object_may_hold_itself_through_all_of(parts):
    node = {"type": "object", "properties": {"child": {"allOf": parts}}, "additionalProperties": NUMBER}
    assert admits({"$defs": {"node": node}, "allOf": parts}, '{"a": 1, "child": {"a": 2}, "other": 3}')


TAG = Wrapping(">", "</p>")
TAGS = Pairs("></f>", "><p=", "<p=", "</f>", TAG, TAG)
TEXT = {"type": "string"}


@pytest.mark.parametrize(
    "schema",
    [
        {"$defs": {"all": {"properties": {"code": TEXT}}}, "$ref": "#/$defs/all"},
        {"properties": {"code": {"allOf": [TEXT]}}},
        {"properties": {"code": {"anyOf": [TEXT, {"type": "array"}]}}},
    ],
    ids=str,
)
def test_a_string_in_tags_stays_a_string(schema):
    assert TAGS.read("><p=code>1.10</p></f>", schema) == {"code": "1.10"}


def test_a_bare_key_may_hold_punctuation():
    schema = {"properties": {"filter[status]": TEXT, "dc:title": NUMBER}}
    assert Json("~").read("{filter[status]:~a:b~,dc:title:1}", schema) == {"filter[status]": "a:b", "dc:title": 1}
