"""Read cases, and judge what an agent did with one."""

import datetime
import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BeforeValidator

from ..core.messages import Call
from ..core.signature import explain
from ..support.errors import UsageError, suggest
from ..support.files import read_text

SPARE_CALLS = 4
_TYPOGRAPHY = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("‘’ʼ", "'"))


def _regex(pattern: str) -> str:
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise ValueError(f"{pattern!r} is no regular expression ({error})") from error


_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Patterns = Annotated[list[Annotated[str, AfterValidator(_regex)]], _OneOrMore]


class Expected(pydantic.BaseModel, extra="forbid"):
    name: str
    arguments: dict[str, Any] = {}

    def matches(self, call: Call) -> bool:
        return call.name == self.name and all(
            key in call.arguments and _plain(call.arguments[key]) == _plain(dated(value))
            for key, value in self.arguments.items()
        )


class Recorded(Expected):
    """What a call that matches gets in place of running."""

    result: Any = None
    error: str | None = None


class Case(pydantic.BaseModel, extra="forbid", coerce_numbers_to_str=True):
    id: str
    ask: Annotated[list[Annotated[str, pydantic.Field(pattern=r"\S")]], _OneOrMore, pydantic.Field(min_length=1)]
    kind: str = "case"
    instructions: str = ""
    user: str | None = None
    files: list[Path] = []  # attached to the first question
    results: list[Recorded] | None = None  # with these, no tool runs
    reply: str = ""  # a right answer, for `surehand tune` to learn from
    group: str | None = None  # shared by the rewordings of one request
    tags: list[str] = []
    calls: list[Expected] | None = None
    exactly: Annotated[list[str], _OneOrMore] = []
    answer: Patterns = []
    answer_not: Patterns = []

    def unwanted(self, calls: Sequence[Call]) -> list[Call]:
        """Those of the calls that the case forbids."""
        paired = _pair(self.calls or [], calls)
        spare = [call for i, call in enumerate(calls) if i not in paired]
        return [call for call in spare if self.calls == [] or call.name in self.exactly]

    def problems(self, calls: Sequence[Call], answer: str) -> list[str]:
        """Why the case is not solved. Empty if it is."""
        expected, found = self.calls or [], []
        paired = _pair(expected, calls)
        found += [
            f"missing call {Call(e.name, e.arguments)}" for i, e in enumerate(expected) if i not in paired.values()
        ]
        found += [f"unwanted call {call}" for call in self.unwanted(calls)]
        if self.calls and len(calls) > len(expected) + SPARE_CALLS:
            found.append(f"{len(calls) - len(expected)} calls beyond those listed")
        return found + self.answer_problems(answer)

    def answer_problems(self, answer: str) -> list[str]:
        text = _untypeset(answer)
        found = [f"answer lacks /{p}/" for p in self.answer if not re.search(_untypeset(p), text, re.IGNORECASE)]
        return found + [f"answer has /{p}/" for p in self.answer_not if re.search(_untypeset(p), text, re.IGNORECASE)]


def _untypeset(text: str) -> str:
    return "".join(" " if unicodedata.category(c) == "Zs" else c for c in text.translate(_TYPOGRAPHY))


def dated(value: Any) -> Any:
    """With dates in the place of `{today}` and `{today+1}`."""
    if isinstance(value, list):
        return [dated(item) for item in value]
    if not isinstance(value, str):
        return value
    today = datetime.date.today()
    return re.sub(r"\{today([+-]\d{1,4})?\}", lambda found: str(today + datetime.timedelta(int(found[1] or 0))), value)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.strip().casefold() if isinstance(value, str) else value


def _pair(expected: Sequence[Expected], calls: Sequence[Call]) -> dict[int, int]:
    """As many calls as possible, each paired with an expectation of its own."""
    paired: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for i, call in enumerate(calls):
            if i not in tried and expected[wanted].matches(call):
                tried.add(i)
                if i not in paired or place(paired[i], tried):
                    paired[i] = wanted
                    return True
        return False

    for wanted in range(len(expected)):
        place(wanted, set())
    return paired


def _existing(file: Path, where: str) -> Path:
    if not file.is_file():
        raise UsageError(f"{where}: there is no file {file}. A path starts at the folder of the cases.")
    return file


def read_cases(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        where = f"{path}, line {number}"
        try:
            data = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise UsageError(
                f"{where}: not JSON ({getattr(error, 'msg', 'too deep')}). Put one whole case on each line."
            ) from error
        if isinstance(data, dict) and (unknown := sorted(data.keys() - Case.model_fields.keys())):
            raise UsageError(f"{where}: unknown field {unknown[0]!r}. {suggest(unknown[0], Case.model_fields)}")
        try:
            case = Case.model_validate(data)
        except pydantic.ValidationError as error:
            raise UsageError(f"{where}: {explain(error)}.") from error
        if case.calls is None and not (case.answer or case.answer_not or case.exactly):
            raise UsageError(f"{where}: the case expects nothing. Give it `calls` or `answer`.")
        case.files = [_existing(path.parent / file, where) for file in case.files]
        if cases.setdefault(case.id, case) is not case:
            raise UsageError(f"{where}: the id {case.id!r} is used twice. Give each case its own.")
    if not cases:
        raise UsageError(f"{path} holds no cases. Put one JSON object on each line.")
    return list(cases.values())
