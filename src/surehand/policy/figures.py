"""Find the figures of an answer that have no source."""

import datetime
import itertools
import re
from collections.abc import Sequence
from contextlib import suppress

from ..core.messages import Call
from .evidence import Evidence

FIGURE = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,300}(?:\.\d+)?")
_QUANTITY = re.compile(r"(?<![A-Za-z\d.:/])(?<![A-Za-z\d]-)-?(?:\d{1,3}(?:,\d{3})+|\d{1,9})(?:\.\d+)?(?![\d:/]|-\d)")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)](\s|$)", re.MULTILINE)


def number(figure: str) -> float:
    return float(figure.replace(",", ""))


def rounds_to(value: float, figure: str) -> bool:
    """Whether `figure` is `value`, sign aside, to the digits that it shows."""
    return abs(abs(value) - number(figure)) <= 0.501 * 10 ** -len(figure.partition(".")[2])


def is_quoted(evidence: Evidence, figure: str) -> bool:
    known = (part for found in FIGURE.findall(evidence.text) for part in (found, *found.split(",")))
    return any(rounds_to(number(part), figure) for part in known)


def has_spare_figures(evidence: Evidence, calls: Sequence[Call]) -> bool:
    """The question has a figure that none of the calls takes, so a new value may be worked out from it."""
    passed = set(FIGURE.findall(str([call.arguments for call in calls])))
    return not evidence.results and bool(set(FIGURE.findall(evidence.question)) - passed)


def _derived(evidence: Evidence) -> set[float]:
    """What a step of arithmetic makes of the conversation's recent quantities, dates and times."""
    text = "\n".join(message.text for message in evidence.messages[-12:] if message.role in ("user", "tool"))
    numbers = [number(quantity) for quantity in _QUANTITY.findall(re.sub(r"(?<=\d)x(?=\d)", " ", text))][-24:]
    found: set[float] = {len(call.result) for call in evidence.calls if isinstance(call.result, list)}
    for a, b in itertools.permutations(numbers, 2):
        found |= {a + b, a - b, a * b, a * b / 100, *((a / b, 100 * a / b) if b else ())}
    found |= {sum(three) for three in itertools.combinations(numbers[-8:], 3)}
    columns: dict[str, list[float]] = {}
    for clue in evidence.clues:
        columns.setdefault(clue.key, []).append(clue.value if clue.quantity else 0)
    found |= {x for column in columns.values() for x in (sum(column), len(column), sum(column) / len(column))}
    with suppress(ValueError):
        days = [datetime.date.fromisoformat(day) for day in re.findall(r"\d{4}-\d\d-\d\d", text)[-6:]]
        found |= {(a - b).days for a, b in itertools.combinations(days, 2)}
    return found | {int(hour) - 12 for hour in re.findall(r"(\d\d):\d\d", text)}


def unsourced_figure(evidence: Evidence, sentence: str) -> str | None:
    """A figure that no question or result holds, and that no simple arithmetic on theirs gives."""
    for figure in FIGURE.findall(_LIST_NUMBER.sub("", sentence)):
        if number(figure) > 1 and not is_quoted(evidence, figure):
            # Among hundreds of sums and ratios, one would round to any small whole number.
            derived = (value for value in _derived(evidence) if "." in figure or float(value).is_integer())
            if not any(rounds_to(value, figure) for value in derived):
                return figure
    return None


def without_unsourced_asides(evidence: Evidence, sentence: str) -> str:
    """Models like to add a conversion in brackets. The sentence stands without it."""
    return re.sub(
        r" ?[(（][^()（）]*[)）]", lambda aside: "" if unsourced_figure(evidence, aside[0]) else aside[0], sentence
    )
