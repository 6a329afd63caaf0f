"""Have the teacher word each kind of request and answer a few times. The wordings become templates."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from ..core.messages import Call
from ..core.values import as_text
from ..policy.identifiers import mentions
from ..support.words import is_chinese, terms
from .cards import Card, Parameter, label, words
from .readback import NOTHING, ReadBack
from .teacher import Teacher
from .values import fill, leaves, to_slots
from .wording import LANGUAGES, TASKS
from .world import Link, World

MAX_LINKS = 3  # in one chain
MAX_CHAINS = 12  # that the teacher words; the others are put together from its other wordings
MAX_FACTS = 3  # in a result whose facts are each asked for alone
_INVENTED = re.compile(r"[\d@{}\[\]]")


@dataclass(frozen=True)
class Route:
    """From what the user gives to the tool that they want."""

    start: str
    links: tuple[Link, ...] = ()

    @property
    def tools(self) -> list[str]:
        return [self.start, *(link.target for link in self.links)]

    @property
    def goal(self) -> str:
        return self.tools[-1]

    def given(self, world: World) -> list[Parameter]:
        """The parameters that the user's request must supply."""
        later = [p for link in self.links for p in world.cards[link.target].required if p.name != link.parameter]
        return [*world.cards[self.start].required, *later]

    def variables(self, world: World) -> tuple[str, ...]:
        return tuple(dict.fromkeys(p.name for p in self.given(world) if p.variable))


@dataclass(frozen=True)
class Phrase:
    text: str  # with `{name}` for each variable that it gives
    route: Route
    fixed: dict[str, Any]  # the other arguments, which its words imply
    bare: bool  # it names the goal, and gives none of the variables


@dataclass
class Phrasebook:
    """One language's templates."""

    words: dict[str, Any]
    phrases: list[Phrase] = field(default_factory=list)
    unserved: list[tuple[str, str]] = field(default_factory=list)  # a request and its answer
    answers: dict[str, str] = field(default_factory=dict)

    def split(self) -> tuple["Phrasebook", "Phrasebook"]:
        """For training and for testing. Every fifth wording is held out, unless it is the first of its route."""
        parts = [Phrasebook(dict(self.words), answers=self.answers) for _ in range(2)]
        phrases = list({phrase.text.casefold(): phrase for phrase in self.phrases}.values())
        sides: dict[str, bool] = {}  # two routes may have the same wording
        for i, phrase in enumerate(phrases):
            spare = any(replace(earlier, text=phrase.text) == phrase for earlier in phrases[:i])
            parts[sides.setdefault(re.sub(r"\{.*?\}", "", phrase.text), i % 5 == 3 and spare)].phrases.append(phrase)
        for held, part in enumerate(parts):
            part.unserved = [pair for i, pair in enumerate(self.unserved) if (i % 5 == 3) == held]
            for name in ("given", "supply", "chat"):
                part.words[name] = [item for i, item in enumerate(self.words[name]) if (i % 5 == 3) == held]
        return parts[0], parts[1]


def routes(world: World) -> list[Route]:
    """The shortest way from each set of given values to each tool."""
    links, found = world.links(), dict[tuple[tuple[str, ...], str], Route]()
    level = [Route(name) for name, examples in world.examples.items() if examples]
    for _ in range(MAX_LINKS + 1):
        level = [route for route in level if found.setdefault((route.variables(world), route.goal), route) is route]
        level = [
            Route(route.start, (*route.links, link))
            for route in level
            for link in links
            if link.source == route.goal and link.target not in route.tools
            if link.parameter not in route.variables(world)
        ]
    return list(found.values())


def slots(call: Call) -> dict[str, Any] | None:
    """The values that an answer may name, if the result is flat enough for one sentence."""
    facts = list(leaves(call.result))
    flat = len(dict(facts)) == len(facts) <= 6 and not any(isinstance(value, bool) for _, value in facts)
    return call.arguments | dict(facts) if flat else None


def _variants(world: World, route: Route) -> list[dict[str, Any]]:
    """The arguments that a wording fixes: each of a few choices, or each example's."""
    options = defaultdict[str, list[Any]](list)
    for name in route.tools:
        for parameter in world.cards[name].required:
            if parameter in route.given(world) and not parameter.variable:
                seen = [call.arguments[parameter.name] for call in world.examples[name] if call.arguments]
                plain = all(p.variable or p.choices for p in world.cards[name].required)
                options[parameter.name] += (parameter.choices if plain else ()) or seen
    count = min(4, max(map(len, options.values()), default=1))
    return [{name: values[i % len(values)] for name, values in options.items()} for i in range(count)]


def _wishes(world: World, own: Card) -> list[str]:
    """The tool's goal or, if it returns several facts, each of those as a goal of its own."""
    goal, [call, *_] = own.tool.description or label(own.tool.name), world.examples[own.tool.name]
    keys = list(dict.fromkeys(key for key, value in leaves(call.result) if value not in call.arguments.values()))
    return [f"{goal} Only: {label(key)}" for key in keys] if not own.writes and 1 < len(keys) <= MAX_FACTS else [goal]


def _questions(world: World, route: Route, values: dict[str, Any], loose: bool) -> list[tuple[str, dict[str, Any]]]:
    """What to ask the teacher for a route, each with the arguments that its wordings will fix."""
    own, variants = world.cards[route.goal], _variants(world, route)
    goals = _wishes(world, own) if loose else [own.tool.description or label(route.goal)]
    through = "".join(f", and so its {world.label(link.parameter)}" for link in route.links[-1:])
    questions = []
    for goal, fixed in product(goals, variants[len(route.links) % len(variants) :][:1] if route.links else variants):
        listed = [f"{world.label(name)} = {as_text(value)}" for name, value in (values | fixed).items()]
        listed[:1] = [first + through for first in listed[:1]]
        questions.append((f"Goal: {goal}\nGiven: {', '.join(listed) or 'nothing'}", fixed))
    return questions


def _drafts(
    world: World, teacher: Teacher, language: str, route: Route, count: int, bare: bool, loose: bool
) -> Iterator[tuple[str, Phrase]]:
    """The lines that give the right values, each with its template. A `loose` one avoids the tool's own words."""
    given = route.given(world)
    known = {p.name: world.named(p) for p in given if p.variable}
    values = {} if bare else {name: found[0] for name, found in known.items() if found}
    free = any(p.free for p in given)
    questions, task = _questions(world, route, values, loose), TASKS["loose" if loose else "requests"]
    for question, fixed in questions:
        number = max(2, count // len(questions))
        for line in teacher.lines(task, f"{question}\nWrite {number} in {language}.", number):
            text = to_slots(line, values)
            named = {f"{{{name}}}" in text for name in values}
            if len(named) > 1 or _mislabels(text, route) or is_chinese(line) != (language == "Chinese"):
                continue
            rest = fill(to_slots(text, fixed), dict.fromkeys(values | fixed, " "))
            stray = any(mentions(rest, value) for found in known.values() for value in found)
            if free or not (stray or _INVENTED.search(rest)):
                yield line, Phrase(text, route, fixed, bare or named == {False})


def _mislabels(text: str, route: Route) -> bool:
    """Whether a chain's request calls its value what only a later step finds, as in "order {customer_id}"."""
    later = terms(" ".join(link.parameter for link in route.links))
    for before, name in re.findall(r"([^{}]*)\{(\w+)\}", text):
        others = [word for word in words(before) if not terms(word) & terms(name)]
        if others and terms(others[-1]) & later:
            return True
    return False


def _answer(teacher: Teacher, language: str, call: Call) -> str | None:
    if not (values := slots(call)):
        return None
    question = f"{call} returned {as_text(call.result)}\nIn {language}."
    for line in teacher.lines(TASKS["answer"], question, 1, 0.0):
        text = re.sub(r"[$€£¥](?=\{)", "", to_slots(line, values))
        said = [values[name] for name in values if f"{{{name}}}" in text]
        whole = all(value in said for _, value in leaves(call.result))
        if whole and not re.search(r"\d", fill(text, dict.fromkeys(values, ""))):
            return text
    return None


def write_phrasebook(world: World, teacher: Teacher, language: str, wordings: int) -> Phrasebook:
    """Questions of one task follow each other, so that a local teacher reads its examples once."""
    book, name, found = Phrasebook(LANGUAGES[language]), LANGUAGES[language]["name"], routes(world)
    singles, chains = [r for r in found if not r.links], [r for r in found if r.links]
    count = max(2, wordings * 3 // 5)
    drafts: list[tuple[str, Phrase]] = []
    for route in singles + chains[:MAX_CHAINS]:
        drafts += _drafts(world, teacher, name, route, count, bare=False, loose=False)
    for bare, loose in ((True, False), (False, True), (True, True)):
        for route in singles:
            if route.variables(world) or not bare:
                drafts += _drafts(world, teacher, name, route, count, bare, loose)

    reader = ReadBack(teacher, [own.tool for own in world.cards.values()])
    drafts = [(line, phrase) for line, phrase in drafts if reader.states(line, phrase.route.given(world), phrase.fixed)]
    book.phrases = [phrase for line, phrase in drafts if reader.asks_for(line, phrase.route.goal)]

    for route in singles:
        if text := _answer(teacher, name, _distinct(world.examples[route.goal])):
            book.answers[route.goal] = text
    if any(p.free for own in world.cards.values() for p in own.required):  # a search may serve anything
        return book
    about = f"Tools: {' '.join(own.tool.description for own in world.cards.values())[:600]}\nWrite"
    for line in teacher.lines(TASKS["unserved"], f"{about} {wordings} in {name}.", wordings):
        if reader.asks_for(line, NOTHING):
            book.unserved.append((line, book.words["unable"]))
    for line in teacher.lines(TASKS["knowledge"], f"{about} 3 in {name}.", 3):
        question, _, answer = map(str.strip, line.partition("|"))
        if question and answer:
            book.unserved.append((question, answer))
    return book


def _distinct(calls: Sequence[Call]) -> Call:
    """An example whose values can be told apart in a sentence, and call for no wording of their own."""
    return min(calls, key=lambda call: sum(value in (0, 1) for _, value in leaves(call.result)))


def other_values(world: World, teacher: Teacher) -> dict[str, list[Any]]:
    """For each variable that is a name and no code: the known values, and some more of the teacher's."""
    pools: dict[str, list[Any]] = {}
    for own in world.cards.values():
        for parameter in own.required:
            if parameter.variable and parameter.name not in pools and (known := world.named(parameter)):
                pools[parameter.name] = known
                if not world.is_key(parameter.name, known[0]) and parameter.kind == "string":
                    question = f"{label(parameter.name)} of {own.tool.name}, such as {known[0]}. Write 8."
                    more = [line for line in teacher.lines(TASKS["values"], question, 8) if len(line) <= 40]
                    pools[parameter.name] = list(dict.fromkeys(known + more))
    return pools
