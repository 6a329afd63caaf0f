"""Whether the message that opens a turn has anything to do with the tools."""

import re
from collections.abc import Sequence

from ..core.messages import Call
from ..core.words import terms
from .catalogue import words
from .evidence import Evidence, mentions
from .language import (
    asks_for_wording,
    asks_meaning,
    content,
    greets,
    is_general,
    is_personal,
    is_small_talk,
    names_something,
    only_remarks,
    proper_names,
)


def is_chat(evidence: Evidence) -> bool:
    """Small talk, or a greeting and a remark that names nothing and has no word of a tool's name."""
    if len(evidence.turn) > 1 or evidence.instructions:  # instructions may call for a tool anyway
        return False
    question, names = evidence.question, terms(" ".join(evidence.cards))
    remark = (
        greets(question) and only_remarks(question) and not (names_something(question) or content(question) & names)
    )
    return remark or is_small_talk(question)


def answers_best_alone(evidence: Evidence) -> bool:
    """Chat or a general first question. With tools in sight, a small model says only that none of them fits."""
    first = len(evidence.messages) == 1 and not evidence.turn[0].files
    return first and (is_chat(evidence) or is_general(evidence.question) or wants_definition(evidence))


def wants_definition(evidence: Evidence) -> bool:
    """A question on what a word means or how to put something, which none of the tools can look up."""
    cards = evidence.cards.values()
    if asks_for_wording(evidence.question):
        return not any(card.words & terms("translate translation language text grammar spelling") for card in cards)
    able = any(card.takes_any_text or card.words & terms("meaning definition dictionary define") for card in cards)
    return asks_meaning(evidence.question) and not (able or evidence.clues or proper_names(evidence.question))


def spells_out(evidence: Evidence, calls: Sequence[Call]) -> bool:
    """The question has every word of the tools' names, and every value of the calls."""
    names = [content(call.name.rpartition(".")[2]) - terms("search calculate") for call in calls]
    values = [value for call in calls for value in call.arguments.values()]
    named = all(name and name <= terms(evidence.question) for name in names)
    return len(values) > 1 and named and all(mentions(evidence.said, value) for value in values)


def has_a_code(evidence: Evidence) -> bool:
    """The user gave what looks like an identifier, and not like a count or a year."""
    return any(not re.fullmatch(r"\d{1,4}", clue.value) for clue in evidence.clues if not clue.call)


def may_be_unrelated(evidence: Evidence) -> bool:
    """An opening question that nothing ties to the tools: no instructions, no identifier, no tool for any text."""
    coded = has_a_code(evidence)
    open_ended = any(card.takes_any_text for card in evidence.cards.values())
    # One tool finds what the question names, and another tells what it asks of that.
    finders = [c for c in evidence.cards.values() if c.reads and any("name" in words(p.name) for p in c.required)]
    named = terms(" ".join(name for name, card in evidence.cards.items() if card not in finders))
    chained = finders and names_something(evidence.question) and content(evidence.question) & named
    own = is_personal(evidence.question) and names_something(evidence.question)
    return not (
        evidence.found or evidence.instructions or evidence.turn[0].files or coded or open_ended or chained or own
    )
