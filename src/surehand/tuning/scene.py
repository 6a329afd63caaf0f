"""One conversation in the making. Its calls and results agree with each other, and with what the user said."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.messages import Call, Message
from ..core.openai import ERROR
from ..core.values import as_text, result_text
from ..support.words import is_chinese
from .cards import label
from .phrases import Phrasebook, Route, slots
from .values import codes_in, fill, jitter, leaves, like, offered, swap
from .world import World


class Impossible(Exception):
    """These tools, or these wordings, allow no such conversation."""


@dataclass(frozen=True)
class Stage:
    world: World
    routes: list[Route]
    pools: dict[str, list[Any]]
    book: Phrasebook
    held_out: bool
    chance: random.Random


def _echoes(value: str, argument: Any) -> bool:
    """Whether a result repeats an argument, perhaps in a longer form or in the other language."""
    text = as_text(argument)
    return text.casefold() in value.casefold() or is_chinese(value) != is_chinese(text)


class Scene:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.world, self.book, self.chance = stage, stage.world, stage.book, stage.chance
        self.messages: list[Message] = []
        self._results: dict[str, Call] = {}

    def pick(self, options: Sequence[Any]) -> Any:
        if not options:
            raise Impossible
        return self.chance.choice(options)

    def words(self, name: str, **values: Any) -> str:
        options = self.book.words[name]
        return fill(options if isinstance(options, str) else self.pick(options), values)

    def values(self, route: Route) -> dict[str, Any]:
        """What the user gives. Training and testing share no identifier, and no name if there are two or more."""
        return {name: self._value(name) for name in route.variables(self.world)}

    def _value(self, name: str) -> Any:
        pool = self.stage.pools.get(name, [])
        value = self.pick(pool)
        if self.world.is_key(name, value) or type(value) is int:
            return like(value, self.stage.held_out, self.chance, keep=1)  # its letters may tell its kind
        return self.pick([value for i, value in enumerate(pool) if (i % 4 == 1) == self.stage.held_out] or pool)

    def _call(self, name: str, known: dict[str, Any], needs: str | None) -> Call:
        """The call, with an example's result made over to its arguments. `needs` is a key that it must offer."""
        own = self.world.cards[name]
        call = Call(name, own.tool.mend({p.name: known[p.name] for p in own.required}))
        if str(call) not in self._results:
            examples = [c for c in self.world.examples[name] if needs is None or needs in offered(c.result)]
            exact = [p.name for p in own.required if not (p.variable or p.closed)]
            examples = [c for c in examples if all(c.arguments.get(p) == call.arguments[p] for p in exact)]
            example = self.pick([c for c in examples if c.arguments == call.arguments] or examples)
            changes = {}
            links = (link for route in self.stage.routes for link in route.links if link.source == name)
            takers = {link.key: link.parameter for link in links if link.parameter in self.stage.pools}
            for key, value in [] if exact else leaves(example.result):  # else the result was computed from them
                for code in [value] if self.world.is_key(key, value) else codes_in(value):
                    changes[code] = like(code, self.stage.held_out, self.chance)
                if type(value) in (int, float) and value not in changes:
                    changes[value] = jitter(value, self.chance)
                if isinstance(value, str) and value not in changes:
                    if key in call.arguments and _echoes(value, example.arguments.get(key)):
                        changes[value] = call.arguments[key]
                    elif key in takers:  # a name that never varied would be learnt by heart
                        changes[value] = self._value(takers[key])
            for key, old in example.arguments.items():
                if key in call.arguments and isinstance(old, str | int) and not isinstance(old, bool):
                    changes[old] = call.arguments[key]
            self._results[str(call)] = replace(call, result=swap(example.result, changes))
        return self._results[str(call)]

    def plan(self, route: Route, given: dict[str, Any]) -> list[Call]:
        """The route's calls with their results. Nothing joins the conversation yet."""
        keys = [*(link.key for link in route.links), None]
        calls = [self._call(route.start, given, keys[0])]
        for link, needs in zip(route.links, keys[1:], strict=True):
            if link.key not in (offers := offered(calls[-1].result)):
                raise Impossible
            calls.append(self._call(link.target, given | {link.parameter: offers[link.key]}, needs))
        return calls

    def say(self, role: Any, text: str) -> None:
        self.messages.append(Message(role, text))

    def step(self, *calls: Call) -> None:
        done = [replace(call, id=f"call_{len(self.messages)}_{i}") for i, call in enumerate(calls)]
        self.messages.append(Message("assistant", "", tuple(Call(c.name, c.arguments, c.id) for c in done)))
        for call in done:
            text = ERROR + call.error if call.error else result_text(call.result)
            self.messages.append(Message("tool", text, (call,)))

    def follow(self, *plans: Sequence[Call]) -> None:
        """Make the plans' calls side by side, each only once in the conversation."""
        for depth in range(max(map(len, plans))):
            made = {str(message.calls[0]) for message in self.messages if message.role == "tool"}
            if new := {
                str(plan[depth]): plan[depth] for plan in plans if plan[depth:] and str(plan[depth]) not in made
            }:
                self.step(*new.values())

    def answer(self, *calls: Call) -> None:
        self.say("assistant", self.book.words["space"].join(map(self._report, calls)))

    def _report(self, call: Call) -> str:
        """The teacher's sentence or a plain one. The plain one also suits a result with unforeseen fields."""
        template, values = self.book.answers.get(call.name), slots(call)
        fits = template and values and set(re.findall(r"\{([^{}]*)\}", template)) <= values.keys()
        if fits and template and values and (call.name not in self.world.made_up or self.chance.random() < 0.5):
            return fill(template, values)
        facts = [(key, value) for key, value in leaves(call.result) if value not in call.arguments.values()]
        facts = (facts or list(leaves(call.result)))[:12]
        if len(facts) == 1 and not facts[0][0] and as_text(facts[0][1]).endswith((".", "。")):
            return as_text(facts[0][1])
        told = ", ".join(self.words("fact", label=label(key or "result"), value=value) for key, value in facts)
        subject = ", ".join(map(as_text, call.arguments.values()))
        if self.world.cards[call.name].writes or not subject:
            return self.words("done", facts=told) if subject else told[:1].upper() + told[1:] + "."
        return self.words("facts", subject=subject, facts=told)
