"""Which tools a model may have that wants a call, and does not start one."""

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


def plausible_openings(evidence: Evidence) -> list[Card]:
    """What a model that hesitates may start with: any read, and a write that the request has a word of."""
    return [card for card in evidence.cards.values() if _is_open_to(evidence, card)] if _may_open(evidence) else []


def untried(evidence: Evidence) -> list[Card]:
    """What the model may call if it names it as the next step. An order may mean a write in any words."""
    question, changed = evidence.question, any(map(evidence.changed, evidence.calls))
    if evidence.results:
        further = evidence.latest and evidence.fruitful and may_go_on(evidence) and (not changed or asks_more(evidence))
        possible = further and check_condition(evidence) != "false"
    else:
        possible = _may_open(evidence) and not may_be_unrelated(evidence)
    orders = not (
        changed or any(test(question) for test in (only_inquires, asks_for_facts, only_remarks, _SEEKS.search))
    )
    called = {call.name for call in evidence.fruitful}
    cards = [card for name, card in evidence.cards.items() if possible and name not in called]
    return [card for card in cards if orders or _is_open_to(evidence, card)]


def _may_open(evidence: Evidence) -> bool:
    question = evidence.question
    known = terms(evidence.found).union(*(card.words for card in evidence.cards.values()))
    follows_up = evidence.found and content(question) & known  # "What is the height of the red one?"
    general = is_general(question) and not (names_something(question) or follows_up)
    return not (evidence.results or only_remarks(question) or general)


def _is_open_to(evidence: Evidence, card: Card) -> bool:
    return card.reads or bool(content(card.tool.name) & content(f"{evidence.question} {evidence.instructions}"))
