"""Which steps may still be missing when the model would rather answer."""

import re

from ..core.messages import Call
from ..core.words import terms
from .catalogue import Card, Parameter, identifies, words
from .conditions import check_condition
from .evidence import Clue, Evidence, came_to_nothing, fold, is_code, mentions
from .language import commands, content, forbids, is_chinese, is_personal, names_something
from .leads import fresh_values, in_focus, is_ambiguous, is_ready, leads, producers

MAX_CALLS = 6  # in a turn, after which only the model itself adds any
MAX_MISSES = 2  # tools that may reject a value before we stop trying it on others


def safe_steps(evidence: Evidence) -> list[Card]:
    """Reads that could be called now."""
    if len(evidence.calls) >= MAX_CALLS or any(is_ambiguous(evidence, m.calls[0]) for m in evidence.latest):
        return []
    return [card for card in evidence.cards.values() if card.reads and is_ready(evidence, card)]


def new_steps(evidence: Evidence) -> list[Card]:
    return [card for card in safe_steps(evidence) if not any(call.name == card.tool.name for call in evidence.calls)]


def _wanted(evidence: Evidence) -> list[str]:
    """The tools that the model first went for, and lacked a value for."""
    first = evidence.results[0]
    return [call.towards for call in evidence.calls if call.towards] + (
        [first.calls[0].name] if came_to_nothing(first) else []
    )


def _new(evidence: Evidence, call: Call) -> list[Clue]:
    return [clue for clue in in_focus(evidence, call) if not mentions(evidence.said, clue.value)]


def open_goals(evidence: Evidence) -> list[Card]:
    reached = {call.name for call in evidence.fruitful}
    return [evidence.cards[name] for name in _wanted(evidence) if name not in reached and name in evidence.cards]


def ready_goals(evidence: Evidence) -> list[Card]:
    """Open goals that the last results may have supplied a value for."""
    if any(is_ambiguous(evidence, m.calls[0]) for m in evidence.latest) or len(evidence.calls) >= MAX_CALLS:
        return []
    return [
        card
        for card in open_goals(evidence)
        if is_ready(evidence, card) and (_linked(evidence, card) or _fed(evidence, card) or card.verb)
    ]


def _linked(evidence: Evidence, card: Card) -> bool:
    new = [clue for message in evidence.latest for clue in _new(evidence, message.calls[0])]
    return any(clue in new for parameter in card.required for clue in leads(evidence, card, parameter))


def _fed(evidence: Evidence, card: Card) -> bool:
    return any(fresh_values(evidence, card, parameter) for parameter in card.required)


def possible_steps(evidence: Evidence) -> list[Card]:
    """New reads that could work on the last results, such as a calculator."""
    return [card for card in new_steps(evidence) if _fed(evidence, card) or any(p.free for p in card.required)]


def seems_unfinished(evidence: Evidence) -> bool:
    """A goal is open, or the request has words that nothing accounts for."""
    if is_chinese(evidence.question):  # its words cannot be held against English tools: go on only from a bare link
        return bool(open_goals(evidence)) or all(len(_new(evidence, m.calls[0])) == 1 for m in evidence.latest)
    return bool(open_goals(evidence) or unanswered(evidence))


def is_settled(evidence: Evidence) -> bool:
    """The last step made a change, or brought a value under a name that the question asks for."""
    asked = content(evidence.question) - terms(fold([call.arguments for call in evidence.calls]))
    for message in evidence.latest:
        [call] = message.calls
        if call.name in evidence.cards and evidence.cards[call.name].verb:
            return True
        if call.name in _wanted(evidence) and not any(evidence.claimed(clue) for clue in _new(evidence, call)):
            return True
        for clue in in_focus(evidence, call):
            takers = [card for card, _ in evidence.claimed(clue) if card.tool.name != call.name]
            if (
                clue.about & asked
                and clue.key
                and not (takers or identifies(clue.key) or mentions(evidence.said, clue.value))
            ):
                return True
    return False


def unanswered(evidence: Evidence) -> set[str]:
    """The request's words that neither a called tool nor a result accounts for."""
    covered = set[str]()
    for message in evidence.results:
        [call] = message.calls
        if not came_to_nothing(message) and call.name in evidence.cards:
            card = evidence.cards[call.name]
            covered |= card.words | terms(f"{message.text} {' '.join(card.parameters)} {fold(call.arguments)}")
    return {word for word in content(evidence.question) - covered if not word.isdigit() and len(word) > 1}


def given_steps(evidence: Evidence) -> list[Card]:
    """New reads for an identifier in the question that no tool has accepted yet, going by the word before it."""
    passed = fold([call.arguments for call in evidence.fruitful])
    given = [
        c
        for c in evidence.clues
        if not c.call and mentions(fold(evidence.question), c.value) and not mentions(passed, c.value)
    ]
    tried = {name for call in evidence.calls for name in call.arguments}
    return [
        card
        for card in new_steps(evidence)
        for clue in given
        if any(evidence.fit(clue, p) == 2 and p.name not in tried for p in card.required)
        or (not card.required and clue.about & card.words)
    ]


def named_steps(evidence: Evidence) -> list[Card]:
    """Tools not yet called that the request or the instructions speak of, or whose identifier the user gave."""
    called = [evidence.cards.get(call.name) for call in evidence.fruitful]
    asked = content(f"{evidence.question} {evidence.instructions}") - _answered_keys(evidence)
    asked -= terms(fold([call.arguments for call in evidence.calls]))
    asked = asked.difference(*(terms(card.tool.name) for card in called if card))
    described = set[str]().union(*(card.words for card in called if card))
    claimants = given_steps(evidence)
    return [
        card
        for card in new_steps(evidence)
        if card in claimants or asked & terms(card.tool.name) or (asked - described) & card.words
    ]


def _answered_keys(evidence: Evidence) -> set[str]:
    """Words that name a value in this turn's results which no tool takes further."""
    clues = [clue for m in evidence.results for clue in in_focus(evidence, m.calls[0])]
    return {word for clue in clues if not clue.identifier and not evidence.claimed(clue) for word in terms(clue.key)}


def linked_steps(evidence: Evidence) -> list[Card]:
    """Tools that take a value which the last step has just brought."""
    return [card for card in safe_steps(evidence) if _linked(evidence, card)]


def other_takers(evidence: Evidence, insist: bool) -> list[Card]:
    """After a read rejected a value of the user's: the reads that take another kind of value of that shape."""
    misses = [m.calls[0] for m in evidence.results if came_to_nothing(m)]
    if len(misses) > MAX_MISSES:
        return []
    miss, tried = misses[-1], {name for call in misses for name in call.arguments}
    if not (own := evidence.cards.get(miss.name)):
        return []
    takers = []
    for name, value in miss.arguments.items():
        labelled = any(
            fold(c.value) == fold(value) and evidence.fit(c, own.parameters[name]) == 2
            for c in evidence.clues
            if name in own.parameters
        )
        if not labelled and isinstance(value, str | int):
            takers += [
                card
                for card in new_steps(evidence)
                if len(misses) == 1 or insist or is_code(str(value))
                if any(
                    p.name not in tried and p.takes(value) and p.identifier == is_code(str(value)) and not p.closed
                    for p in card.required
                )
            ]
    return takers


def first_steps(evidence: Evidence, lacking: Parameter | None = None) -> list[Card]:
    """Reads that could supply a value which the model had to make up."""
    asked = content(evidence.question)
    unknown = asked.difference(*(card.words for card in evidence.cards.values()))
    anchored = (
        names_something(evidence.question)
        or evidence.found
        or (len(unknown) >= 2 and not is_personal(evidence.question))
    )
    cards = [card for card in new_steps(evidence) if (anchored if card.required else card.words & asked)]
    keyed = [card for card in cards if any(parameter.identifier for parameter in card.required)]
    makers = producers(evidence, lacking) if lacking else []
    return [card for card in cards if card in keyed or card in makers] or cards


def ordered_writes(evidence: Evidence) -> list[Card]:
    """Changes that the user ordered in the tool's own word, and that only waited for a look-up."""
    if (
        not evidence.latest
        or any(map(came_to_nothing, evidence.latest))
        or check_condition(evidence) not in ("none", "true")
    ):
        return []
    if any(evidence.cards[call.name].verb for call in evidence.calls if call.name in evidence.cards):
        return []
    found = [
        card
        for card in evidence.cards.values()
        if card.verb and commands(evidence.question, card.verb) and not forbids(evidence.question, card.verb)
        if is_ready(evidence, card)
    ]
    return found if len(found) == 1 else []


def next_page(evidence: Evidence) -> Call | None:
    """The same call for the next page, while a name in the question has not turned up."""
    if len(evidence.latest) != 1 or len(evidence.calls) >= MAX_CALLS:
        return None
    [call] = evidence.latest[0].calls
    card = evidence.cards.get(call.name)
    if not (card and not card.verb and isinstance(call.result, dict)):
        return None
    names = [
        n
        for n in re.findall(r"(?<=[^.?!] )[A-Z][\w-]+|\b\w*\d[\w-]*", evidence.question)
        if not mentions(fold(call.arguments), n)
    ]
    sought = (
        any(not mentions(evidence.found, name) for name in names)
        if names
        else not is_chinese(evidence.question) and bool(unanswered(evidence))
    )
    for name, parameter in card.parameters.items():
        if (
            sought
            and terms(name) & terms("page cursor offset token after")
            and not terms(name) & terms("size per limit")
        ):
            following = [v for k, v in call.result.items() if "next" in words(str(k)) and v and parameter.takes(v)]
            now = call.arguments.get(name, 1)
            totals = [v for k, v in call.result.items() if "pages" in words(str(k)) and isinstance(v, int)]
            more = any(v is True for k, v in call.result.items() if {"more", "next"} & set(words(str(k))))
            if (
                not following
                and "page" in name.lower()
                and isinstance(now, int)
                and (more or (totals and now < totals[0]))
            ):
                following = [now + 1]
            if following and following[0] is not True and following[0] != call.arguments.get(name):
                return Call(call.name, card.tool.mend(call.arguments | {name: following[0]}))
    return None
