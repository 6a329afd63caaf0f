"""Count, sum up and filter the records of a result that is too big to show."""

import json
import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from .errors import ToolError, suggest

Record = dict[str, Any]
_FEW = 8  # distinct values of a field, up to which each is counted
_MAX_FIELDS = 20
_MOST = 0.9  # of a result
_LONG = 40  # characters of a value that is no category
_COMPARISON = re.compile(r"\s*(>=|<=|!=|>|<)\s*(.+)")
_OPERATORS = {">=": operator.ge, "<=": operator.le, "!=": operator.ne, ">": operator.gt, "<": operator.lt}


def records_of(data: Any) -> list[Record]:
    """The items that JSON data mostly consists of, or the lines of a text."""
    if isinstance(data, str):
        with suppress(ValueError, RecursionError):
            data = json.loads(data) if data.lstrip().startswith(("[", "{")) else data
    if isinstance(data, str):
        return [{"line": line} for line in data.splitlines() if line.strip()]
    return [_flat(item) if isinstance(item, dict) else {"value": item} for item in _items(data, len(_text(data)))]


def _items(data: Any, size: int) -> list[Any]:
    """Empty if no one collection is most of the whole, whose `size` is given. Its count would then mislead."""
    if not isinstance(data, list | dict) or not data:
        return []
    largest = max(data.values() if isinstance(data, dict) else data, key=lambda part: len(_text(part)))
    if len(_text(largest)) > _MOST * size:
        return _items(largest, size)
    if isinstance(data, list):
        return data
    if len(data) <= _MAX_FIELDS:
        return []
    return [{"key": key} | (item if isinstance(item, dict) else {"value": item}) for key, item in data.items()]


def _flat(record: Record) -> Record:
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": item for inner, item in _flat(value).items()}
        else:
            flat[key] = value
    return flat


def _fields(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def overview(records: Sequence[Record]) -> dict[str, Any]:
    """For each field, how often each of a few values stands in it, or what its numbers come to."""
    described: dict[str, Any] = {}
    for field in _fields(records)[:_MAX_FIELDS]:
        values = [record[field] for record in records if record.get(field) is not None]
        counts = Counter(map(_text, values))
        if values and all(map(_is_number, values)):
            total = math.fsum(values)
            described[field] = {"sum": _tidy(total), "mean": _tidy(total / len(values))}
            described[field] |= {"min": min(values), "max": max(values)}
        elif len(counts) <= _FEW and all(len(value) <= _LONG for value in counts):
            described[field] = dict(counts.most_common())
        else:
            described[field] = f"{len(counts)} different values"
    return described


def _tidy(number: float) -> float:
    return int(number) if number.is_integer() else float(f"{number:.12g}")


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _comparable(value: Any) -> tuple[bool, float | str]:
    """A number, also one that is written as text, or else a text without its letter case."""
    text = _text(value).strip().casefold()
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return False, number if abs(number) < 2**53 else int(text)
    return True, text


def _check_field(field: str, records: Sequence[Record]) -> None:
    if field not in (fields := _fields(records)):
        raise ToolError(f"The records have no field {field!r}. {suggest(field, fields)}")


def _test(wanted: Any) -> Callable[[Any], bool]:
    comparison = _COMPARISON.fullmatch(wanted) if isinstance(wanted, str) else None
    limit = _comparable(comparison[2] if comparison else wanted)

    def holds(value: Any) -> bool:
        own = _comparable(value)
        if not comparison:
            return own == limit
        is_comparable = comparison[1] == "!=" or (value is not None and own[0] == limit[0])
        return is_comparable and _OPERATORS[comparison[1]](own, limit)

    return holds


def _has_words(record: Record, words: Sequence[str]) -> bool:
    whole = " ".join(map(_text, record.values())).casefold()
    return all(word in whole for word in words)


def _check_comparable(field: str, limit: str, records: Sequence[Record]) -> None:
    values = [record[field] for record in records if record.get(field) is not None]
    if values and all(_comparable(value)[0] != _comparable(limit)[0] for value in values):
        raise ToolError(f"{field} holds values such as {values[0]!r:.60}, which cannot be compared with {limit}.")


def filtered(records: Sequence[Record], where: Mapping[str, Any], text: str) -> list[Record]:
    """A value that no record has is an error, or its count would be a confident zero."""
    kept = [record for record in records if _has_words(record, text.casefold().split())]
    for field, wanted in where.items():
        _check_field(field, records)
        holds = _test(wanted)
        comparison = _COMPARISON.fullmatch(wanted) if isinstance(wanted, str) else None
        if comparison:
            _check_comparable(field, comparison[2], records)
        elif isinstance(wanted, str) and not any(holds(record.get(field)) for record in records):
            values = {_text(record.get(field))[:_LONG] for record in records}
            raise ToolError(f"No record has {field} {wanted!r}. {suggest(wanted, values)}")
        kept = [record for record in kept if holds(record.get(field))]
    return kept


def ordered(records: Sequence[Record], field: str, descending: bool) -> list[Record]:
    """Records that lack the field come last."""
    if records:
        _check_field(field, records)
    present = [record for record in records if record.get(field) is not None]
    lacking = [record for record in records if record.get(field) is None]
    return sorted(present, key=lambda record: _comparable(record[field]), reverse=descending) + lacking
