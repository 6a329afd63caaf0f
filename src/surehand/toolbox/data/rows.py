"""A query's result, for a program and for the model."""

import datetime
import decimal
from dataclasses import dataclass
from typing import Any

from ...core.values import as_text, jsonable

MAX_CELL = 300  # characters that are returned of one value
_SHOWN = 2400  # characters of rows that the model reads


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: list[list[Any]]
    more: bool = False  # the query has rows beyond these
    query: str = ""  # as it ran, after any correction
    total: int | None = None  # rows of the query, if they could be counted
    note: str = ""
    doubtful: bool = False  # it is empty, and one of its filters matches no stored value

    def for_model(self) -> list[dict[str, Any]] | dict[str, Any] | str:
        """A doubtful zero is left out, since a small model would report it and read no further."""
        if self.doubtful:
            return self.note
        records = self._records()
        notes = [self.note]
        if self.more or len(records) < len(self.rows):
            total = f"{self.total} rows" if self.total else "more rows"
            notes.append(f"The query has {total}, and these are the first {len(records)}. Use WHERE or GROUP BY.")
        note = " ".join(filter(None, notes))
        return {"rows": records, "note": note} if note else records

    def _records(self) -> list[dict[str, Any]]:
        names = [name if name not in self.columns[:i] else f"{name}_{i + 1}" for i, name in enumerate(self.columns)]
        records: list[dict[str, Any]] = []
        length = 0
        for row in self.rows:
            record = dict(zip(names, map(_rounded, row), strict=True))
            length += len(as_text(record))
            if records and length > _SHOWN:
                break
            records.append(record)
        return records


def is_empty(rows: list[list[Any]]) -> bool:
    """An aggregate of nothing is one row of zeros and nulls."""
    return len(rows) <= 1 and all(value in (0, None) for row in rows for value in row)


def cell(value: Any) -> Any:
    """As JSON data, so that a stored run gives the same rows as a live one."""
    if isinstance(value, decimal.Decimal):
        is_whole = value.is_finite() and value == value.to_integral_value()
        return int(value) if is_whole else jsonable(float(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    data = jsonable(value)
    if isinstance(data, str | list | dict) and len(text := as_text(data)) > MAX_CELL:
        return f"{text[:MAX_CELL]}… ({len(text):,} characters)"
    return data


def _rounded(value: Any) -> Any:
    """Without the noise that a sum of floats gathers."""
    if not isinstance(value, float):
        return value
    if abs(value) < 1:
        return float(f"{value:.6g}")
    return float(f"{round(value, 6):.13g}") if abs(value) < 1e11 else round(value, 2)
