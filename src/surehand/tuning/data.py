"""Make the rows: conversations from the templates, under several tool lists."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.messages import Call, Message
from ..core.tools import Tool
from ..support.errors import UsageError
from .cards import words
from .kinds import SHARES, first_call
from .phrases import other_values, routes, write_phrasebook
from .rows import Row, check
from .scene import Impossible, Scene, Stage
from .teacher import Teacher
from .wording import DISTRACTORS
from .world import World

TEST_ROWS = 30
_LISTS = 3  # other tool lists than the user's own; each costs training the time to read it
_ATTEMPTS = 30


@dataclass(frozen=True)
class Order:
    rows: int = 600
    wordings: int = 5
    languages: tuple[str, ...] = ("en",)
    instructions: str = ""
    seed: int = 0


def one_parameter_tool(about: dict[str, Any]) -> Tool:
    name = about["parameter"]
    schema = {"type": "object", "properties": {name: {"type": "string"}}, "required": [name]}
    return Tool(about["name"], about["description"], schema, effects="read")


def _conversations(
    stages: Sequence[Stage], count: int, tools: tuple[Tool, ...], kinds: Mapping[Callable[[Scene], None], int] = SHARES
) -> Iterator[Row]:
    """A kind that these tools do not allow leaves its share to the others."""
    chance, shares, made = stages[0].chance, dict(kinds), dict.fromkeys(kinds, 0)
    seen: set[str] = set()
    while shares and sum(made.values()) < count:
        kind = min(shares, key=lambda kind: (made[kind] + 0.5) / shares[kind])
        for _ in range(_ATTEMPTS):
            scene = Scene(chance.choice(stages))
            try:
                kind(scene)
                row = check(Row(tuple(scene.messages), tools, kind.__name__.replace("_", " ")))
            except (Impossible, ValueError):
                continue
            if not (scene.stage.held_out and row.messages[0].text in seen):
                seen.add(row.messages[0].text)
                made[kind] += 1
                yield row
                break
        else:
            del shares[kind]


def _renamed(name: str, style: int) -> str:
    parts = words(name) or [name]
    return ("_".join(reversed(parts)), parts[0] + "".join(map(str.title, parts[1:])), f"api_{name}")[style % 3]


def _vary(rows: Sequence[Row], tools: Sequence[Tool], style: int, chance: random.Random) -> Iterator[Row]:
    """The rows under one other list: in another order, half of it renamed, and with a stranger that is used too."""
    stranger = DISTRACTORS[style % len(DISTRACTORS)]
    names = {tool.name: _renamed(tool.name, style) for tool in chance.sample(tools, (len(tools) + 1) // 2)}
    listed = [*(replace(tool, name=names.get(tool.name, tool.name)) for tool in tools), one_parameter_tool(stranger)]
    if len({tool.name for tool in listed}) < len(listed):
        yield from rows
        return
    chance.shuffle(listed)
    for row in rows:
        renamed = (
            replace(m, calls=tuple(replace(call, name=names.get(call.name, call.name)) for call in m.calls))
            for m in row.messages
        )
        yield Row(tuple(renamed), tuple(listed), row.kind)
    for request, value, result, answer in stranger["examples"] if rows else ():
        call = Call(stranger["name"], {stranger["parameter"]: value}, "call_1")
        messages = (
            Message("user", request),
            Message("assistant", "", (call,)),
            Message("tool", result, (replace(call, result=result),)),
            Message("assistant", answer),
        )
        yield Row(messages, tuple(listed), "other tool")


def make_rows(world: World, tools: Sequence[Tool], teacher: Teacher, order: Order) -> tuple[list[Row], list[Row]]:
    """The rows for training, and those for testing. `world` has been explored."""
    chance, pools, found = random.Random(order.seed), other_values(world, teacher), routes(world)
    books = [write_phrasebook(world, teacher, language, order.wordings) for language in order.languages]
    if not any(book.phrases for book in books):
        raise UsageError(
            "The teacher wrote no usable request for any tool; teacher.jsonl has its answers. "
            "Describe the tools more fully, or name a larger --teacher."
        )
    parts = [book.split() for book in books]
    stages = [[Stage(world, found, pools, part[held], held, chance) for part in parts] for held in (False, True)]
    short = order.rows * 3 // 5  # each costs a quarter of a whole conversation
    train = list(_conversations(stages[0], order.rows - short, tuple(tools)))
    train += _conversations(stages[0], short, tuple(tools), {first_call: 1})
    asked = {message.text for row in train for message in row.messages}
    test = [row for row in _conversations(stages[1], TEST_ROWS, tuple(tools)) if row.messages[0].text not in asked]
    chance.shuffle(train)
    varied, train = train[: len(train) // 3], train[len(train) // 3 :]
    for style in range(_LISTS):
        train += _vary(varied[style::_LISTS], tools, style, chance)
    head = (Message("system", order.instructions),) * bool(order.instructions)
    train, test = ([replace(row, messages=head + row.messages) for row in rows] for rows in (train, test))
    return train, test
