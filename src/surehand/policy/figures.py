"""Find the figures of an answer that have no source, and that no simple arithmetic gives."""

import datetime
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ..core.messages import Message, current_turn, finished_calls
from ..support.figures import FIGURE, NO_CLAIM, number
from .sources import source_texts

_QUANTITY = re.compile(
    r"(?<![A-Za-z\d./])(?<![A-Za-z\d]-)(?<!\d:)-?(?:\d{1,3}(?:,\d{3})+|\d{1,9})(?:\.\d+)?(?![\d/]|[:-]\d)"
)
_FIELD = re.compile(r'"(\w+)": ?"?(-?\d{1,30}(?:\.\d+)?)\b')
_CONTINENTAL = re.compile(
    r"(?<![\d.,])\d{1,3}(?:[. \u00a0\u202f]\d{3}){1,9}(?:,\d+)?(?!\d)|(?<![\d.,])\d{1,30},\d{1,2}(?!\d)"
)
_SCALES = (2, 3, 100, 1000, 1024, 10_000, 1e6, 1024**2, 1e8, 1e9, 1024**3, 60, 3600, 24, 7, 12)
_RECENT = 24  # quantities that are combined with each other


def _continental(figure: str) -> str:
    """1.234,50 as 1234.50."""
    return re.sub(r"[^\d,]", "", figure).replace(",", ".")


def _shown_as(values: Iterable[float], decimals: int) -> set[int]:
    """In units of the last digit shown. A value halfway between two may go either way."""
    scaled = (abs(value) * 10**decimals for value in values)
    return {round(value + nudge) for value in scaled if value < 1e100 for nudge in (-0.001, 0.001)}


class Figures:
    """The figures that an answer to this conversation may give."""

    def __init__(self, messages: Sequence[Message], today: datetime.date | None = None) -> None:
        self._turn = current_turn(messages)
        week = [str(today + datetime.timedelta(ahead)) for ahead in range(-1, 8)] if today else []
        self._today = str(today or "")
        self._messages, self._week = messages, week
        self.apply = bool(finished_calls(self._turn))
        """Before any result, the model answers from its own knowledge."""
        self._known = functools.cache(self._known_to)

    def unsourced(self, answer: str) -> str | None:
        """The first figure that has no source."""
        if not self.apply:
            return None
        answer = _CONTINENTAL.sub(self._unless_sourced, NO_CLAIM.sub("", answer))
        return next((figure for figure in FIGURE.findall(answer) if not self._has_source(figure)), None)

    def _unless_sourced(self, found: re.Match[str]) -> str:
        return "" if self._has_source(_continental(found[0])) else found[0]

    def _has_source(self, figure: str) -> bool:
        value, decimals = number(figure), len(figure.partition(".")[2])
        is_count = not decimals and value <= self._most_items
        return is_count or round(value * 10**decimals) in self._known(decimals)

    def _known_to(self, decimals: int) -> set[int]:
        # Among hundreds of sums and ratios, one would round to any small whole number.
        derived = (value for value in self._derived if decimals or abs(value) > 1000 or round(value, 6) % 1 == 0)
        return _shown_as([*self._quoted, *self._rounded_freely, *derived], decimals)

    @functools.cached_property
    def _text(self) -> str:
        return "\n".join([*self._week, *source_texts(self._messages)])

    @functools.cached_property
    def _recent(self) -> str:
        return "\n".join(source_texts(self._messages[-max(12, len(self._turn)) :]))

    @functools.cached_property
    def _quoted(self) -> set[float]:
        figures = set(FIGURE.findall(self._text))
        parts = {part for figure in figures for part in figure.split(",")}
        return set(map(number, [*figures, *parts, *map(_continental, _CONTINENTAL.findall(self._text))]))

    @functools.cached_property
    def _most_items(self) -> int:
        """Any count up to that of the records, list items or lines in the results may be right."""
        results = [message.text for message in self._turn if message.role == "tool"]
        return max(1, sum(text.count("{") or text.count("\n") + text.count(",") + 1 for text in results))

    @functools.cached_property
    def _quantities(self) -> list[float]:
        return [number(found) for found in _QUANTITY.findall(re.sub(r"(?<=\d)x(?=\d)", " ", self._recent))]

    @functools.cached_property
    def _rounded_freely(self) -> set[float]:
        """Changes of unit, and the totals and means of columns."""
        columns = defaultdict[str, list[float]](list)
        for name, figure in _FIELD.findall(self._recent):
            columns[name].append(float(figure))
        totals = {name: sum(column) for name, column in columns.items()}
        found = {*totals.values(), *(total / len(columns[name]) for name, total in totals.items())}
        recent = self._quantities[-_RECENT:]
        scaled = [*recent, *totals.values()]
        found |= {value / scale for value in scaled for scale in _SCALES if abs(value) > scale}
        return found | {value * 100 for value in recent if abs(value) < 1}

    @functools.cached_property
    def _derived(self) -> set[float]:
        recent = self._quantities[-_RECENT:]
        found = {sum(self._quantities), *(value * scale for value in recent for scale in _SCALES)}
        for a, b in itertools.permutations(recent, 2):
            found |= {a + b, a - b, a * b, a * b / 100, (a + b) / 2, a * (1 + b / 100), a * (1 - b / 100)}
            found |= {a / b, 100 * a / b, 100 * (a - b) / b} if b else set()
        for size in (3, 4):
            found |= set(map(sum, itertools.combinations(recent[-10:], size)))
        for message in self._turn:
            own = [number(quantity) for quantity in _QUANTITY.findall(message.text)] if message.role == "tool" else []
            found |= {sum(own), sum(own) / len(own)} if own else set()
        return found | set(self._spans())

    def _spans(self) -> Iterator[float]:
        """Days between dates, the time between two times, the end of a span, and hours on a clock of twelve."""
        with suppress(ValueError):
            written = re.findall(r"\d{4}-\d\d-\d\d", f"{self._recent} {self._today}")[-8:]
            for a, b in itertools.combinations(map(datetime.date.fromisoformat, written), 2):
                yield from ((a - b).days, abs(a - b).days + 1, a.year - b.year)
        times = [(int(hour), int(minute)) for hour, minute in re.findall(r"(?<![\d:])(\d\d?):(\d\d)", self._recent)]
        yield from (hour % 12 or 12 for hour, _ in times)
        starts = [hour * 60 + minute for hour, minute in times[-8:]]
        for minutes in (abs(first - second) for first, second in itertools.combinations(starts, 2)):
            yield from (minutes, minutes / 60, *divmod(minutes, 60))
        for start, length in itertools.product(starts, self._quantities[-8:]):
            if length % 5 == 0:
                hour, minute = divmod(start + length, 60)
                yield from (hour, hour % 12, minute)
