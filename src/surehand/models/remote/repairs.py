"""Undo what servers' parsers do to a call. Nothing here completes a value, or guesses between two tools."""

import re
from typing import Any

from ...formats.dialects import Tools, find_tool

_OPEN = "<tool_call>"
_CLOSE = "</tool_call>"
_GEMMA_QUOTE = '<|"|>'
_WRAPPED_NAME = re.compile(
    r"(?:[\s:-]|call:|to=|<function=|functions?[./:])*"
    r"(?P<name>[\w.-]+?)"
    r"(?::\d+|\(\))?\s*(?:>|<\|.*|</\w+>?)?\s*",
    re.DOTALL,
)
_CHANNEL = re.compile(r"(commentary|analysis|json)+$")  # what stays of gpt-oss's header without its special tokens
_BARE_CALL = re.compile(r"(?:call:)?([\w.-]+)(?:\[ARGS\])?\{.*\}(?:<tool_call\|>)?", re.DOTALL)
_LINE_WITH_OBJECT = re.compile(r"^(?=\{)", re.MULTILINE)
_STRAY_TAG = re.compile(r"</?tool_call>|<tool_call\|>")
_LONGEST_NAME = 200


def real_name(written: str, offered: Tools) -> str:
    """The name of the tool that is meant, or else what was written. `offered` has the names that the model saw."""
    candidates = [written]
    if len(written) <= _LONGEST_NAME and (wrapped := _WRAPPED_NAME.fullmatch(written)):
        candidates += [wrapped["name"], _CHANNEL.sub("", wrapped["name"])]
    for name in candidates:
        if tool := find_tool(name, offered):
            return tool.name
    return written


def without_quote_tokens(value: Any) -> Any:
    if isinstance(value, dict):
        return {without_quote_tokens(key): without_quote_tokens(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_quote_tokens(item) for item in value]
    if isinstance(value, str):
        return value.removeprefix(_GEMMA_QUOTE).removesuffix(_GEMMA_QUOTE)
    return value


def without_stray_tags(text: str) -> str:
    """For the text beside calls that the server has read."""
    return _STRAY_TAG.sub("", text).strip()


def with_opening_tag(text: str, offered: Tools) -> str:
    """Models leave the tag out, and servers strip it as a special token."""
    bare = _BARE_CALL.fullmatch(text.strip())
    if bare and find_tool(bare[1], offered):
        return _OPEN + text.strip()
    is_only_closed = text.rstrip().endswith(_CLOSE) and _OPEN not in text and "<function=" not in text
    if is_only_closed:
        return _LINE_WITH_OBJECT.sub(_OPEN, text, count=1)
    return text


def closing_calls(thought: str) -> str:
    """The calls at the very end of a thought that the model forgot to close. Earlier ones are only drafts."""
    thought = thought.rstrip().removesuffix("</think>")
    rest = thought
    while rest.rstrip().endswith(_CLOSE) and _OPEN in rest:
        rest = rest[: rest.rindex(_OPEN)]
    return thought[len(rest) :]
