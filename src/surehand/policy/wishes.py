"""Which tools a model may name as its next step, when it would not start a call."""

import re

from ..core.words import terms
from .catalogue import Card
from .conditions import check_condition
from .evidence import Evidence
from .goals import asks_more
from .language import asks_for_facts, content, is_general, names_something, only_inquires, only_remarks
from .opening import may_be_unrelated
from .steps import may_go_on

_SEEKS = re.compile(r"\b(show|tell me|give me|list|find|look|check|see|know|search|read|get)\b|[查看找]|告[诉訴]", re.I)


def untried(evidence: Evidence) -> list[Card]:
    """Any read that has not answered. A write needs a word of its name, or an order that no other write serves."""
    question, changed = evidence.question, any(map(evidence.changed, evidence.calls))
    if not (_may_continue(evidence, changed) if evidence.results else _may_open(evidence)):
        return []
    seeks = only_inquires(question) or asks_for_facts(question) or _SEEKS.search(question)
    orders = not (changed or seeks or only_remarks(question))
    asked, called = content(f"{question} {evidence.instructions}"), {call.name for call in evidence.fruitful}
    cards = [card for name, card in evidence.cards.items() if name not in called]
    wished = [card for card in cards if not card.reads and any(c.towards == card.tool.name for c in evidence.calls)]
    ordered = (wished or cards) if orders else []
    return [card for card in cards if card.reads or card in ordered or content(card.tool.name) & asked]


def _may_open(evidence: Evidence) -> bool:
    question = evidence.question
    known = terms(evidence.found).union(*(card.words for card in evidence.cards.values()))
    follows_up = evidence.found and content(question) & known  # "What is the height of the red one?"
    general = is_general(question) and not (names_something(question) or follows_up)
    return not (general or only_remarks(question) or may_be_unrelated(evidence))


def _may_continue(evidence: Evidence, changed: bool) -> bool:
    further = evidence.latest and evidence.fruitful and may_go_on(evidence) and (not changed or asks_more(evidence))
    return bool(further) and check_condition(evidence) != "false"
