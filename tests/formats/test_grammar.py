"""What the grammar of a call admits, on a vocabulary of bytes."""

import pytest
from llguidance import LLMatcher, LLTokenizer

from surehand.formats.grammar import json_rules


@pytest.mark.parametrize(
    ("text", "admitted"),
    [('"café"', True), (r'"caf\u00e9"', True), (r'"\ud83c\udf39"', True), (r'"\ud83c"', False), (r'"\u00"', False)],
)
def test_a_string_may_escape_any_whole_character(text, admitted):
    matcher = LLMatcher(LLTokenizer("byte"), f"start: {next(iter(json_rules({'type': 'string'})))}", log_level=0)
    assert (matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()) is admitted
