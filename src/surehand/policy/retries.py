"""Calls that follow from the last one with no need of the model: its next page, or a narrower search."""

import re
from typing import Any

from ..core.messages import Call
from ..core.words import is_chinese, terms
from .catalogue import Parameter, words
from .evidence import Evidence, mentions
from .steps import MAX_CALLS

_NAME = re.compile(r"(?<=[^.?!] )[A-Z][\w-]+|\b\w*\d[\w-]*", re.ASCII)
_POSITION, _SIZE = terms("page cursor offset token after"), terms("size per limit")


def _is_sought(evidence: Evidence) -> bool:
    if names := [name for name in _NAME.findall(evidence.question) if not mentions(evidence.passed, name)]:
        return not all(mentions(evidence.found, name) for name in names)
    return not is_chinese(evidence.question) and bool(evidence.unanswered)


def _following(call: Call, parameter: Parameter) -> Any:
    """The result's own pointer to the next page, or else the next page number."""
    fields = [(set(words(str(key))), value) for key, value in _fields(call.result).items()]
    for key, value in fields:
        if "next" in key and value and value is not True and parameter.takes(value):
            return value
    if parameter.name.lower() == "offset" and isinstance(offset := call.arguments.get(parameter.name, 0), int):
        reached = offset + max((len(value) for _, value in fields if isinstance(value, list)), default=0)
        return reached if any("total" in key and isinstance(n, int) and reached < n for key, n in fields) else None
    page = call.arguments.get(parameter.name, 1)
    if "page" not in parameter.name.lower() or not isinstance(page, int):
        return None
    more = any(value is True and key & {"more", "next"} for key, value in fields)
    more |= any("pages" in key and isinstance(value, int) and page < value for key, value in fields)
    return page + 1 if more else None


def _fields(result: Any) -> dict[Any, Any]:
    """A text's "Page 1 of 3" as a field."""
    if isinstance(result, str) and (told := re.search(r"(?i)\bpage \d+ ?(?:of|/) ?(\d{1,9})\b", result)):
        return {"pages": int(told[1])}
    return result if isinstance(result, dict) else {}


def next_page(evidence: Evidence) -> Call | None:
    """While what the question names has not turned up."""
    if len(evidence.latest) != 1 or len(evidence.calls) >= MAX_CALLS:
        return None
    [call] = evidence.latest[0].calls
    card = evidence.cards.get(call.name)
    if not card or card.verb:
        return None
    for name, parameter in card.parameters.items():
        value = _following(call, parameter) if terms(name) & _POSITION and not terms(name) & _SIZE else None
        if value and value != call.arguments.get(name) and _is_sought(evidence):
            return Call(call.name, card.tool.mend(call.arguments | {name: value}))
    return None


def by_name_alone(evidence: Evidence) -> Call | None:
    """After a first search for a name and more ("Ada Byron's address") found nothing."""
    if len(evidence.results) != 1 or not evidence.in_vain(evidence.results[0]):
        return None
    [call] = evidence.calls
    card = evidence.cards.get(call.name)
    if card and card.reads and len(card.required) == 1 and (card.finds_by_name or not card.takes_any_text):
        [parameter] = card.required
        tried = str(call.arguments.get(parameter.name))
        names = [name for name in evidence.open_names if name in tried]
        is_title = re.search(r"(?<!,) (and|of|the|&) ", tried)
        if names and names[0] != tried and not is_title:
            return Call(call.name, call.arguments | {parameter.name: names[0]})
    return None
