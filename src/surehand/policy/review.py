"""Review a call that the model wants to make."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from ..core.messages import Call
from ..core.words import is_chinese, terms
from .catalogue import Card, Parameter
from .conditions import check_condition
from .evidence import BY_LABEL, Evidence, fold, mentions
from .language import (
    EXCLUDES,
    SEVERAL,
    asks_for_facts,
    commands,
    content,
    ends_in_a_question,
    forbids,
    only_inquires,
    only_remarks,
)
from .leads import fresh_values, is_spared, leads, new_clues, picks_blindly, stands_at_a_fork
from .sources import is_invented, is_mistyped, is_unfounded, misplaced, unstated

_PENDING = re.compile(r"\b(pending|running|queued|in.progress|processing|not ready|waiting)\b", re.I)
_PASSING = re.compile(r"again|retry|timed? ?out|temporar|unavailable|busy|rate.limit|connection|\b50[23]\b", re.I)
_CHANGES_AN_ITEM = terms("create make order start file mark")  # when given a key
_ALSO_ANSWER = _CHANGES_AN_ITEM | terms("run execute open request")  # `run_query` serves a question


@dataclass(frozen=True)
class Objection:
    kind: Literal[
        "repeat", "invented", "mistyped", "unrequested", "unchecked", "unmet", "unclear", "ambiguous", "unstated"
    ]
    parameter: Parameter | None = None

    @property
    def for_the_user(self) -> bool:
        """No further call can settle it."""
        return self.kind in ("unmet", "unclear", "ambiguous", "unstated")


def review(evidence: Evidence, call: Call, doubtful: Collection[str], forced: bool, cautious: bool) -> Objection | None:
    """`doubtful` names the arguments that the model was unsure of. A `forced` call was not its own choice.

    A `cautious` review trusts the model neither to judge a condition nor to make a second change.
    """
    card = evidence.cards[call.name]
    guarded = card.writes or (card.verb and commands(evidence.question, card.verb))
    if guarded and _is_unrequested(evidence, card):
        return Objection("unrequested")
    for name, value in call.arguments.items():
        if parameter := card.parameters.get(name):
            if is_invented(evidence, card, parameter, value, name in doubtful):
                lost = cautious and card.writes and not parameter.identifier and unstated(evidence, card, call)
                return Objection("unstated" if lost == parameter else "invented", parameter)
            if is_mistyped(evidence, parameter, value) or is_unfounded(evidence, card, parameter, value, forced):
                return Objection("mistyped", parameter)
    if _repeats(evidence, card, call, cautious):
        return Objection("repeat", card.required[0] if forced and card.reads and len(card.required) == 1 else None)
    return _against_write(evidence, card, call, cautious) if guarded else None


def _repeats(evidence: Evidence, card: Card, call: Call, cautious: bool) -> bool:
    """A poll, a retry after a passing error, and a read after a change are no repeats."""
    for message in reversed(evidence.results):
        [done], failed = message.calls, evidence.in_vain(message)
        if done.name != call.name:
            if not card.writes and not failed and evidence.changed(done):
                return False
            continue
        new = [value for name, value in call.arguments.items() if fold(value) != fold(done.arguments.get(name))]
        if card.writes and not failed:  # one order makes one change, unless it names more
            more = (
                SEVERAL.search(evidence.question) or card.takes_any_text or any(mentions(evidence.said, v) for v in new)
            )
            if not new or (cautious and not more):
                return True
        elif not new and call.arguments.keys() == done.arguments.keys():
            return not (_PASSING if failed else _PENDING).search(message.text[:200])
    return False


def _is_unrequested(evidence: Evidence, card: Card) -> bool:
    """The user forbade it or only asked a question, or else a result is all that speaks of it."""
    verb, question = terms(card.verb or ""), evidence.question
    if forbids(question, card.verb or ""):
        return True
    if verb & terms(evidence.instructions):
        return False
    failed = {m.calls[0].name for m in evidence.results if evidence.in_vain(m) and evidence.changed(m.calls[0])}
    if failed and card.tool.name not in failed and not content(card.tool.name) & content(evidence.said):
        return True  # another change is no substitute for one that failed
    unprompted = evidence.results and not verb & terms(evidence.said)
    afterthought = unprompted and (asks_for_facts(question) or ends_in_a_question(question))
    runs_anything = terms(card.tool.description.partition(" ")[0]) & terms("run execute")  # such as a shell
    on_an_item = unprompted and any(p.identifier for p in card.required)
    answers = verb & _ALSO_ANSWER and not (on_an_item and verb & _CHANGES_AN_ITEM)
    if (only_inquires(question) or afterthought) and not (answers or runs_anything):
        return True
    if evidence.results and only_remarks(question) and not terms(card.tool.name) & content(evidence.said):
        return True
    if (verb | card.words) & content(evidence.said):
        return False
    wished = any(call.towards == card.tool.name for call in evidence.calls)
    instead = evidence.results and _asks_for_a_write(evidence) and not (wished or is_chinese(question))
    return bool(instead) or card.tool.name.casefold() in evidence.found


def _asks_for_a_write(evidence: Evidence) -> bool:
    """In a word of some write's that no read's name has."""
    cards = evidence.cards.values()
    said = content(evidence.said) - terms(" ".join(card.tool.name for card in cards if card.reads))
    return any(card.writes and card.words & said for card in cards)


def _against_write(evidence: Evidence, card: Card, call: Call, cautious: bool) -> Objection | None:
    verdict = check_condition(evidence, card.verb or "")
    if verdict == "unchecked" and any(other.reads for other in evidence.cards.values()):
        return Objection("unchecked")
    if verdict == "false" or (verdict == "unclear" and cautious):
        return Objection("unmet" if verdict == "false" else "unclear")
    keys = [call.arguments.get(parameter.name) for parameter in card.required if parameter.identifier]
    if keys and is_spared(evidence, keys[0]):  # a later key may be where the others go
        return Objection("unrequested")
    blind = cautious and not is_chinese(evidence.question) and any(picks_blindly(evidence, key) for key in keys)
    if blind or stands_at_a_fork(evidence):
        return Objection("ambiguous")
    if cautious and card.writes and (wrong := misplaced(evidence, card, call)):
        return Objection("mistyped", wrong)
    guessed = unstated(evidence, card, call) if cautious and card.writes else None
    return Objection("unstated", guessed) if guessed else None


def replacements(evidence: Evidence, call: Call, objection: Objection, forced: bool) -> list[Any]:
    """The values that could be meant in place of a refused one. A write gets one only if no doubt is left."""
    card, parameter = evidence.cards[call.name], objection.parameter
    if parameter is None or stands_at_a_fork(evidence):
        return []
    found = leads(evidence, card, parameter)
    if not card.reads:
        sole = len(found) == 1 and not EXCLUDES.search(evidence.question)  # or the item named is the one to spare
        return [clue.value for clue in found if sole and evidence.fit(clue, parameter) == BY_LABEL]
    if card.finds_by_name and evidence.open_names:
        return list(evidence.open_names)
    return [clue.value for clue in found or (fresh_values(evidence, card, parameter) if forced else ())]


def completed(evidence: Evidence, call: Call) -> Call:
    """A read with no arguments gets the options that another tool has just returned under the same name."""
    card = evidence.cards[call.name]
    if call.arguments or not card.reads:
        return call
    clues = [c for m in evidence.latest if m.calls[0].name != call.name for c in new_clues(evidence, m.calls[0])]
    offered = {
        name: [c.value for c in clues if c.key == name and p.takes(c.value)] for name, p in card.parameters.items()
    }
    return Call(call.name, card.tool.mend({name: values[0] for name, values in offered.items() if len(values) == 1}))
