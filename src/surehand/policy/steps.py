"""Which steps may still be missing when the model would rather answer. Only reads are added unasked."""

import re
from collections.abc import Iterator

from ..core.words import terms
from .catalogue import Card, Parameter, is_a_change, words
from .clues import is_code
from .conditions import witnesses
from .evidence import BY_LABEL, Evidence, fold, mentions
from .goals import asks_more, is_settled, open_goals, seems_unfinished, wished_first
from .language import ASKS_FOR_KEY, commands, content, forbids, is_general, is_personal, names_something
from .leads import (
    directories,
    in_focus,
    is_fed,
    is_linked,
    is_ready,
    leads,
    name_finders,
    new_clues,
    producers,
    stands_at_a_fork,
)

MAX_CALLS = 6  # in a turn, after which only the model itself adds any
MAX_MISSES = 2  # tools that may reject a value before we stop trying it on others


def missing_steps(evidence: Evidence, urge: float) -> Iterator[list[Card]]:
    """Groups of tools to try, the best grounded first. `urge` is 1 where the model's wish to call starts to count."""
    if (files := evidence.turn[0].files) and not any(file.handle in evidence.passed for file in files):
        yield [card for card in _unused(evidence) if card.tool.media or (card.takes_any_text and not evidence.results)]
    if not evidence.results:
        yield [card for card in _unused(evidence) if _describes_the_subject(evidence, card)]
        yield _ordered_writes(evidence) if len(evidence.turn) < len(evidence.messages) - 1 else []
        if evidence.instructions or urge >= (10 if is_general(evidence.question) else 2):
            yield first_steps(evidence)
        elif urge >= 0.1:
            yield _anchored(evidence)
            yield [card for card in _unused(evidence) if content(card.tool.name) & content(evidence.question)]
    elif not evidence.latest:  # the model has answered, and was asked to do it again
        return
    elif all(map(evidence.in_vain, evidence.latest)):
        yield _given(evidence)
        if may_go_on(evidence) and evidence.open_names:
            yield name_finders(evidence)
            yield directories(evidence)
        if evidence.fruitful and len(evidence.calls) - len(evidence.fruitful) <= MAX_MISSES:  # a wrong turn: go back
            yield from wished_first(evidence, [c for c in _safe(evidence) if _has_found_value(evidence, c)])
        takers = _other_takers(evidence, insist=urge >= 5)
        yield [card for card in takers if any(p.identifier or p.kind == "integer" for p in card.required)]
        yield takers
    elif may_go_on(evidence):
        goals = open_goals(evidence)
        supplied = [c for c in goals if c.verb or not c.required or is_linked(evidence, c) or is_fed(evidence, c)]
        yield [card for card in supplied if is_ready(evidence, card)]
        lacking = [p for card in goals for p in card.required if p.identifier and not is_labelled(evidence, card, p)]
        yield [card for parameter in lacking for card in producers(evidence, parameter) if not card.required]
        if any(evidence.changed(m.calls[0]) for m in evidence.latest) and not asks_more(evidence):
            return
        if not is_settled(evidence):
            yield name_finders(evidence)
        yield _named(evidence)
        yield _ordered_writes(evidence)
        if goals or not is_settled(evidence):
            linked = [card for card in _safe(evidence) if is_linked(evidence, card)]
            if urge >= 1:
                yield from wished_first(evidence, linked or further_steps(evidence, urge >= 5))
            elif goals or seems_unfinished(evidence):
                yield from wished_first(evidence, linked)


def first_steps(evidence: Evidence, lacking: Parameter | None = None) -> list[Card]:
    """Reads that could supply a value which the model had to make up."""
    question, asked = evidence.question, content(evidence.question)
    unknown = asked.difference(*(card.vocabulary for card in evidence.cards.values()))
    unknown = {word for word in unknown if not is_a_change(word)}
    unnamed = unknown.isdisjoint(terms(" ".join(re.findall(r"[A-Z][a-z]+", question)))) or is_personal(question)
    searchable = (
        not unnamed or names_something(question) or evidence.found or (len(unknown) >= 2 and not is_personal(question))
    )
    cards = [c for c in _unused(evidence) if (c.words & asked if all(p.closed for p in c.required) else searchable)]
    makers = [card for card in (producers(evidence, lacking) if lacking else ()) if card in cards or not card.required]
    keyed = [c for c in cards if any(p.identifier or (p.keyed and leads(evidence, c, p)) for p in c.required)]
    keyed = [card for card in keyed if any(p.identifier for p in card.required)] or keyed
    about = [card for card in cards if lacking and lacking.identifier and lacking.subject & card.words]
    keyed = [] if makers and evidence.fruitful else keyed
    named = [card for card in cards if card in name_finders(evidence)]
    lists = directories(evidence) if searchable and may_go_on(evidence) else []
    lists = lists if evidence.open_names or (lacking and lacking.keyed and not evidence.fruitful) else []
    return [card for card in _unused(evidence) if card in makers or card in keyed] or named or lists or about or cards


def further_steps(evidence: Evidence, insist: bool) -> list[Card]:
    """Reads that could work on the last results, such as a calculator. To `insist` is to try a search too."""
    unused = _unused(evidence)
    return [
        card
        for card in _safe(evidence)
        if _is_called_for(evidence, card, insist)
        if is_linked(evidence, card)
        or ("code" in card.parameters and card.takes_any_text)
        or (card in unused and (is_fed(evidence, card) or card.takes_any_text or not card.required))
    ]


def look_ups_of(evidence: Evidence, sentence: str) -> list[Card]:
    """Reads for a key that an answer would hand to the user in place of what it stands for."""
    if ASKS_FOR_KEY.search(evidence.question) or any(map(evidence.changed, evidence.calls)):
        return []
    said, new = fold(sentence), [clue for call in evidence.fruitful for clue in new_clues(evidence, call)]
    if any(not clue.keylike and mentions(said, clue.value) for clue in new):
        return []
    return [
        card
        for card in _safe(evidence)
        for parameter in card.required
        for clue in leads(evidence, card, parameter)
        if clue.call and clue.keylike and mentions(said, clue.value)
        if not mentions(f"{evidence.said} {evidence.passed}", clue.value)
    ]


def checks(evidence: Evidence) -> list[Card]:
    """Reads that the results lead to, which may yet settle a condition."""
    safe = _safe(evidence)
    named = [card for card in witnesses(evidence) if card in safe and _has_found_value(evidence, card)]
    return named or [card for card in _unused(evidence) if _has_found_value(evidence, card)]


def _anchored(evidence: Evidence) -> list[Card]:
    """Reads for a code in the question, or for a name beside a word of the tools'."""
    question = evidence.question
    codes = [clue for clue in evidence.clues if not clue.call and not clue.value.isdigit() and clue.value in question]
    coded = [
        c for c in _unused(evidence) for p in c.required if p.identifier and any(evidence.fit(x, p) for x in codes)
    ]
    topical = any(card.vocabulary & content(question) for card in evidence.cards.values())
    return coded or (name_finders(evidence) if topical else [])


def _describes_the_subject(evidence: Evidence, card: Card) -> bool:
    """A marked read for any query: the agent's only tool, or one whose description has the question's words."""
    alone = len(evidence.cards) == 1 and "query" in card.parameters and not evidence.found
    about = len(card.words & content(evidence.question)) > 1
    return card.tool.effects == "read" and card.takes_any_text and (alone or about)


def _is_called_for(evidence: Evidence, card: Card, insist: bool) -> bool:
    """A tool that takes any text, or none, fits any question. So the question must speak of it, unless it reckons."""
    reckons = card.words & terms("arithmetic calculate calculator expression") or "code" in card.parameters
    fits = any(not p.closed for p in card.required) and (insist or not card.takes_any_text)
    return bool(reckons or fits) or bool(card.words & evidence.unanswered)


def is_labelled(evidence: Evidence, card: Card, parameter: Parameter) -> bool:
    return any(evidence.fit(clue, parameter) == BY_LABEL for clue in leads(evidence, card, parameter))


def _has_found_value(evidence: Evidence, card: Card) -> bool:
    found = (clue for parameter in card.required for clue in leads(evidence, card, parameter))
    return any(clue.call and not mentions(evidence.said, clue.value) for clue in found)


def may_go_on(evidence: Evidence) -> bool:
    return len(evidence.calls) < MAX_CALLS and not stands_at_a_fork(evidence)


def _safe(evidence: Evidence) -> list[Card]:
    """Reads that could be called now."""
    cards = evidence.cards.values() if may_go_on(evidence) else ()
    return [card for card in cards if card.reads and is_ready(evidence, card) and not _leads_back(evidence, card)]


def _leads_back(evidence: Evidence, card: Card) -> bool:
    """A search by name for the kind of thing that is already at hand."""
    topic = content(card.tool.name) - terms("search lookup by name")
    held = any(topic <= terms(call.name) for call in evidence.fruitful if call.name != card.tool.name)
    return card.finds_by_name and bool(topic) and held and not evidence.open_names


def _unused(evidence: Evidence) -> list[Card]:
    return [card for card in _safe(evidence) if not any(call.name == card.tool.name for call in evidence.calls)]


def _given(evidence: Evidence) -> list[Card]:
    """Reads for an identifier in the question that no tool has accepted yet, going by the word before it."""
    question, accepted = fold(evidence.question), fold([call.arguments for call in evidence.fruitful])
    given = [
        c for c in evidence.clues if not c.call and mentions(question, c.value) and not mentions(accepted, c.value)
    ]
    tried = {name for call in evidence.calls for name in call.arguments}
    return [
        card
        for card in _unused(evidence)
        for clue in given
        if any(evidence.fit(clue, p) == BY_LABEL and p.name not in tried for p in card.required)
        or (not card.required and clue.about & card.words)
    ]


def _named(evidence: Evidence) -> list[Card]:
    """Reads that the request or the instructions speak of, in words that nothing has accounted for."""
    called = [evidence.cards[call.name] for call in evidence.fruitful if call.name in evidence.cards]
    clues = [clue for call in evidence.calls for clue in in_focus(evidence, call)]
    answered = [terms(clue.key) for clue in clues if not clue.identifier and not evidence.claimed(clue)]
    asked = content(f"{evidence.question} {evidence.instructions}") - terms(evidence.passed)
    asked = asked.difference(*answered, *(terms(card.tool.name) for card in called))
    undescribed = asked.difference(*(card.words for card in called))
    return _given(evidence) + [c for c in _unused(evidence) if asked & terms(c.tool.name) or undescribed & c.words]


def _other_takers(evidence: Evidence, insist: bool) -> list[Card]:
    """After a read rejected a value that nothing labels: the reads that take another value of that shape."""
    misses = [message.calls[0] for message in evidence.results if evidence.in_vain(message)]
    if len(misses) > MAX_MISSES or not (own := evidence.cards.get(misses[-1].name)) or own.tool.approval:
        return []
    tried = {name for call in misses for name in call.arguments}
    values = [
        str(value)
        for name, value in misses[-1].arguments.items()
        if isinstance(value, str | int)
        and name in own.parameters
        and evidence.best_fit(value, own.parameters[name]) < BY_LABEL
    ]
    return [
        card
        for card in _unused(evidence)
        for value in values
        if len(misses) == 1 or insist or is_code(value)
        for p in card.required
        if p.name not in tried and p.takes(value) and not p.closed
        if (
            p.identifier or (p.keyed and value.isdigit() == (p.kind == "integer"))
            if is_code(value)
            else not p.identifier
        )
    ]


def _is_spelt_out(evidence: Evidence, card: Card) -> bool:
    """The question has a word of this tool's that no other has, as "aloud". It counts only for a tool that converts."""
    others = (other.words for other in evidence.cards.values() if other is not card)
    return "to" in words(card.tool.name) and bool((card.words & evidence.unanswered).difference(*others))


def _ordered_writes(evidence: Evidence) -> list[Card]:
    """The one change that the user ordered in the tool's own word, and that only waited for a look-up."""
    if any(map(evidence.in_vain, evidence.latest)) or any(map(evidence.changed, evidence.calls)):
        return []
    ordered = [
        card
        for card in evidence.cards.values()
        if card.verb and not forbids(evidence.question, card.verb)
        if commands(evidence.question, card.verb)
        or (card.tool.effects == "idempotent" and _is_spelt_out(evidence, card))
    ]
    return ordered if len(ordered) == 1 and is_ready(evidence, ordered[0]) else []
