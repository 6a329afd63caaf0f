"""Find the identifiers of a call that have no source. An identifier is known by its shape."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..core.messages import Call, Message
from ..core.tools import Tool
from .sources import source_texts

_EMAIL = r"[^@\s]+@[^@\s]+\.\w+"
_PHONE = r"\+?\(?\d(?:\)?[ -]?\(?\d){7,15}"
_DIGITS = r"#?\d{4,}"
_CODE = r"[A-Za-z][A-Za-z_-]{0,15}(?:[-_]\d\d|\d{3})[\dA-Za-z_-]*"
_HASH = r"(?=.*\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,})*"
_IDENTIFIER = re.compile("|".join([_EMAIL, _PHONE, _DIGITS, _CODE, _HASH]))
_DATE = re.compile(
    r"[12]\d{3}(?:-\d\d){0,2}|20\d\d[01]\d[0-3]\d|[12]\d{3}-[12]\d{3}|[A-Za-z]{3,9}-20\d\d|\d\d?-\d\d?-\d{4}"
)
_KEY = re.compile(r"(?:^|_)ids?$|[a-z](?:Id|ID)s?$")  # how schemas name the key of a record
_LONGEST = 80


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value inside `value`, with the name that it stands under."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, str(key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, name)
    else:
        yield name, value


def is_identifier(name: str, value: Any) -> bool:
    if type(value) not in (str, int) or len(text := str(value)) > _LONGEST:
        return False
    if _KEY.search(name):
        is_placeholder = bool(_KEY.search(text))  # as in `your_order_id`
        return is_placeholder or any(map(str.isdigit, text))
    if not isinstance(value, str) or _DATE.fullmatch(text):
        return False
    return bool(_IDENTIFIER.fullmatch(text))


def mentions(text: str, value: Any) -> bool:
    """Whether `value` stands in `text` as a whole, letter case and separators aside."""
    characters = re.findall(r"[^\W_]", re.sub(r"^0+(?=\d)", "", str(value)[:200]))
    if not characters:
        return False
    body = r"[\W_]{0,2}".join(map(re.escape, characters))
    before = r"(?<!\d)0*" if characters[0].isdigit() else r"(?<![a-z])"
    after = r"(?!\d)" if characters[-1].isdigit() else r"(?![a-z])"
    return bool(re.search(before + body + after, text, re.IGNORECASE))


def _completes_a_number(messages: Sequence[Message], value: Any) -> bool:
    """People say "order 5531" for A-5531, and leave out a phone number's country code."""
    if re.fullmatch(r"\+[\d ()-]{9,}", str(value)):
        digits = re.sub(r"\D", "", value)
        numbers = [digits[length:] for length in (1, 2, 3)]
    else:
        numbers = re.findall(r"^[A-Za-z#_-]+0*(\d{2,})$", str(value))
    said = [message.text for message in messages if message.role == "user"]
    return any(mentions(text, number) for text in said for number in numbers)


def unsourced_identifier(messages: Sequence[Message], tool: Tool, call: Call) -> Any:
    """The first identifier that neither the conversation nor the tool's schema holds, or None."""
    for name, value in leaves(call.arguments):
        if not is_identifier(name, value) or _completes_a_number(messages, value):
            continue
        if value == name:  # the schema holds that, though not as a value
            return value
        texts = [json.dumps(tool.spec, ensure_ascii=False), *source_texts(messages, value)]
        if not any(mentions(text, value) for text in texts):
            return value
    return None
