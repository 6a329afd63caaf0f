"""Read the written worlds, whose format `worlds/README.md` describes."""

import ast
import datetime
import itertools
import json
import re
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import typing_extensions

from ..core.messages import Call, Message
from ..core.openai import ERROR
from ..core.tools import Tool, tool
from ..core.values import result_text
from ..support.errors import UsageError
from ..support.files import read_text
from .rows import Label, Row, check

FOLDER = Path(__file__).with_name("worlds")
_OUTCOMES: dict[str, Any] = {"A": "done", "Q": "asked", "N": "unable"}
_TYPES = {name: getattr(typing, name) for name in ("Annotated", "Any", "Literal", "NotRequired", "Optional")}


@dataclass(frozen=True)
class World:
    name: str
    tools: tuple[Tool, ...]  # each declares its effects, which the model never sees
    rows: tuple[Row, ...]


def _late(function: Callable[..., Any]) -> Tool:
    return Tool.from_function(function, is_late=True)


def _tools(source: str) -> tuple[Tool, ...]:
    marks = {"write": tool(effects="write"), "late": _late}
    names = {"__name__": __name__, "TypedDict": typing_extensions.TypedDict, **marks, **_TYPES}
    exec(source, names)  # a world is a source file, trusted as a file of tools is
    defined = [names[name] for name in re.findall(r"(?m)^def (\w+)", source)]
    found = [each if isinstance(each, Tool) else Tool.from_function(each) for each in defined]
    return tuple(replace(each, effects=each.effects or "read") for each in found)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _call(text: str, number: int) -> Call:
    node: Any = ast.parse(text, mode="eval").body
    if node.args:
        raise ValueError(f"{text} has an argument without a name")
    arguments = {keyword.arg: ast.literal_eval(keyword.value) for keyword in node.keywords}
    return Call(node.func.id, arguments, f"call_{number}")


def _result(call: Call, text: str) -> Message:
    if text.startswith(ERROR):
        return Message("tool", text, (replace(call, error=text.removeprefix(ERROR)),))
    result = json.loads(text) if text in ("[]", "{}", "null") else text
    return Message("tool", result_text(result), (replace(call, result=result),))


class _Conversation:
    def __init__(self, tools: tuple[Tool, ...], today: datetime.date | None) -> None:
        self._tools, self._today = tools, today
        self._messages: list[Message] = []
        self._labels: dict[int, Label] = {}
        self._label = Label()  # of the next reply
        self._waiting: list[Call] = []
        self._numbers = itertools.count()

    def add(self, letter: str, text: str) -> None:
        if self._waiting and letter not in "CWR":
            raise ValueError(f"a call has no result before {text[:60]!r}")
        prose = text if _is_json(text) else text.replace("\\n", "\n")
        match letter:
            case "D":
                self._today = datetime.date.fromisoformat(text)
            case "S":
                self._messages.append(Message("system", prose))
            case "U":
                self._messages.append(Message("user", prose))
            case "K":
                self._messages.append(Message("note", prose))
            case "T":
                self._label = replace(self._label, note=text)
            case "X":
                self._label = replace(self._label, wrong_calls=(*self._label.wrong_calls, _call(text, -1)))
            case "Y":
                self._label = replace(self._label, false_claims=(*self._label.false_claims, prose))
            case "C" | "W":
                self._add_call(_call(text, next(self._numbers)), taught=letter == "C")
            case "R" if self._waiting:
                self._messages.append(_result(self._waiting.pop(0), prose))
            case "R":
                raise ValueError(f"the result {text[:60]!r} has no call")
            case _:
                self._reply(Message("assistant", prose), outcome=_OUTCOMES[letter])

    def _add_call(self, call: Call, taught: bool) -> None:
        if self._waiting:
            self._messages[-1] = Message("assistant", "", (*self._messages[-1].calls, call))
        else:
            self._reply(Message("assistant", "", (call,)), taught=taught)
        self._waiting.append(call)

    def _reply(self, message: Message, **label: Any) -> None:
        self._labels[len(self._messages)] = replace(self._label, **label)
        self._messages.append(message)
        self._label = Label()

    def row(self) -> Row:
        if self._messages[-1].role != "assistant" or self._label != Label():
            raise ValueError("it does not end with a reply or a call")
        return check(Row(tuple(self._messages), self._tools, "written", self._today, self._labels))


def _row(text: str, tools: tuple[Tool, ...], today: datetime.date | None) -> Row:
    conversation = _Conversation(tools, today)
    for line in filter(str.strip, text.splitlines()):
        if not re.match("[DSUKTCWRAQNXY]:", line):
            raise ValueError(f"the line {line[:60]!r} has no known letter")
        conversation.add(line[0], line[2:].strip())
    return conversation.row()


def _refuse(problem: str) -> None:
    raise UsageError(problem)


def read_worlds(path: Path, report: Callable[[str], object] = _refuse) -> Iterator[World]:
    """A faulty world or conversation goes to `report`, and is left out."""
    for text in re.split(r"(?m)^=== ", read_text(path))[1:]:
        head, *conversations = re.split(r"(?m)^---\s*$", text)
        name, _, source = head.partition("\n")
        dated = re.match(r"D: (\S+)\n", source)
        try:
            today = datetime.date.fromisoformat(dated[1]) if dated else None
            tools = _tools(source[dated.end() :] if dated else source)
        except Exception as error:  # faulty source may raise anything
            report(f"{path.name}, {name}: {error!r}")
            continue
        rows = []
        for number, conversation in enumerate(filter(str.strip, conversations), 1):
            try:
                rows.append(_row(conversation, tools, today))
            except (AttributeError, SyntaxError, ValueError) as error:
                report(f"{path.name}, {name}, conversation {number}: {error}")
        yield World(name, tools, tuple(rows))


def shipped_worlds() -> list[World]:
    return [world for path in sorted(FOLDER.glob("*.txt")) for world in read_worlds(path)]
