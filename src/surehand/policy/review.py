"""Review a call that the model wants to make."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from ..core.messages import Call
from ..core.words import terms
from .catalogue import Card, Parameter
from .conditions import check_condition
from .evidence import Evidence, came_to_nothing, fold, is_code, mentions
from .language import SEVERAL, content, forbids, is_chinese, only_inquires
from .leads import fresh_values, is_ambiguous, leads, passed_over, producers

_PENDING = re.compile(r"\b(pending|running|queued|in.progress|processing|not ready|waiting)\b", re.I)
_PASSING = re.compile(r"again|retry|timed? ?out|temporar|unavailable|busy|rate.limit|connection|\b50[23]\b", re.I)
_PLACEHOLDER = re.compile(
    r"|unknown|none|null|n/a|string|<.*>|\[.*\]|\{\w*\}|(your|my|user|the|example|sample)[_'].*|\w+_(id|name|here)",
    re.I,
)
_NUMBER_WORDS = re.compile(
    r"\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|hundred|thousand|million|half|dozen)\b|[一二两三四五六七八九十百千万]"
)


@dataclass(frozen=True)
class Objection:
    kind: Literal["repeat", "invented", "mistyped", "unrequested", "unchecked", "unmet", "unclear", "ambiguous"]
    parameter: Parameter | None = None


def _repeats(evidence: Evidence, card: Card, call: Call) -> bool:
    """A poll, a retry after a passing error, and a read after a change are no repeats."""
    for message in reversed(evidence.results):
        [done] = message.calls
        failed = came_to_nothing(message)
        if done.name == call.name:
            changed = [value for name, value in call.arguments.items() if fold(value) != fold(done.arguments.get(name))]
            if card.verb and not failed:  # one order makes one change, unless it names more
                if not changed or not (
                    SEVERAL.search(evidence.question) or any(mentions(evidence.said, v) for v in changed)
                ):
                    return True
            elif not changed and call.arguments.keys() == done.arguments.keys():
                return not (_PASSING if failed else _PENDING).search(message.text[:200])
        elif not card.verb and not failed and done.name in evidence.cards and evidence.cards[done.name].verb:
            return False
    return False


def _invented(evidence: Evidence, card: Card, parameter: Parameter, value: Any, doubtful: bool) -> bool:
    """Whether a value has no source. One that the model is sure of may be derived: a date, a translation."""
    if parameter.closed or isinstance(value, bool | dict) or value is None:
        return False
    if isinstance(value, list):
        codes = [
            item for item in value if isinstance(item, str) and is_code(item) and parameter.identifier | ("@" in item)
        ]
        return not all(mentions(evidence.text, code) for code in codes)
    text, own = str(value).strip(), terms(parameter.name)
    if _PLACEHOLDER.fullmatch(text) or (
        content(text) & own and content(text) <= own | card.words and not parameter.free
    ):
        return not (text and fold(text) in evidence.found) and (parameter.required or bool(text))
    coded = bool(re.search(r"\d|@", text))
    if mentions(evidence.text, value):
        return (
            parameter.identifier
            and doubtful
            and not coded
            and not any(fold(c.value) == fold(text) for c in evidence.clues)
        )
    if (parameter.identifier and coded) or ("@" in text and is_code(text)):
        digits = re.sub(r"\D", "", text)  # a country code may be added to a telephone number
        return not (text.startswith("+") and any(mentions(evidence.text, digits[n:]) for n in (1, 2, 3)))
    if not parameter.required:
        return False
    if not isinstance(value, str):
        return doubtful and not _NUMBER_WORDS.search(evidence.said)
    if re.fullmatch(r"[\d\s.,+*/()^%-]+", re.sub(r"\b[a-z]{1,2}\b", "", text)) and not re.search(r"\d", evidence.text):
        return not _NUMBER_WORDS.search(evidence.said) and (doubtful or bool(re.search("[+*/]| - ", text)))
    return doubtful and not (content(text) - own - card.words) & evidence.words


def _mistyped(evidence: Evidence, parameter: Parameter, value: Any) -> bool:
    """Whether a value is known to be another thing than the parameter takes."""
    if parameter.closed or parameter.free or not isinstance(value, str | int) or isinstance(value, bool):
        return False
    text, clues = fold(value), [clue for clue in evidence.clues if fold(clue.value) == fold(value)]
    if parameter.identifier:
        if (
            (parameter.subject == {"email"} and "@" not in text)
            or re.fullmatch(r"\d{4}-\d\d-\d\d", text)
            or passed_over(evidence, value)
        ):
            return True
        if parameter.name.lower().endswith("id") and " " in text and not any(clue.identifier for clue in clues):
            return True
        if isinstance(value, str) and not clues:  # only a part of the identifier was copied
            return any(
                text in fold(clue.value)
                for clue in evidence.clues
                if evidence.fit(clue, parameter) and not text.isdigit()
            )
    elif (
        parameter.kind == "string"
        and clues
        and all(type(clue.value) in (int, float) and not clue.identifier for clue in clues)
    ):
        return not mentions(evidence.said, value) and not any(clue.about & parameter.subject for clue in clues)
    claims = [claim for clue in clues if clue.identifier for claim in evidence.claimed(clue) if claim[1].identifier]
    refused = {m.calls[0].name for m in evidence.results if came_to_nothing(m)}
    if (
        not claims
        or not parameter.subject
        or any(own == parameter or card.tool.name in refused for card, own in claims)
    ):
        return False
    return not any(clue.about & (terms(parameter.description) | parameter.subject) for clue in clues)


def _against_write(evidence: Evidence, card: Card, cautious: bool) -> Objection | None:
    verb = card.verb or ""
    asked = terms(verb) & terms(evidence.said)
    ordered_by_result = not asked and (
        card.tool.name.casefold() in evidence.found or terms(verb) & terms(evidence.found)
    )
    inquiry = only_inquires(evidence.question) and not terms(verb) & terms(evidence.instructions)
    if (
        forbids(evidence.question, verb)
        or inquiry
        or (
            ordered_by_result
            and not is_chinese(evidence.question)
            and not card.words & content(evidence.question) - content(evidence.found)
        )
    ):
        return Objection("unrequested")
    verdict = check_condition(evidence)
    if verdict == "unchecked" and any(other.reads for other in evidence.cards.values()):
        return Objection("unchecked")
    if verdict == "false" or (verdict == "unclear" and cautious):
        return Objection("unmet" if verdict == "false" else "unclear")
    return Objection("ambiguous") if any(is_ambiguous(evidence, m.calls[0]) for m in evidence.latest) else None


def review(evidence: Evidence, call: Call, doubtful: Collection[str], forced: bool, cautious: bool) -> Objection | None:
    """`doubtful` names the arguments that the model was unsure of. A `forced` call was not its own choice.

    A `cautious` review does not trust the model to judge a condition.
    """
    card = evidence.cards[call.name]
    for name, value in call.arguments.items():
        if parameter := card.parameters.get(name):
            if _invented(evidence, card, parameter, value, name in doubtful):
                return Objection("invented", parameter)
            if _mistyped(evidence, parameter, value) or (
                (forced or card.verb) and _unfounded(evidence, card, parameter, value, forced)
            ):
                return Objection("mistyped", parameter)
    if _repeats(evidence, card, call):
        return Objection("repeat", card.required[0] if forced and len(card.required) == 1 else None)
    return _against_write(evidence, card, cautious) if card.verb else None


def _unfounded(evidence: Evidence, card: Card, parameter: Parameter, value: Any, forced: bool) -> bool:
    """A forced call needs an identifier that fits. A write needs a sure one, if a read could supply that."""
    if not parameter.identifier:
        return (
            forced
            and parameter.kind == "string"
            and not parameter.free
            and str(value).isdigit()
            and len(str(value)) > 4
        )
    clues = [clue for clue in evidence.clues if fold(clue.value) == fold(value)]
    fit = max((evidence.fit(clue, parameter) for clue in clues), default=0)
    if card.verb and fit < 2 and not mentions(evidence.said, value) and producers(evidence, parameter):
        return True
    return (
        forced
        and parameter.required
        and fit < max([1, *(evidence.fit(c, parameter) for c in leads(evidence, card, parameter))])
    )


def replacements(evidence: Evidence, call: Call, objection: Objection, forced: bool) -> list[Any]:
    """The values that could be meant in place of a refused one. A write gets one only if no doubt is left."""
    card, parameter = evidence.cards[call.name], objection.parameter
    if parameter is None:
        return []
    found = leads(evidence, card, parameter)
    if not card.reads:
        return [clue.value for clue in found if len(found) == 1 and evidence.fit(clue, parameter) == 2]
    if any(is_ambiguous(evidence, message.calls[0]) for message in evidence.latest):
        return []
    return [clue.value for clue in found or (fresh_values(evidence, card, parameter) if forced else ())]
