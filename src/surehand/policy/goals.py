"""What the request is after, and whether the steps so far have reached it."""

import re
from collections.abc import Iterator

from ..core.words import is_chinese, terms
from .catalogue import Card, identifies
from .clues import Clue
from .conditions import check_condition
from .evidence import Evidence
from .language import content
from .leads import follows_a_search, new_clues


def _wished(evidence: Evidence) -> list[Card]:
    """The tools that the model went for, and lacked a value for."""
    missed = [evidence.calls[0].name] if evidence.in_vain(evidence.results[0]) else []
    names = [call.towards for call in evidence.calls if call.towards] + missed
    cards = [evidence.cards[name] for name in names if name in evidence.cards]
    return [card for card in cards if not (card.finds_by_name and terms(card.tool.name) & terms("find search"))]


def _goals(evidence: Evidence) -> list[str]:
    """A tool that the model went for is a mere guess if the question has neither a word nor a key for it."""
    keyed = any(not clue.call for clue in evidence.clues) or evidence.in_vain(evidence.results[0])
    asked = content(evidence.question)
    return [card.tool.name for card in _wished(evidence) if keyed or card.verb or card.words & asked]


def open_goals(evidence: Evidence) -> list[Card]:
    reached = {call.name for call in evidence.fruitful}
    return [evidence.cards[name] for name in _goals(evidence) if name not in reached and name in evidence.cards]


def wished_first(evidence: Evidence, cards: list[Card]) -> Iterator[list[Card]]:
    reached = {call.name for call in evidence.fruitful}
    yield [card for card in cards if card in _wished(evidence) and card.tool.name not in reached]
    yield [card for card in cards if card.tool.name not in reached]
    yield cards


def has_arrived(evidence: Evidence) -> bool:
    """The last step brought a result from a tool that the model went for."""
    wished = {card.tool.name for card in _wished(evidence)}
    return any(message.calls[0].name in wished and not evidence.in_vain(message) for message in evidence.latest)


def is_settled(evidence: Evidence) -> bool:
    """The last step made a change, reached a goal, or brought a value under a name that the question asks for."""
    asked = content(evidence.question) - terms(evidence.passed)
    asked |= {word + doer for word in asked for doer in ("er", "or")}  # "who owns it", `owner`
    for message in evidence.latest:
        [call] = message.calls
        new = new_clues(evidence, call)
        ends = [clue for clue in new if all(card.tool.name == call.name for card, _ in evidence.claimed(clue))]
        if evidence.changed(call) or (call.name in _goals(evidence) and ends == new):
            return True
        if any(clue.about & asked and clue.key and not identifies(clue.key) and _is_plain(clue) for clue in ends):
            return True
    return check_condition(evidence) == "false"


def _is_plain(clue: Clue) -> bool:
    """Initials or a slug under the name that was asked for still want looking up."""
    return not (isinstance(clue.value, str) and clue.keylike and not clue.identifier)


def seems_unfinished(evidence: Evidence) -> bool:
    """The request has words that neither a called tool nor a result accounts for."""
    if is_chinese(evidence.question):  # its words cannot be held against English tools: go on once, or from a bare link
        return len(evidence.calls) == 1 or all(len(new_clues(evidence, m.calls[0])) == 1 for m in evidence.latest)
    return bool(evidence.unanswered) or follows_a_search(evidence)


def asks_more(evidence: Evidence) -> bool:
    return bool(evidence.instructions or re.search(r"\b(and|then|also)\b|[?？]|然后|然後|[并並]", evidence.question))
