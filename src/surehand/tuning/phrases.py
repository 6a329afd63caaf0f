"""Have the teacher word each kind of request and answer a few times. The wordings become templates."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from ..core.messages import Call
from ..core.values import as_text
from ..core.words import is_chinese, terms
from ..policy.catalogue import Card, Parameter, label, subject
from ..policy.evidence import fold, mentions
from ..policy.language import commands, content
from .teacher import Teacher
from .values import fill, is_key, is_variable, leaves, to_slots
from .wording import LANGUAGES, TASKS
from .world import Link, World, choices

MAX_LINKS = 3  # in one chain
MAX_CHAINS = 12  # that the teacher words; the others are put together from its other wordings
MAX_FACTS = 3  # in a result whose facts are each asked for alone
_EMPTY_WORDS = terms("a an the of get find check look up is are s in from their that and to for its by id now i you")
_INVENTED = re.compile(r"[\d@{}\[\]]|\b(X|XYZ|ABC)\b")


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
        return world.cards[self.start].required + later

    def variables(self, world: World) -> tuple[str, ...]:
        return tuple(dict.fromkeys(p.name for p in self.given(world) if is_variable(p)))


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
            if parameter in route.given(world) and not is_variable(parameter):
                seen = [call.arguments[parameter.name] for call in world.examples[name] if call.arguments]
                plain = all(is_variable(p) or choices(world.cards[name], p) for p in world.cards[name].required)
                options[parameter.name] += (choices(world.cards[name], parameter) if plain else []) or seen
    count = min(4, max(map(len, options.values()), default=1))
    return [{name: values[i % len(values)] for name, values in options.items()} for i in range(count)]


def _on_topic(world: World, own: Card, line: str, given: Sequence[Parameter]) -> bool:
    """A small teacher drifts: to another tool's goal, or to a change where a look-up was wanted."""
    if is_chinese(line) != is_chinese(own.tool.description):
        return True
    if any(other.verb and other is not own and commands(line, other.verb) for other in world.cards.values()):
        return False
    if own.verb and not is_chinese(line):
        return bool(terms(own.verb) & terms(line))
    labels = terms(" ".join(parameter.name for parameter in given))
    topics = {other.tool.name: _topic(world, other) for other in world.cards.values()}
    if terms(line) & (topics[own.tool.name] - labels or topics[own.tool.name]):
        return True
    return len(said := content(line) - labels) > 1 and not any(said & topic for topic in topics.values())


def _topic(world: World, own: Card) -> set[str]:
    keys = " ".join(key for call in world.examples[own.tool.name] for key, _ in leaves(call.result))
    return terms(f"{own.tool.name} {own.tool.description} {keys}") - _EMPTY_WORDS


def _wishes(world: World, own: Card) -> list[str]:
    """The tool's goal or, if it returns several facts, each of those as a goal of its own."""
    goal, [call, *_] = own.tool.description or label(own.tool.name), world.examples[own.tool.name]
    keys = list(dict.fromkeys(key for key, value in leaves(call.result) if value not in call.arguments.values()))
    return [f"{goal} Only: {label(key)}" for key in keys] if own.reads and 1 < len(keys) <= MAX_FACTS else [goal]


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


def _phrases(
    world: World, teacher: Teacher, language: str, route: Route, count: int, bare: bool, loose: bool
) -> Iterator[Phrase]:
    """A `loose` wording avoids the words of the tool and of its choices."""
    own, given = world.cards[route.goal], route.given(world)
    values = {} if bare else {p.name: world.named(p)[0] for p in given if is_variable(p) and world.named(p)}
    known = [value for parameter in given if is_variable(parameter) for value in world.named(parameter)]
    questions, task = _questions(world, route, values, loose), TASKS["loose" if loose else "requests"]
    for question, fixed in questions:
        number = max(2, count // len(questions))
        for line in teacher.lines(task, f"{question}\nWrite {number} in {language}.", number):
            text = to_slots(line, values)
            rest = fill(to_slots(text, fixed), dict.fromkeys(values | fixed, " "))
            stated = all(
                _implies(line, p, fixed[p.name]) or (loose and _hints_at(rest, own, p))
                for p in given
                if p.name in fixed
            )
            free = any(p.free for p in given)
            named = {f"{{{name}}}" in text for name in values}
            stray = any(mentions(fold(rest), value) for value in known)
            complete = len(named) < 2 and (free or not (stray or _INVENTED.search(rest)))
            apt = free or _on_topic(world, own, rest, [] if bare else given)
            apt &= not _mislabels(text, route)
            if stated and complete and apt and is_chinese(line) == (language == "Chinese"):
                yield Phrase(text, route, fixed, bare or named == {False})


def _mislabels(text: str, route: Route) -> bool:
    """Whether a chain's request calls its value what only a later step finds, as in "order {customer_id}"."""
    later = set[str]().union(*(subject(link.parameter) for link in route.links))
    labelled = re.findall(r"(\w+)(?: (?i:ID|number|code))?:? \{(\w+)\}", text)
    return any(terms(word) & (later - subject(name)) for word, name in labelled)


def _hints_at(line: str, own: Card, parameter: Parameter) -> bool:
    """A request may mean a choice in other words, if it has words of its own and names no other choice."""
    options = choices(own, parameter) if parameter.name in own.parameters else []
    said = content(line) - own.words - terms(" ".join(own.parameters))
    return bool(options and said) and said.isdisjoint(terms(" ".join(map(as_text, options))))


def _implies(line: str, parameter: Parameter, value: Any) -> bool:
    """Whether the request shows this argument. A translated choice, and a yes or no, cannot be checked."""
    if isinstance(value, bool) or (parameter.closed and is_chinese(line) != is_chinese(as_text(value))):
        return True
    wanted = content(" ".join(as_text(leaf).removesuffix(".0") for _, leaf in leaves(value)))
    return len(wanted & terms(line)) >= len(wanted) * (0.5 if parameter.free else 1)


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
    for route in singles + chains[:MAX_CHAINS]:
        book.phrases += _phrases(world, teacher, name, route, count, bare=False, loose=False)
    for bare, loose in ((True, False), (False, True), (True, True)):
        for route in singles:
            if route.variables(world) or not bare:
                book.phrases += _phrases(world, teacher, name, route, count, bare, loose)
    for route in singles:
        if text := _answer(teacher, name, _distinct(world.examples[route.goal])):
            book.answers[route.goal] = text
    about = f"Tools: {' '.join(own.tool.description for own in world.cards.values())[:600]}\nWrite"
    named = set().union(*(terms(own.verb or "") for own in world.cards.values()))
    served = [  # for each tool, its own words and those of its requests
        own.words.union(*(content(phrase.text) for phrase in book.phrases if phrase.route.goal == own.tool.name))
        for own in world.cards.values()
    ]
    if not any(own.takes_any_text for own in world.cards.values()):  # a search may serve anything
        for line in teacher.lines(TASKS["unserved"], f"{about} {wordings} in {name}.", wordings):
            if not terms(line) & named and not any(len(content(line) & words) > 1 for words in served):
                book.unserved.append((line, book.words["unable"]))
        for line in teacher.lines(TASKS["knowledge"], f"{about} 3 in {name}.", 3):
            question, _, answer = map(str.strip, line.partition("|"))
            book.unserved += [(question, answer)] * bool(question and answer)
    return book


def _distinct(calls: Sequence[Call]) -> Call:
    """An example whose values can be told apart in a sentence, and call for no wording of their own."""
    return min(calls, key=lambda call: sum(value in (0, 1) for _, value in leaves(call.result)))


def other_values(world: World, teacher: Teacher) -> dict[str, list[Any]]:
    """For each variable that is a name and no code: the known values, and some more of the teacher's."""
    pools: dict[str, list[Any]] = {}
    for own in world.cards.values():
        for parameter in filter(is_variable, own.required):
            if parameter.name not in pools and (known := world.named(parameter)):
                pools[parameter.name] = known
                if not is_key(known[0], parameter.name) and parameter.kind == "string":
                    question = f"{label(parameter.name)} of {own.tool.name}, such as {known[0]}. Write 8."
                    more = [line for line in teacher.lines(TASKS["values"], question, 8) if len(line) <= 40]
                    pools[parameter.name] = list(dict.fromkeys(known + more))
    return pools
