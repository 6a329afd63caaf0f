"""Whether an argument has a source, and is the kind of thing that its parameter takes."""

import re
from typing import Any

from ..core.messages import Call, files_of
from ..core.words import terms
from .catalogue import Card, Parameter, is_a_change
from .clues import is_code
from .evidence import BY_LABEL, BY_SHAPE, Evidence, fold, mentions
from .figures import unsourced_figure
from .language import condition, content, proper_names, spells, spells_a_number
from .leads import is_passed_over, leads, name_finders, passed_over, producers, served

_PLACEHOLDER = re.compile(
    r"|unknown|none|null|n/a|string|<[\w ]*>|\[[a-z_ ]*\]|\{\w*\}"
    r"|(your|my|user|example|sample)[_'].*|\w+_(id|name|here)",
    re.IGNORECASE,
)
_IMPLYING = terms("today now all again up off more")  # small words that may stand for a value
_REPLACES = terms("adjust change edit increase lower modify raise reset set update")
_ARITHMETIC = re.compile(r"[\d\s.,()]+(([+*/^%]| - )[\d\s.,()]+)+")


def _is_placeholder(evidence: Evidence, card: Card, parameter: Parameter, text: str) -> bool:
    """`your_city`, or the parameter's own description handed back."""
    own, said = terms(parameter.name), content(text)
    echo = own and own <= said <= own | card.words and not parameter.free and not is_code(text)
    if not text:
        return parameter.required and parameter.identifier
    return (
        bool(echo or (_PLACEHOLDER.fullmatch(text) and fold(text) not in evidence.said))
        and fold(text) not in evidence.found
    )


def is_invented(evidence: Evidence, card: Card, parameter: Parameter, value: Any, doubtful: bool) -> bool:
    """A value with no source counts as derived (a date, a translation) if the model is sure of it.

    An identifier cannot be derived.
    """
    if parameter.closed or isinstance(value, bool | dict) or value is None or value == parameter.default:
        return False
    if isinstance(value, list):
        codes = [v for v in value if isinstance(v, str) and is_code(v) and (parameter.identifier or "@" in v)]
        return not all(mentions(evidence.text, code) for code in codes)
    text = str(value).strip()
    if _is_placeholder(evidence, card, parameter, text):
        return True
    coded = bool(re.search(r"\d|@", text))
    listed = parameter.identifier and type(value) is int  # "101,102" is then no figure
    if mentions(evidence.text, text if listed else value):  # a stray word of the question is still no identifier
        stray = doubtful or (" " not in text and fold(text) not in evidence.text)
        return parameter.identifier and stray and not coded and not evidence.clues_for(value)
    small = isinstance(value, int | float) and abs(value) <= 100
    if small and (spells(evidence.said, value) if parameter.identifier else spells_a_number(evidence.said)):
        return False
    if (parameter.identifier and coded) or ("@" in text and is_code(text)):
        digits = re.sub(r"\D", "", text)  # a country code may be added to a telephone number
        return not (text.startswith("+") and any(mentions(evidence.text, digits[n:]) for n in (1, 2, 3)))
    if not parameter.required:
        return False
    if not isinstance(value, str):
        from_nowhere = isinstance(value, int) and value > 2100 and not re.search(r"\d", evidence.text)  # not a year
        if card.writes:  # "a mug" is a count of one, but no amount
            from_nowhere |= bool(unsourced_figure(evidence, text)) or (parameter.kind, value) == ("number", 1)
        return (doubtful or from_nowhere) and not spells_a_number(evidence.said)
    if _ARITHMETIC.fullmatch(re.sub(r"\b[a-z]{1,2}\b", "", text)) and not re.search(r"\d", evidence.text):
        return not spells_a_number(evidence.said)  # a sum of figures from memory
    return doubtful and not (content(text) - terms(parameter.name) - card.words) & evidence.words


def unstated(evidence: Evidence, card: Card, call: Call) -> Parameter | None:
    """A required value that must be a guess, since all else that the user said is accounted for."""
    known = card.words | terms(f"{fold(call.arguments)} {evidence.passed} {' '.join(evidence.cards)}")
    rest = {word for word in content(evidence.said) - known - card.vocabulary if not is_a_change(word)}
    if rest or (terms(evidence.said) - card.vocabulary) & _IMPLYING:
        return None
    for parameter in card.required:
        value = call.arguments.get(parameter.name)
        guessable = isinstance(value, str | int | float) and value not in (0, 1) and not parameter.free
        # What a look-up gives is today's figure, and a change wants a new one.
        source = evidence.said if isinstance(value, int | float) and not evidence.turn[0].files else evidence.text
        source = evidence.text if parameter.identifier or len(evidence.turn) < len(evidence.messages) - 1 else source
        if terms(parameter.name) <= content(evidence.question) and not terms(card.verb or "") & _REPLACES:
            source = evidence.text  # "Pay the amount"
        if guessable and not (mentions(source, value) or content(str(value)) & terms(source)):
            return parameter
    return None


def _is_the_only_way(evidence: Evidence, text: str) -> bool:
    """The user put it in quotes, and no other read could turn it into a key."""
    alone = sum(card.reads for card in evidence.cards.values()) < 2
    return alone and bool(re.search(rf"['\"“]{re.escape(text)}['\"”]", evidence.said))


def _cannot_identify(evidence: Evidence, parameter: Parameter, value: str | int) -> bool:
    text, clues = fold(value), evidence.clues_for(value)
    if (parameter.subject == {"email"} and "@" not in text) or re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return True
    name = parameter.name.lower()
    strict = name.endswith("id") or (name.endswith(("ref", "reference", "number")) and not re.search(r"\d", text))
    if strict and " " in text and not (any(clue.identifier for clue in clues) or _is_the_only_way(evidence, text)):
        return True
    a_name = any(text in fold(name) for name in proper_names(evidence.question)) and not re.search(r"\d", text)
    sought = name_finders(evidence) or producers(evidence, parameter)
    if a_name and (sought or any(c.call for c in evidence.clues if evidence.fit(c, parameter))):
        return not any(evidence.fit(clue, parameter) for clue in clues)
    fitting = (fold(clue.value) for clue in evidence.clues if evidence.fit(clue, parameter))
    half_copied = not clues and not text.isdigit() and any(text in whole for whole in fitting)
    return half_copied or passed_over(evidence, value)


def _has_better_taker(evidence: Evidence, value: str | int) -> bool:
    """A code in the question is no name, while a read that takes an identifier has not tried it."""
    return (
        is_code(str(value))
        and not evidence.results
        and any(
            card.reads and len(card.required) == 1 and card.required[0].identifier and card.required[0].takes(value)
            for card in evidence.cards.values()
        )
    )


def misplaced(evidence: Evidence, card: Card, call: Call) -> Parameter | None:
    """An identifier of a change that was given for something else, planted in a result, or put for an unknown name."""
    clause, _ = condition(evidence.question) or ("\0", True)
    order, given = fold(evidence.question.replace(clause, " ")), terms(fold(call.arguments))
    named = any(not terms(name) & given and mentions(order, name) for name in evidence.open_names)
    for parameter in (p for p in card.required if p.identifier and p.name in call.arguments):
        value = call.arguments[parameter.name]
        twice = sum(fold(other) == fold(value) for other in call.arguments.values()) > 1
        if twice and len(str(value)) > 2 and evidence.text.count(fold(value)) == 1 and not mentions(order, "both"):
            return parameter
        sources = [fold(clue.call.result if clue.call and not clue.key else "") for clue in evidence.clues_for(value)]
        if sources and all(
            -1 < source.find(card.tool.name.casefold()) < source.find(fold(value)) for source in sources
        ):
            return parameter
        if not mentions(order, value) and any(is_passed_over(evidence, clue) for clue in evidence.clues_for(value)):
            return parameter
        if named and not mentions(order, value) and (name_finders(evidence) or producers(evidence, parameter)):
            return parameter
    used = f"{fold(call.arguments)} {fold([done.arguments for done in evidence.fruitful])}"
    undated = re.sub(r"\b(in|from|since) (19|20)\d\d\b", "", order)
    if any(not mentions(used, figure) for figure in re.findall(r"(?<![\w.:/-])\d{3,}(?![\w:/%-]|\.\d)", undated)):
        for parameter in card.required:  # the user's figure is left over, and a result's stands in its place
            value = call.arguments.get(parameter.name)
            copied = type(value) in (int, float) and mentions(evidence.found, value) and not mentions(order, value)
            if copied and not parameter.identifier:
                return parameter
    return None


def is_mistyped(evidence: Evidence, parameter: Parameter, value: Any) -> bool:
    """Whether a value is known to be another thing than the parameter takes."""
    if not parameter.closed and any(value == file.handle for file in files_of(evidence.messages)):
        return not terms(parameter.name) & terms("file path image audio")
    if parameter.closed or parameter.free or not isinstance(value, str | int) or isinstance(value, bool):
        return False
    clues = evidence.clues_for(value)
    if parameter.identifier and _cannot_identify(evidence, parameter, value):
        return True
    if "name" in parameter.name.lower() and not parameter.identifier and _has_better_taker(evidence, value):
        return True
    if any(clue.about & (terms(parameter.description) | parameter.subject) for clue in clues):
        return False
    if any(own.subject == parameter.subject for clue in clues for _, own in evidence.claimed(clue)):
        return False
    if parameter.kind == "string" and not parameter.identifier and clues and all(clue.quantity for clue in clues):
        return True
    claims = [(card, p) for clue in clues if clue.identifier for card, p in evidence.claimed(clue) if p.identifier]
    refused = {message.calls[0].name for message in evidence.results if evidence.in_vain(message)}
    return bool(claims and parameter.subject) and not any(card.tool.name in refused for card, _ in claims)


def _may_search(evidence: Evidence) -> bool:
    called = {message.calls[0].name for message in evidence.messages if message.role == "tool"}
    return any(card.finds_by_name and name not in called for name, card in evidence.cards.items())


def is_unfounded(evidence: Evidence, card: Card, parameter: Parameter, value: Any, forced: bool) -> bool:
    """A forced call needs an identifier that fits. A write needs a sure one, if a read could supply that."""
    if not parameter.identifier:
        offered = leads(evidence, card, parameter) if forced and not evidence.clues_for(value) else []
        if any(value in call.arguments.values() and terms(call.name) & parameter.subject for call in evidence.fruitful):
            return False  # `describe_plant(name)` took it, so it is a plant
        if forced and parameter.keyed and passed_over(evidence, value):
            return True
        if forced and card.finds_by_name and served(evidence, value, parameter):
            return True
        errors = fold([message.text for message in evidence.results if evidence.in_vain(message)])
        if forced and isinstance(value, str) and mentions(errors, value) and not mentions(evidence.said, value):
            return True
        if parameter.keyed and any(clue.call or mentions(fold(value), clue.value) for clue in offered):
            return True
        return (
            forced and parameter.kind == "string" and not parameter.free and bool(re.fullmatch(r"\d{5,}", str(value)))
        )
    fit = evidence.best_fit(value, parameter)
    if card.verb and fit < BY_LABEL and not mentions(evidence.said, value) and producers(evidence, parameter):
        return True
    if card.writes and not fit and str(value).istitle() and str(value).isalpha() and _may_search(evidence):
        return True
    if forced and fit < BY_LABEL and served(evidence, value, parameter):
        return True
    needed = max([BY_SHAPE, *(evidence.fit(clue, parameter) for clue in leads(evidence, card, parameter))])
    return forced and parameter.required and fit < needed
