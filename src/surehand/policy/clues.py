"""The values in a text or a result, each with what it is called there."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..core.messages import Call
from ..core.words import terms
from .catalogue import identifies, subject
from .language import content

_CODE = re.compile(
    r"(?<![A-Za-z0-9@._-])(?!(?<=\d,)\d{3}\b)"
    r"(?:[\w.+-]{1,64}@[\w.-]+\w|(?=[A-Za-z0-9_-]*\d)[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*|[A-Z]{1,3}\.\d+)"
    r"(?![A-Za-z0-9]|[.:,]\d)",
    re.ASCII,
)
_MEASURE = re.compile(
    r"\d{1,2}|\d{4}-\d\d(-\d\d)?(T.*)?|\d+(st|nd|rd|th|am|pm|[kmc]?[gml]|s|h)"
    r"|\d+-(digit|day|year|hour|minute|week|month|star)s?"
)
_LABEL = re.compile(
    r"(?:(?:my|our|the) ([A-Za-z]+) is|([A-Za-z]+)(?: (?:id|number|no\.?|code|reference)(?: is)?)?):? #?$",
    re.I,
)
_FIELD = re.compile(r" *(?:[-*] )?([A-Za-z][A-Za-z _]{0,28}): +(\S.*)")
_HEAD = re.compile(r"\W*(?:([A-Za-z]+) (\d{3,})(?=[:,]| [-(])|#(\d+)\b|(\d{3,9})[:.]? +[A-Z])")  # an item's number
_TAIL = re.compile(r"\([A-Za-z]+ \d+\) *$")
_FAINT = re.compile(r"\b([A-Za-z]{3,30}) (\d{1,4}|[A-Z]{2,6})(?![\w%/-]|[.:,]\d)")
_NO_KEYS = terms(
    """amount balance cents cost count currency distance due duration fee height length limit minutes paid percent price
    quantity rate size status sum total unit weight width year cm g gb kg km kwh m mb ml mm ms"""
)
_WRAPPERS = terms("data entries hits items list matches records response results rows")
MAX_CLUES = 400  # for each result


@dataclass(frozen=True)
class Clue:
    value: Any
    key: str  # its JSON key; empty if it stands in a text
    about: frozenset[str]  # what its key, or the word before it, says that it is
    call: Call | None  # whose result it is in; None if the user gave it
    within: str = ""  # the key of the object or list around it
    record: int = 0  # which item of a list it is in, from 1
    marked: bool = False  # it is written as an identifier, as in "#12"
    faint: bool = False  # a short number or initials in a result's prose, which is a key only if a tool takes its label

    @property
    def identifier(self) -> bool:
        return self.marked or identifies(self.key) or (isinstance(self.value, str) and is_code(self.value))

    @property
    def keylike(self) -> bool:
        """Whether it looks like a key, whatever it is called: a code, a slug, initials, a long whole number."""
        if terms(self.key) & _NO_KEYS:
            return self.identifier
        if isinstance(self.value, str):
            return self.identifier or bool(re.fullmatch(r"[a-z]+([-_][a-z]+)+|[A-Z]{2,6}", self.value))
        return type(self.value) is int and (self.identifier or self.value >= 100)

    @property
    def quantity(self) -> bool:
        return type(self.value) in (int, float) and not self.identifier


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text)) and not _MEASURE.fullmatch(text)


def in_text(text: str, call: Call | None, record: int = 0, topic: str = "") -> Iterator[Clue]:
    """`topic` is what a result's identifier is about if no word before it says so."""
    if call and (head := _HEAD.match(text)):
        yield Clue(head[head.lastindex or 0], "", frozenset(subject(head[1] or topic)), call, "", record, True)
        text = text[head.end(head.lastindex or 0) :]
    for found in _CODE.finditer(text):
        before = re.search(_LABEL, lead := text[max(0, found.start() - 40) : found.start()])
        word = (before[1] or before[2]) if before else ""
        label = "email" if "@" in found[0] else word if content(word) else ""
        marked = lead.endswith("#") or bool(before and re.search(r"(?i)\b(id|number|no|code|reference)\b", before[0]))
        if (is_code(found[0]) or marked) and (call is None or marked or not found[0].isdigit() or len(found[0]) > 4):
            yield Clue(found[0], "", frozenset(subject(label)), call, "", record, marked)
    for found in _FAINT.finditer(text) if call else ():
        yield Clue(found[2], "", frozenset(subject(found[1])), call, "", record, marked=True, faint=True)


def _has_code(line: str) -> bool:
    return any(not clue.faint for clue in in_text(line, Call("")))


def _structured(text: str) -> Any:
    """Lines of `Name: value` as one record, and lines with keys as a list."""
    lines = [line for line in text.splitlines()[:MAX_CLUES] if line.strip()]
    fields = {field[1]: field[2] for line in lines if (field := _FIELD.fullmatch(line))}
    forms = {re.sub(r"\S*\d\S*", lambda code: re.sub(r"\w+", "0", code[0]), value) for value in fields.values()}
    if len(fields) >= max(2, len(lines) - 1) and 2 * len(forms) > len(fields):  # a listing's values look alike
        return {"": [line for line in lines if not _FIELD.fullmatch(line)], **fields}
    keyed = sum(bool(_HEAD.match(line) or _TAIL.search(line)) or _has_code(line) for line in lines)
    return lines if keyed > 1 else text


def in_data(data: Any, key: str, owner: str, call: Call, record: int) -> Iterator[Clue]:
    if isinstance(data, str) and not (key or record):
        data = _structured(data)
    if isinstance(data, dict):
        for name, item in data.items():
            yield from in_data(item, name, key if terms(key) - _WRAPPERS else owner, call, record)
    elif isinstance(data, list):
        for i, item in enumerate(data, 1):
            yield from in_data(item, key, owner, call, record or (i if len(data) > 1 else 0))
    elif data is not None:
        data = str(data) if isinstance(data, int) and abs(data) > 1e30 else data  # too large to reckon with
        marked = isinstance(data, str) and bool(re.fullmatch(r"#\d+", data))
        about = frozenset(subject(key) or (subject(owner) if key else ()))
        yield Clue(data[1:] if marked else data, key, about, call, owner, record, marked)
        if isinstance(data, str) and " " in data and not re.fullmatch(r"[\d +()-]+", data):  # one number, in groups
            yield from in_text(data, call, record, key or owner)


def in_excerpt(text: str, call: Call) -> Iterator[Clue]:
    for i, found in enumerate(re.finditer(r"\{[^{}…]*\}", text), 1):
        try:
            yield from in_data(json.loads(found[0]), "", call.name, call, i)
        except ValueError:
            continue
