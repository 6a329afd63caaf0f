"""What the tools take and return: real calls where they may be run, and the teacher's guesses elsewhere."""

import inspect
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..agent.toolset import Toolset
from ..core.errors import ToolError, UsageError, suggest
from ..core.messages import Call, Message, finished_calls
from ..core.schema import alternatives
from ..core.threads import wait
from ..core.tools import Context
from ..core.values import as_text, result_text, shown
from ..policy.catalogue import Card, Parameter, card, label, subject, words
from ..policy.evidence import came_to_nothing, fold
from .rows import Row
from .teacher import Teacher
from .values import is_variable, leaves, offered
from .wording import TASKS

MAX_CALLS = 150  # of each tool that may be run
_ENOUGH = 8  # examples of one tool
_LONG = 600  # characters of a result that costs more training time than it teaches
_RETURNS = {"dict": "object", "list": "array", "str": "string", "int": "integer", "float": "number", "bool": "boolean"}


@dataclass(frozen=True)
class Link:
    """What `source` returns under `key` is what `target` takes as `parameter`."""

    source: str
    key: str
    target: str
    parameter: str


class _Name(Parameter):
    """A query that has turned out to look things up by their name."""

    @property
    def free(self) -> bool:
        return False


def choices(own: Card, parameter: Parameter) -> list[Any]:
    options = alternatives(own.tool.parameters["properties"][parameter.name], own.tool.parameters)
    listed = [value for option in options for value in option.get("enum", [option.get("const")])]
    return [value for value in listed if value is not None]


def signature(own: Card) -> str:
    names = (f"{p.name}: {p.description}".removesuffix(": ") for p in own.required)
    return f"{own.tool.name}({', '.join(names)}): {own.tool.description}"


class World:
    def __init__(self, toolset: Toolset, execute: Collection[str] = ()) -> None:
        for name in set(execute) - toolset.tools.keys():
            raise UsageError(f"--execute names {name!r}, which is not among the tools. {suggest(name, toolset.tools)}")
        self._toolset, self._state = toolset, dict[Any, Any]()
        self.cards = {name: card(tool) for name, tool in toolset.tools.items() if not tool.media}
        reads = [name for name, own in self.cards.items() if own.tool.effects == "read" and not own.tool.approval]
        self.runnable = [n for n, own in self.cards.items() if own.tool.function and (n in reads or n in execute)]
        self.examples: dict[str, list[Call]] = {name: [] for name in self.cards}
        self.errors: dict[str, Call] = {}
        """How each tool really refuses a value."""
        self.made_up: list[str] = []
        self._labels: dict[str, str] = {}
        self._tried: dict[str, dict[str, Call | None]] = {name: {} for name in self.cards}

    def _run(self, name: str, arguments: dict[str, Any]) -> Call | None:
        """None if the call is invalid, or may not be run."""
        tried, call, context = self._tried[name], Call(name, arguments), Context(state=self._state)
        if str(call) not in tried and name in self.runnable and len(tried) < MAX_CALLS:
            with suppress(ToolError):
                done, _ = wait(self._toolset.execute(call, self._toolset.bind(call, context), context, 30))
                tried[str(call)] = replace(done, result=shown(done.result))
        return tried.get(str(call))

    def _learn(self, call: Call | None) -> bool:
        if call is None or came_to_nothing(Message("tool", result_text(call.result), (call,))):
            return False
        known = self.examples[call.name]
        if call not in known and len(known) < _ENOUGH:
            known.append(replace(call, id="", result=_shortened(call.result)))
        return True

    def _probe(self, entries: Sequence[Any]) -> None:
        """Try known values on each tool that takes one, until that brings no new results."""
        count = -1
        while count < (count := sum(map(len, self.examples.values()))):
            for own in (self.cards[name] for name in self.runnable):
                name, unknown = own.tool.name, [p for p in own.required if not choices(own, p)]
                fixed = {p.name: choices(own, p)[0] for p in own.required if p not in unknown}
                if not unknown:
                    self._learn(self._run(name, fixed))
                elif len(unknown) == 1 and (parameter := unknown[0]).kind in ("string", "integer"):
                    nonsense = "zq-90173" if parameter.kind == "string" else 9017356
                    refused = self._run(name, fixed | {parameter.name: nonsense})
                    picky = not refused or came_to_nothing(Message("tool", result_text(refused.result), (refused,)))
                    if refused and picky:
                        self.errors[name] = refused
                    found = [value for _, value in self._offers()] + list(entries) if picky else []
                    for value in self.named(parameter) + found:
                        if len(self.examples[name]) < _ENOUGH and parameter.takes(value):
                            call = self._run(name, own.tool.mend(fixed | {parameter.name: value}))
                            if call and self._suits(call, parameter) and self._learn(call) and picky:
                                self._looks_up(name, parameter, value)

    def _suits(self, call: Call, parameter: Parameter) -> bool:
        """A query counts only if it comes back as a whole field of the result, and always as the same one."""
        if not card(self.cards[call.name].tool).parameters[parameter.name].free:
            return True
        asked = fold(call.arguments[parameter.name])
        keys = [key for key, value in leaves(call.result) if key and key != parameter.name and fold(value) == asked]
        return bool(keys) and self._labels.setdefault(parameter.name, keys[0]) in keys

    def _looks_up(self, name: str, parameter: Parameter, value: Any) -> None:
        """The tool refuses nonsense and took this value, so the parameter is a name or a key, whatever it is called."""
        if parameter.free:
            parameter = _Name(**vars(parameter))
        elif parameter.kind == "integer" and len(str(value)) > 2:
            parameter = replace(parameter, identifier=True)
        own = self.cards[name]
        self.cards[name] = replace(own, parameters=own.parameters | {parameter.name: parameter})

    def label(self, name: str) -> str:
        """What a user would call a parameter. A bare `name` or `code` gets the last word of its tool's."""
        name, owners = self._labels.get(name, name), [own for own in self.cards.values() if name in own.parameters]
        noun = words(owners[0].tool.name)[-1:] if owners and not subject(name) else []
        return label(" ".join(dict.fromkeys([*noun, name])))

    def _offers(self) -> Iterator[tuple[str, Any]]:
        for calls in self.examples.values():
            yield from (pair for call in calls for pair in leaves(call.result) if len(str(pair[1])) <= 40)

    def named(self, parameter: Parameter) -> list[Any]:
        """The values that have been passed or returned under this parameter's name, or one like it."""
        passed = [pair for calls in self.examples.values() for call in calls for pair in call.arguments.items()]
        found = [value for key, value in [*passed, *self._offers()] if key == parameter.name]
        found = found or [value for key, value in passed if parameter.identifier and _alike(key, parameter)]
        return list(dict.fromkeys(value for value in found if isinstance(value, str | int) and parameter.takes(value)))

    def _invent_arguments(self, own: Card, teacher: Teacher, earlier: list[dict[str, Any]]) -> dict[str, Any] | None:
        known = {p.name: (choices(own, p) or (self.named(p) if is_variable(p) else [])) for p in own.required}
        arguments = {name: values[len(earlier) % len(values)] for name, values in known.items() if values}
        if lacking := [name for name in known if name not in arguments]:
            properties = {name: own.tool.parameters["properties"][name] for name in lacking}
            schema = own.tool.parameters | {"properties": properties, "required": lacking}
            unlike = f"\nUnlike: {json.dumps(earlier, ensure_ascii=False)}" * bool(earlier)
            written = teacher.data(TASKS["arguments"], signature(own) + unlike, schema, 0.7 * bool(earlier))
            arguments |= {name: written[name] for name in lacking if isinstance(written, dict) and name in written}
        with suppress(ToolError):
            call = Call(own.tool.name, own.tool.mend({name: arguments[name] for name in known if name in arguments}))
            self._toolset.bind(call, Context())
            return call.arguments
        return None

    def _invent_result(self, own: Card, call: Call, teacher: Teacher) -> Call | None:
        hint = ""
        with suppress(TypeError, ValueError):
            annotation = inspect.signature(own.tool.function or "").return_annotation  # type: ignore[arg-type]
            hint = "" if annotation is inspect.Signature.empty else inspect.formatannotation(annotation).strip("'")
        kind = _RETURNS.get(hint.partition("[")[0], "object")
        others = {p.name for other in self.cards.values() for p in other.required if is_variable(p)}
        question = f"{call}: {own.tool.description}\nReturns: {hint or kind}"
        if own.reads and kind in ("object", "array"):  # only a read feeds other tools
            question += f"\nField names in use: {', '.join(sorted(others))}"
        result = teacher.data(TASKS["result"], question, {"type": kind})
        return None if result is None else replace(call, result=result)

    def explore(self, teacher: Teacher, given: Sequence[Row], entries: Sequence[Any]) -> None:
        for call in (call for row in given for call in finished_calls(row.messages) if call.name in self.cards):
            self._learn(call)
        self._probe(entries)
        for name in self.cards:
            own = self.cards[name]
            wanted = 1 if all(is_variable(p) or choices(own, p) for p in own.required) else 3
            written = [call.arguments for call in self.examples[name]]
            for _ in range(wanted - len(written)):
                if (arguments := self._invent_arguments(own, teacher, written)) is None:
                    continue
                written.append(arguments)
                real = self._learn(self._run(name, arguments))
                if not real and self._learn(self._invent_result(own, Call(name, arguments), teacher)):
                    self.made_up += [name] * (name not in self.made_up)
                self._probe(entries)

    def links(self) -> list[Link]:
        """Where a read returns a new value that has a parameter's name, or that the other tool has accepted."""
        found = {}
        for source, calls in self.examples.items():
            for call in calls if self.cards[source].reads or source in self.runnable else ():
                passed = [as_text(value).casefold() for value in call.arguments.values()]
                for key, value in offered(call.result).items():
                    for target, own in self.cards.items():
                        for parameter in filter(is_variable, own.required):
                            accepted = any(c.arguments.get(parameter.name) == value for c in self.examples[target])
                            alike = _alike(key, parameter) and parameter.takes(value)
                            new = target != source and as_text(value).casefold() not in passed
                            if new and self.examples[target] and (accepted or alike):
                                found[Link(source, key, target, parameter.name)] = True
        return list(found)


def _alike(key: str, parameter: Parameter) -> bool:
    return key == parameter.name or bool(parameter.subject and subject(key) == parameter.subject)


def _shortened(result: Any) -> Any:
    if len(as_text(result)) <= _LONG:
        return result
    if isinstance(result, dict):
        return {key: _shortened(item) for key, item in list(result.items())[:12]}
    return [_shortened(item) for item in result[:2]] if isinstance(result, list) else as_text(result)[: _LONG // 2]
