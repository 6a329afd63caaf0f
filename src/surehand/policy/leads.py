"""Which values could go into which parameter next."""

import re
from typing import Any

from ..core.messages import Call
from ..core.words import terms
from .catalogue import Card, Parameter
from .clues import Clue
from .evidence import BY_KIND, BY_LABEL, FITS, Evidence, fold, mentions
from .language import CHOOSES, SPARED, content, proper_names


def _meant(evidence: Evidence, call: Call) -> set[int]:
    """The items of a listed result that the question's words match best."""
    words = evidence.matches(call)
    best = max(map(len, words.values()), default=0)
    return {record for record, matched in words.items() if len(matched) == best}


def in_focus(evidence: Evidence, call: Call) -> list[Clue]:
    records = _meant(evidence, call) | {0}
    return [clue for clue in evidence.clues if clue.call is call and clue.record in records]


def is_unpicked(evidence: Evidence, call: Call) -> bool:
    """A plain list of several items, of which the question singles out none. To go on from one would be a guess."""
    own = evidence.cards.get(call.name)
    matched = list(evidence.matches(call).values())
    plain = own is not None and all(parameter.closed for parameter in own.required)
    alike = len(matched) > 2 and all(words == matched[0] for words in matched)
    return plain and alike and not CHOOSES.search(evidence.question)


def is_ambiguous(evidence: Evidence, call: Call) -> bool:
    """A search by name matched several items, and nothing in the question tells them apart."""
    records, clues = _meant(evidence, call), in_focus(evidence, call)
    texts = [fold([clue.value for clue in clues if clue.record == record]) for record in records]
    by_name = any(
        all(mentions(text, value) for text in texts) or len(content(value).intersection(*map(terms, texts))) > 1
        for value in call.arguments.values()
        if isinstance(value, str)
    )
    return len(records) > 1 and by_name and not CHOOSES.search(evidence.question)


def stands_at_a_fork(evidence: Evidence) -> bool:
    return any(is_ambiguous(evidence, message.calls[0]) for message in evidence.latest)


def new_clues(evidence: Evidence, call: Call) -> list[Clue]:
    return [clue for clue in in_focus(evidence, call) if not mentions(evidence.said, clue.value)]


def is_linked(evidence: Evidence, card: Card) -> bool:
    """Whether the last step has just brought a value that fits the tool."""
    new = [clue.value for message in evidence.latest for clue in new_clues(evidence, message.calls[0])]
    return any(clue.value in new for parameter in card.required for clue in leads(evidence, card, parameter))


def is_fed(evidence: Evidence, card: Card) -> bool:
    return any(fresh_values(evidence, card, parameter) for parameter in card.required)


def leads(evidence: Evidence, card: Card, parameter: Parameter) -> list[Clue]:
    """The best-fitting values that this tool has not had, from the most recent source that has any."""
    calls = [m.calls[0] for m in reversed(evidence.messages) if m.role == "tool"][:8]
    this_turn = [call for call in calls if any(call is own for own in evidence.calls)]
    given = [clue for clue in evidence.clues if clue.call is None]
    sources = [
        *(in_focus(evidence, call) for call in this_turn if not is_unpicked(evidence, call)),
        [clue for clue in given if mentions(fold(evidence.question), clue.value)],
        *(in_focus(evidence, call) for call in calls[len(this_turn) :]),
        given,
    ]
    # Shape alone is too little reason to call a tool again that has already answered.
    for strength in (BY_LABEL, BY_KIND) if any(call.name == card.tool.name for call in evidence.fruitful) else FITS:
        for clues in sources:
            found = {
                fold(clue.value): clue
                for clue in clues
                if evidence.fit(clue, parameter) == strength and not evidence.used(card.tool.name, clue.value)
                if strength == BY_LABEL or not served(evidence, clue.value, parameter)
            }
            if found:
                return list(found.values())
    return []


def served(evidence: Evidence, value: Any, parameter: Parameter) -> bool:
    """Whether a tool has accepted this value, or one of its series, as something else. That shows what it is."""
    return any(
        _series(value) == _series(given) and name != parameter.name
        for call in evidence.fruitful
        for name, given in call.arguments.items()
    )


def _series(value: Any) -> str:
    return re.sub(r"\d", "0", text) if re.fullmatch(r"[a-z]+\W?\d+", text := fold(value)) else text


def fresh_values(evidence: Evidence, card: Card, parameter: Parameter) -> list[Clue]:
    """Short texts of the last results that the tool has not had, since a key need not be named like a parameter."""
    calls = [message.calls[0] for message in evidence.latest if not is_unpicked(evidence, message.calls[0])]
    clues = [clue for call in calls for clue in in_focus(evidence, call)]
    return [
        clue
        for clue in clues
        if clue.key and isinstance(clue.value, str) and len(clue.value) <= 60 and parameter.takes(clue.value)
        if bool(re.match(r"\d+[-:]\d", clue.value)) == bool(parameter.subject & terms("date day time when start end"))
        if not (
            parameter.identifier
            or parameter.free
            or evidence.used(card.tool.name, clue.value)
            or evidence.claimed(clue)
            or terms(clue.key) & terms("status state currency unit")
        )
    ]


def passed_over(evidence: Evidence, value: Any) -> bool:
    """Whether a value belongs to a listed item other than the one that the question singles out."""
    clues = evidence.clues_for(value)
    if proper_names(evidence.question) and picks_blindly(evidence, value):
        return bool(name_finders(evidence) or follows_a_search(evidence))
    return bool(clues) and all(is_passed_over(evidence, clue) for clue in clues)


def is_passed_over(evidence: Evidence, clue: Clue) -> bool:
    meant = _meant(evidence, clue.call) if clue.call and clue.record else set()
    return len(meant) == 1 and clue.record not in meant and not CHOOSES.search(evidence.question)


def picks_blindly(evidence: Evidence, value: Any) -> bool:
    clues = evidence.clues_for(value)
    return bool(clues) and all(clue.call and clue.record and is_unpicked(evidence, clue.call) for clue in clues)


def is_spared(evidence: Evidence, value: Any) -> bool:
    """Whether the request makes an exception of this key, or of the listed item that it belongs to."""
    spared = " ".join(english or chinese for english, chinese in SPARED.findall(evidence.question))
    for own in evidence.clues_for(value) if spared else ():
        words: dict[int, set[str]] = {}
        for clue in evidence.clues:
            if own.record and clue.call is own.call and clue.record and not clue.identifier:
                words.setdefault(clue.record, set()).update(content(str(clue.value)) & content(spared))
        counts = [len(matched) for matched in words.values()]
        if own.record in words and min(counts) < len(words[own.record]) == max(counts):
            return True
    return mentions(fold(spared), value)


def producers(evidence: Evidence, parameter: Parameter) -> list[Card]:
    """Reads not yet called whose name says that they find what the parameter takes: `list_keys` for `key_id`."""
    called = {message.calls[0].name for message in evidence.messages if message.role == "tool"}
    return [
        card
        for card in evidence.cards.values()
        if card.reads and card.tool.name not in called and terms(card.tool.name) & parameter.subject
        if not any(own.subject & parameter.subject and own.identifier for own in card.required)
        and is_ready(evidence, card)
    ]


def name_finders(evidence: Evidence) -> list[Card]:
    """Searches by name that have not been called, while the question has a name that nothing has looked up."""
    called = {call.name for call in evidence.calls}
    cards = evidence.cards.values() if evidence.open_names else ()
    return [card for card in cards if card.finds_by_name and card.tool.name not in called]


def directories(evidence: Evidence) -> list[Card]:
    """Lists that take no argument and have not been read. They may give the key of what the question names."""
    called = {message.calls[0].name for message in evidence.messages if message.role == "tool"}
    cards = evidence.cards.values()
    if not any(parameter.keyed for card in cards for parameter in card.required):
        return []
    return [card for card in cards if card.reads and not card.required and card.tool.name not in called]


def own_taker(evidence: Evidence, value: Any) -> Call | None:
    """The call of the one unused read whose only parameter has the label that a result gave this value."""
    called = {call.name for call in evidence.calls}
    takers = {
        card.tool.name: {parameter.name: clue.value}
        for clue in evidence.clues_for(value)
        for card, parameter in evidence.claimed(clue)
        if clue.call and card.reads and card.required == [parameter] and card.tool.name not in called
        if clue in leads(evidence, card, parameter)
    }
    if len(takers) != 1:
        return None
    [(name, arguments)] = takers.items()
    return Call(name, evidence.cards[name].tool.mend(arguments))


def follows_a_search(evidence: Evidence) -> bool:
    """A name was looked up after other steps, so what it led to has played no part yet."""
    last = evidence.cards.get(evidence.calls[-1].name) if len(evidence.calls) > 1 else None
    return bool(last and last.finds_by_name and evidence.calls[-1] in evidence.fruitful)


def is_ready(evidence: Evidence, card: Card) -> bool:
    """Whether every identifier that the tool needs is at hand."""
    return all(leads(evidence, card, parameter) for parameter in card.required if parameter.identifier)
