"""Turn the columns of a table that pandas has just read into the numbers that the file means."""

from collections.abc import Callable
from typing import Any

from .amounts import MARKS, Amount, is_blank, parse_column
from .layout import Misread

Amounts = dict[str, Amount]


def _possible_marks(amounts: Amounts) -> frozenset[str]:
    return MARKS.intersection(*(amount.marks for amount in amounts.values()))


class Columns:
    def __init__(self, table: Any, read: Callable[..., Any], options: dict[str, Any], code: str) -> None:
        self._table = table
        self._read = read
        self._options = options
        self._code = code

    def convert(self) -> list[str]:
        """Change the table in place, and give a note for each column that changed."""
        if not self._may_be_misread():
            return []
        as_text = {"dtype": str, "converters": None, "parse_dates": False, "thousands": None, "decimal": "."}
        written = self._read(**self._options | as_text)
        columns = {name: parse_column(written[name].dropna().unique()) for name in self._candidates()}
        columns = {name: amounts for name, amounts in columns.items() if amounts}
        shown = {mark for marks in map(_possible_marks, columns.values()) if len(marks) == 1 for mark in marks}
        notes = (self._convert(name, written[name], amounts, shown) for name, amounts in columns.items())
        return list(filter(None, notes))

    def _candidates(self) -> list[Any]:
        """The columns of text or numbers whose type the code has left open."""
        types = self._options.get("dtype")
        if types is not None and not isinstance(types, dict):
            types = dict.fromkeys(self._table.columns, types)
        texts = {name for name, kind in (types or {}).items() if kind not in (float, "float", "float64")}
        settled = texts | set(self._options.get("converters") or ())
        return [
            name
            for number, (name, column) in enumerate(self._table.items())
            if column.dtype.kind in "OUfi" and name not in settled and number not in settled
        ]

    def _may_be_misread(self) -> bool:
        """A plain file is read only once."""
        if self._options["sep"] != "," or self._given_mark():
            return True
        texts = (self._table[name] for name in self._candidates() if self._table[name].dtype.kind in "OU")
        return any(parse_column(map(str, column.dropna().unique())) for column in texts)

    def _given_mark(self) -> str | None:
        return self._options.get("decimal") or {".": ",", ",": "."}.get(self._options.get("thousands") or "")

    def _decimal_mark(self, name: Any, amounts: Amounts, shown: set[str]) -> str:
        """`shown` holds the marks of the file's columns that leave no doubt."""
        possible = _possible_marks(amounts)
        if not possible:
            first, second = (next(cell for cell in amounts if amounts[cell].marks == {mark}) for mark in ".,")
            raise Misread(
                f"The column {name!r} mixes decimal points and decimal commas, as in {first!r} and {second!r}. "
                "Tell the user, or read it with dtype=str."
            )
        doubtful = next((cell for cell, amount in amounts.items() if amount.is_ambiguous), None)
        if len(possible) == 1 or doubtful is None:
            return min(possible)
        if (given := self._given_mark()) in MARKS:
            return str(given)
        if self._options["sep"] == "," and "." in doubtful:  # the usual way to write a fraction in such a file
            shown = shown | {"."}
        if len(shown) == 1:
            return min(shown)
        raise Misread(
            f"{doubtful!r} in the column {name!r} is ambiguous: the mark may stand for thousands or for decimals. "
            "Pass decimal='.' if the file writes 1,234.50, or decimal=',' if it writes 1.234,50. If unsure, ask."
        )

    def _convert(self, name: Any, written: Any, amounts: Amounts, shown: set[str]) -> str:
        mark = self._decimal_mark(name, amounts, shown)
        values: dict[str, Any] = {cell: amount.value(mark) for cell, amount in amounts.items()}
        words = [cell for cell in written.dropna().unique() if cell not in values and not is_blank(cell)]
        numbers = written.astype(object).map(values | {word: word for word in words})
        read = self._table[name]
        if read.dtype.kind in "fi" and not words and not ((read - numbers).abs() > 1e-9 * numbers.abs()).any():
            return ""
        if any(str(name) in line and "replace(" in line for line in self._code.splitlines()):
            self._table[name] = written.array  # the code converts the text itself, and would spoil numbers
            return ""
        self._table[name] = numbers.to_numpy()
        example = max(amounts, key=len)
        note = f"Note: {name!r} was read as numbers ({example!r} is {values[example]}). Do not convert it again."
        return note + (f" It also holds text, such as {words[0][:30]!r}, which no sum can take." if words else "")
