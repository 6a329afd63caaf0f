"""The wrong writes that a model really makes in a written conversation. Its check learns more from these."""

import json
import re
from contextlib import aclosing
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..core.messages import Call, current_turn
from ..core.model import Model, Reply, Request
from ..core.tools import Tool
from ..policy.identifiers import is_identifier
from ..support.threads import wait
from .journal import Journal
from .progress import counter
from .rows import Row

_TEMPERATURE = 0.7
_MAX_TOKENS = 90
_DATE_OR_TIME = re.compile(r"[\d:T -]+")


def _has_one_form(tool: Tool, name: str, value: Any) -> bool:
    """Free text may be right in other words."""
    if isinstance(value, int | float) or is_identifier(name, value):
        return True
    is_choice = "enum" in tool.spec["function"]["parameters"]["properties"].get(name, {})
    return is_choice or (isinstance(value, str) and bool(_DATE_OR_TIME.fullmatch(value)))


def _contradicts(tool: Tool, call: Call, right: Call) -> bool:
    given = {name: value for name, value in right.arguments.items() if name in call.arguments}
    return any(call.arguments[name] != value and _has_one_form(tool, name, value) for name, value in given.items())


def is_wrong_write(row: Row, index: int, call: Call) -> bool:
    """Whether it can be none of the calls that the turn still makes, from reply `index` on."""
    tool = next((tool for tool in row.tools if tool.name == call.name), None)
    if tool is None or tool.effects == "read":
        return False
    rest = takewhile(lambda message: message.role != "user", row.messages[index:])
    to_come = [each for message in rest if message.role == "assistant" for each in message.calls]
    return all(_contradicts(tool, call, right) for right in to_come if right.name == call.name)


class Sampler:
    """`weights` tells the model from others whose samples the journal may hold."""

    def __init__(self, model: Model, weights: str, journal: Path) -> None:
        self._model = model
        self._weights = weights
        self._journal = Journal(journal)
        self.bar = counter("Sampling the model", None, " replies")

    def with_mistakes(self, row: Row) -> Row:
        """A sampled mistake takes the place of the written ones at its step."""
        labels = dict(row.labels)
        for index, message in enumerate(row.messages):
            if message.role != "assistant" or not row.label(index).taught:
                continue
            if wrong := tuple(call for call in self._sample(row, index) if is_wrong_write(row, index, call)):
                labels[index] = replace(row.label(index), wrong_calls=wrong)
        return replace(row, labels=labels)

    def _sample(self, row: Row, index: int) -> list[Call]:
        before = row.messages[:index]

        def ask(seed: int) -> str:
            sampling = {"temperature": _TEMPERATURE, "seed": seed}
            request = Request(before, row.tools, max_tokens=_MAX_TOKENS, sampling=sampling, today=row.today)
            return json.dumps([(call.name, call.arguments) for call in wait(self._first_call(request))])

        said = [(message.text, *map(str, message.calls)) for message in before]
        identity = ascii([self._weights, said, [tool.spec for tool in row.tools], row.today])
        answer = self._journal.answer(identity, current_turn(before)[0].text, ask)
        self.bar.update()
        return [Call(name, arguments) for name, arguments in json.loads(answer)]

    async def _first_call(self, request: Request) -> tuple[Call, ...]:
        """A reply in words is not read to its end."""
        await self._model.load()
        stream: Any = self._model.generate(request)
        async with aclosing(stream):
            async for item in stream:
                if isinstance(item, Reply):
                    return item.calls[:1]
                if isinstance(item, str) and item.strip():
                    break
        return ()
