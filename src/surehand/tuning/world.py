"""What the tools take and return: real calls where they may be run, and the teacher's guesses elsewhere."""

import inspect
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..agent.toolset import Toolset
from ..core.context import Context
from ..core.messages import Call, came_to_nothing, finished_calls
from ..core.values import as_text, shown
from ..policy.identifiers import is_identifier
from ..support.errors import ToolError, UsageError, suggest
from ..support.threads import wait
from .cards import Card, Parameter, label, make_cards, words
from .rows import Row
from .teacher import Teacher
from .values import leaves, offered, swap
from .wording import TASKS

MAX_CALLS = 150  # of each tool that may be run
_ENOUGH = 8  # examples of one tool
_LONG = 600  # characters of a result that costs more training time than it teaches
_SHORT = 200  # characters of a result that may only say that nothing was found
_NONSENSE = {"string": "zq-90173", "integer": 9017356}
_RETURNS = {"dict": "object", "list": "array", "str": "string", "int": "integer", "float": "number", "bool": "boolean"}


@dataclass(frozen=True)
class Link:
    """What `source` returns under `key` is what `target` takes as `parameter`."""

    source: str
    key: str
    target: str
    parameter: str


@dataclass(frozen=True)
class _Probe:
    """A tool that may be run, and that has one open parameter to try values on."""

    name: str
    parameter: Parameter  # as the teacher saw it
    fixed: dict[str, Any]
    picky: bool  # it refuses nonsense


def signature(own: Card) -> str:
    names = (f"{p.name}: {p.description}".removesuffix(": ") for p in own.required)
    return f"{own.tool.name}({', '.join(names)}): {own.tool.description}"


class World:
    def __init__(self, toolset: Toolset, execute: Collection[str] = ()) -> None:
        for name in set(execute) - toolset.tools.keys():
            raise UsageError(f"--execute names {name!r}, which is not among the tools. {suggest(name, toolset.tools)}")
        self._toolset, self._state = toolset, dict[Any, Any]()
        self._tools = [tool for tool in toolset.tools.values() if not tool.media]
        reads = [tool.name for tool in self._tools if tool.effects == "read" and not tool.approval]
        self.runnable = [tool.name for tool in self._tools if tool.function and tool.name in (*reads, *execute)]
        self.cards: dict[str, Card] = {}
        """Filled by `explore`."""
        self.examples: dict[str, list[Call]] = {tool.name: [] for tool in self._tools}
        self.errors: dict[str, Call] = {}
        """How each tool really refuses a value."""
        self.made_up: list[str] = []
        self._labels: dict[str, str] = {}
        self._tried: dict[str, dict[str, Call | None]] = {tool.name: {} for tool in self._tools}
        self._probes: list[_Probe] = []

    def _run(self, name: str, arguments: dict[str, Any]) -> Call | None:
        """None if the call is invalid, or may not be run."""
        tried, call, context = self._tried[name], Call(name, arguments), Context(state=self._state)
        if str(call) not in tried and name in self.runnable and len(tried) < MAX_CALLS:
            with suppress(ToolError):
                done, _ = wait(self._toolset.execute(call, self._toolset.bind(call, context), context, 30))
                tried[str(call)] = replace(done, result=shown(done.result))
        return tried.get(str(call))

    def _is_refused(self, call: Call) -> bool:
        """Whether it came to nothing, or got the same reply as nonsense did."""
        if came_to_nothing(call):
            return True
        if not (refusal := self.errors.get(call.name)):
            return False
        changes = {old: call.arguments.get(key) for key, old in refusal.arguments.items() if old in _NONSENSE.values()}
        return bool(swap(refusal.result, changes) == call.result)

    def _learn(self, call: Call | None) -> bool:
        if call is None or self._is_refused(call):
            return False
        known = self.examples[call.name]
        if call not in known and len(known) < _ENOUGH:
            known.append(replace(call, id="", result=_shortened(call.result)))
        return True

    def _try_nonsense(self, own: Card, teacher: Teacher) -> None:
        name = own.tool.name
        fixed = {p.name: p.choices[0] for p in own.required if p.choices}
        unknown = [p for p in own.required if not p.choices]
        if not unknown:
            self._learn(self._run(name, fixed))
        if len(unknown) != 1 or unknown[0].kind not in _NONSENSE:
            return
        [parameter] = unknown
        call = self._run(name, fixed | {parameter.name: _NONSENSE[str(parameter.kind)]})
        if call and (came_to_nothing(call) or _says_no(call, teacher)):
            self.errors[name] = call
        self._probes.append(_Probe(name, parameter, fixed, picky=call is None or name in self.errors))

    def _probe(self, entries: Sequence[Any]) -> None:
        """Try known values on each tool that takes one, until that brings no new results."""
        count = -1
        while count < (count := sum(map(len, self.examples.values()))):
            for probe in self._probes:
                found = [value for _, value in self._offers()] + list(entries) if probe.picky else []
                for value in self.named(probe.parameter) + found:
                    self._try_value(probe, value)

    def _try_value(self, probe: _Probe, value: Any) -> None:
        own, parameter = self.cards[probe.name], probe.parameter
        if len(self.examples[probe.name]) >= _ENOUGH or not parameter.takes(value):
            return
        call = self._run(probe.name, own.tool.mend(probe.fixed | {parameter.name: value}))
        if not (call and self._suits(call, parameter) and self._learn(call) and probe.picky):
            return
        # The tool refuses nonsense and took this value, which outweighs the teacher's guess.
        if parameter.free:
            parameter = replace(parameter, role="name")
        elif parameter.kind == "integer" and len(str(value)) > 2:
            parameter = replace(parameter, role="identifier")
        else:
            return
        required = tuple(parameter if p.name == parameter.name else p for p in own.required)
        self.cards[probe.name] = replace(own, required=required)

    def _suits(self, call: Call, parameter: Parameter) -> bool:
        """A query counts only if it comes back as a whole field of the result, and always as the same one."""
        if not parameter.free:
            return True
        asked = as_text(call.arguments[parameter.name]).casefold()
        echoes = [key for key, value in leaves(call.result) if as_text(value).casefold() == asked]
        keys = [key for key in echoes if key and key != parameter.name]
        return bool(keys) and self._labels.setdefault(parameter.name, keys[0]) in keys

    def label(self, name: str) -> str:
        """What a user would call a parameter."""
        return label(self._labels.get(name, name))

    def is_key(self, name: str, value: Any) -> bool:
        """Whether a value is an identifier. A number may only show that by the parameter that takes it."""
        if is_identifier(name, value):
            return True
        if type(value) is not int:
            return False
        keys = {p.name for own in self.cards.values() for p in own.required if p.identifier}
        return name in keys or any(key in keys and value == passed > 99 for key, passed in self._passed())

    def _alike(self, key: str, value: Any, parameter: Parameter) -> bool:
        """Whether a field suits a parameter by its name, as `order` and `order_no` suit `order_id`."""
        if not parameter.takes(value):
            return False
        if key == parameter.name:
            return True
        if not (parameter.identifier and self.is_key(key, value)):
            return False
        owners = [words(own.tool.name) for own in self.cards.values() if parameter in own.required]
        qualified = [[word, *words(parameter.name)] for owner in owners for word in owner]  # the `id` of `get_order`
        return _stem(key) == _stem(parameter.name) or words(key) in qualified

    def _passed(self) -> list[tuple[str, Any]]:
        return [pair for calls in self.examples.values() for call in calls for pair in call.arguments.items()]

    def _offers(self) -> Iterator[tuple[str, Any]]:
        for calls in self.examples.values():
            yield from (pair for call in calls for pair in leaves(call.result) if len(str(pair[1])) <= 40)

    def named(self, parameter: Parameter) -> list[Any]:
        """The values that have been passed or returned under this parameter's name, or one like it."""
        found = [value for key, value in [*self._passed(), *self._offers()] if key == parameter.name]
        found = found or [value for key, value in self._passed() if self._alike(key, value, parameter)]
        return list(dict.fromkeys(value for value in found if isinstance(value, str | int) and parameter.takes(value)))

    def _invent_arguments(self, own: Card, teacher: Teacher, earlier: list[dict[str, Any]]) -> dict[str, Any] | None:
        known = {p.name: p.choices or (self.named(p) if p.variable else []) for p in own.required}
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
        others = {p.name for other in self.cards.values() for p in other.required if p.variable}
        question = f"{call}: {own.tool.description}\nReturns: {hint or kind}"
        if not own.writes and kind in ("object", "array"):  # only a read feeds other tools
            question += f"\nField names in use: {', '.join(sorted(others))}"
        result = teacher.data(TASKS["result"], question, {"type": kind})
        return None if result is None else replace(call, result=result)

    def explore(self, teacher: Teacher, given: Sequence[Row], entries: Sequence[Any]) -> None:
        self.cards = make_cards(self._tools, teacher)
        for call in (call for row in given for call in finished_calls(row.messages) if call.name in self.cards):
            self._learn(call)
        for name in self.runnable:
            self._try_nonsense(self.cards[name], teacher)
        self._probe(entries)
        for name in self.cards:
            own = self.cards[name]
            wanted = 1 if all(p.variable or p.choices for p in own.required) else 3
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
            for call in calls if source in self.runnable or not self.cards[source].writes else ():
                passed = [as_text(value).casefold() for value in call.arguments.values()]
                for key, value in offered(call.result).items():
                    for target, own in self.cards.items():
                        for parameter in (p for p in own.required if p.variable):
                            accepted = any(c.arguments.get(parameter.name) == value for c in self.examples[target])
                            alike = self._alike(key, value, parameter)
                            new = target != source and as_text(value).casefold() not in passed
                            if new and self.examples[target] and (accepted or alike):
                                found[Link(source, key, target, parameter.name)] = True
        return list(found)


def _stem(name: str) -> list[str]:
    return words(name)[:-1] or words(name)


def _says_no(call: Call, teacher: Teacher) -> bool:
    """Some tools report a failure in an ordinary result."""
    result = as_text(call.result)
    if len(result) > _SHORT:
        return False
    return teacher.choose(TASKS["failure"], f"{call} returned {result}", ("succeeded", "failed")) == "failed"


def _shortened(result: Any) -> Any:
    if len(as_text(result)) <= _LONG:
        return result
    if isinstance(result, dict):
        return {key: _shortened(item) for key, item in list(result.items())[:12]}
    return [_shortened(item) for item in result[:2]] if isinstance(result, list) else as_text(result)[: _LONG // 2]
