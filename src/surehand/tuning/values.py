"""Find, replace and vary the values in requests and results."""

import json
import random
import re
import string
import zlib
from collections.abc import Mapping
from typing import Any

from ..core.values import as_text
from ..policy import identifiers

_TOKEN = re.compile(r"[A-Za-z0-9][\w.+@-]*[A-Za-z0-9]", re.ASCII)
_SYLLABLES = [consonant + vowel for consonant in "bdfhjklmnprstvwyz" for vowel in "aeiou"]
_DOMAINS = ("example.com", "example.org", "example.net", "mail.example.com")
IN_TEXT = "#"  # the key of a code that stands inside a text


def leaves(data: Any) -> list[tuple[str, Any]]:
    return [(key, value) for key, value in identifiers.leaves(data) if value is not None]


def is_code(value: Any) -> bool:
    """Whether it is an identifier by its shape alone."""
    return identifiers.is_identifier("", value)


def codes_in(value: Any) -> list[str]:
    """Identifiers inside a text. A short number there is more likely a year or an amount."""
    tokens = _TOKEN.findall(value) if isinstance(value, str) and not is_code(value) else []
    return [token for token in tokens if is_code(token) and not (token.isdigit() and len(token) < 5)]


def offered(result: Any) -> dict[str, Any]:
    """The values that another call could take. A key that occurs twice would leave the choice open."""
    pairs = [(key, value) for key, value in leaves(result) if not isinstance(value, bool)]
    pairs += [(IN_TEXT, code) for _, value in pairs for code in codes_in(value)]
    keys = [key for key, _ in pairs]
    return {key: value for key, value in pairs if keys.count(key) == 1}


def pattern(value: Any) -> str:
    """Matches the value in a text, but not as a part of a longer word or number."""
    text = re.escape(as_text(value))
    if isinstance(value, float) and "e" not in text:
        text = text.removesuffix(r"\.0") + r"(?:\.0+)?" if value.is_integer() else text + "0*"
    return rf"(?<![A-Za-z0-9])(?<!\d[.,]){text}(?![A-Za-z0-9]|[.,]\d)"


def to_slots(text: str, values: Mapping[str, Any]) -> str:
    """The text with `{name}` in the place of each value."""
    names = sorted((name for name in values if as_text(values[name])), key=lambda name: -len(as_text(values[name])))
    finder = "|".join(f"({pattern(values[name])})" for name in names)
    return re.sub(finder, lambda m: f"{{{names[(m.lastindex or 1) - 1]}}}", text, flags=re.I) if names else text


def fill(template: str, values: Mapping[str, Any]) -> str:
    return re.sub(r"\{([^{}]*)\}", lambda m: as_text(values[m[1]]) if m[1] in values else m[0], template)


def swap(data: Any, changes: Mapping[Any, Any]) -> Any:
    """`data` with old values replaced by new ones, inside texts too."""
    if isinstance(data, dict):
        return {key: swap(item, changes) for key, item in data.items()}
    if isinstance(data, list):
        return [swap(item, changes) for item in data]
    if isinstance(data, str):
        slots = {f"\0{i}": old for i, old in enumerate(changes) if isinstance(old, str) or len(str(old)) > 2}
        return fill(to_slots(data, slots), {slot: changes[old] for slot, old in slots.items()})
    return data if isinstance(data, bool) else changes.get(data, data)


def is_held_out(value: Any) -> bool:
    return zlib.crc32(json.dumps(value).encode()) % 5 == 0


def like(value: Any, held_out: bool, chance: random.Random, keep: float = 0.7) -> Any:
    """Another identifier of the same shape, whose letters stay with the chance `keep`. Tests get their own."""

    def vary(found: re.Match[str]) -> str:
        text = found[0]
        if text.isdigit():
            kept = 2 if len(text) > 8 else 0  # the start of a long number often says what kind it is
            return text[:kept] + str(chance.randrange(10 ** (len(text) - kept - 1), 10 ** (len(text) - kept)))
        letters = string.ascii_uppercase if text.isupper() else string.ascii_lowercase
        return text if chance.random() < keep else "".join(chance.choices(letters, k=len(text)))

    for attempt in range(100):
        keep = keep if attempt < 50 else 0
        if "@" in str(value):
            new: Any = "".join(chance.choices(_SYLLABLES, k=chance.randint(1, 3))) + "@" + chance.choice(_DOMAINS)
        else:
            new = type(value)(re.sub(r"\d+|[A-Z]+|(?<=[\d-])[a-z]+", vary, str(value)))
        if is_held_out(new) == held_out:
            break
    return new


def jitter(number: float, chance: random.Random) -> float:
    """0 and 1 often mean no and yes, so they stay."""
    if number in (0, 1) or abs(number) > 1e15:
        return number
    new = number * chance.uniform(0.4, 1.6)
    return round(new) if isinstance(number, int) else round(new, min(4, len(repr(number).partition(".")[2])))
