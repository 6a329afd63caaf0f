"""Find the numbers in a column of text."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ...local.guest.amounts import MARKS, Amount, is_blank, parse
from ..schema import Column, literal, quoted

_MISSING = re.compile(r"n/?a|n\.a\.|nan|null|none|\\N|#[A-Z/0]+[!?]?", re.IGNORECASE)
_CODE = re.compile(r"0\d+|\+\d{8,}|\d{16,}")  # postcodes, phone numbers and card numbers


def is_missing(cell: str) -> bool:
    return is_blank(cell) or bool(_MISSING.fullmatch(cell))


def _parse(cell: str) -> Amount | None:
    return parse(cell.removesuffix("%"))


@dataclass(frozen=True)
class Numbers:
    """What a column's examples show. There is an example of each way in which a cell is written."""

    amounts: dict[str, Amount]
    words: list[str]

    @classmethod
    def among(cls, examples: list[str]) -> "Numbers | None":
        amounts = {cell: amount for cell in examples if (amount := _parse(cell))}
        words = [cell for cell in examples if cell not in amounts and not is_missing(cell)]
        if len(amounts) <= len(words) or any(map(_CODE.fullmatch, amounts)):
            return None
        return cls(amounts, words)

    @property
    def marks(self) -> frozenset[str]:
        """The decimal marks that fit every cell."""
        return MARKS.intersection(*(amount.marks for amount in self.amounts.values()))

    @property
    def doubtful(self) -> str:
        return next((cell for cell, amount in self.amounts.items() if amount.is_ambiguous), "")

    @property
    def units(self) -> list[str]:
        units = {"%" if cell.endswith("%") else amount.currency for cell, amount in self.amounts.items()}
        return sorted(units - {""})

    def mark(self, shown: set[str], prefers_point: bool) -> str | None:
        """`shown` holds the marks of the columns that leave no doubt."""
        if len(self.marks) < 2 or not self.doubtful:
            return max(self.marks, default=None)
        if prefers_point and "." in self.doubtful:
            shown = shown | {"."}
        return min(shown) if len(shown) == 1 else None

    def ambiguity(self) -> str:
        if self.marks:
            return f"in {self.doubtful!r} the mark may stand for thousands or for decimals"
        point, comma = (next(cell for cell in self.amounts if self.amounts[cell].marks == {mark}) for mark in ".,")
        return f"it mixes decimal points and commas, as in {point!r} and {comma!r}"


def convert(database: Any, table: str, name: str, numbers: Numbers, mark: str | None) -> tuple[Column, str]:
    """The column, and the expression that gives its values."""
    cell = quoted(name)
    if mark is None:
        remark = f"{numbers.ambiguity()}. Ask the user to save its numbers like 1234.50"
        return Column(name, "TEXT", remark=remark, is_ambiguous=True), cell
    if len(numbers.units) > 1:
        return Column(name, "TEXT", remark=f"mixes {' and '.join(numbers.units)}, which cannot be added up"), cell
    if numbers.words:
        return Column(name, "TEXT", remark=f"numbers as text, because of cells like {numbers.words[0][:30]!r}"), cell
    _rewrite_formatted(database, table, cell, mark)
    is_whole = all(isinstance(amount.value(mark), int) for amount in numbers.amounts.values())
    kind = "BIGINT" if is_whole else "DOUBLE"
    remark = "".join(f"in {unit}" for unit in numbers.units)
    return Column(name, kind, remark=remark), f"replace({cell}, ',', '.')::{kind}"


def _rewrite_formatted(database: Any, table: str, cell: str, mark: str) -> None:
    """Only the cells that DuckDB cannot cast pass through Python."""
    plain = literal(rf"-?[0-9]+([{mark}][0-9]+)?")
    found = database.execute(f"SELECT DISTINCT {cell} FROM {table} WHERE NOT regexp_full_match({cell}, {plain})")
    pairs = []
    for [text] in found.fetchall():
        amount = _parse(text)
        pairs.append([text, str(amount.value(mark)) if amount else None])
    if pairs:
        source = """(SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS pair) AS "new values\""""
        pair = '"new values".pair'
        update = f"UPDATE {table} SET {cell} = {pair}[2] FROM {source} WHERE {table}.{cell} = {pair}[1]"
        database.execute(update, [json.dumps(pairs)])
