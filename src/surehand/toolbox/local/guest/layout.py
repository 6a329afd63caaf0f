"""Where the table is in a CSV file that a spreadsheet saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from .amounts import is_amount

TOP = 50  # rows that the separator and the header are judged by
_DECLARED = re.compile(r'"?sep=([^\r\n])"?[,;\t]*[\r\n]')
YEAR = re.compile(r"(19|20)\d\d")


class Misread(ValueError):
    """The file cannot be read as it was asked for without a wrong value. The message says what to do."""


def rows(text: str, separator: str, quote: str = '"') -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, quotechar=quote, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:  # a very long cell, which pandas can still read
        return


def find_separator(text: str) -> str:
    """The one that splits most rows. The comma comes last, since it also stands in numbers."""
    if declared := _DECLARED.match(text):
        return declared[1]
    start = text[:100_000]

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in islice(rows(start, separator), TOP) if len(row) > 1)
        return widths.total(), max(widths.values(), default=0)

    best = max("\t;|,", key=fit)
    lines = sum(1 for row in islice(rows(start, best), TOP) if row)
    return best if 2 * fit(best)[0] >= lines > 0 else ","


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def rows_above_header(text: str, separator: str) -> int:
    """A `sep=` line, titles and empty rows."""
    declared = 1 if _DECLARED.match(text) else 0
    top = list(islice(rows(text[:100_000], separator), declared, TOP))
    widest = max(map(_filled, top), default=0)
    for number, row in enumerate(top):
        is_title = _filled(row[1:]) == 0 or (2 * _filled(row) <= widest and not row[-1].strip())
        is_remark = _filled(row) == 2 < widest and not any(map(_filled, top[number + 1 : number + 2]))
        if is_title or is_remark or 2 * len(row) <= widest:
            continue
        has_numbers = any(is_amount(cell) and not YEAR.fullmatch(cell.strip()) for cell in row)
        return declared if has_numbers else declared + number
    return declared


def has_spare_cells(header: list[str], body: Iterator[list[str]]) -> bool:
    """Whether rows end in empty cells that the header lacks. pandas would shift every column to make room for them."""
    named = max((number for number, name in enumerate(header, 1) if name.strip()), default=0)
    found = False
    for row in body:
        if len(row) <= len(header):
            continue
        if _filled(row[named:]):
            raise Misread(
                f"A row has more cells than the header has names ({named}): {str(row)[:120]}. "
                "If a number or a text holds the separator without quotes, tell the user to save the file again. "
                "Otherwise pass sep= or skiprows=, or index_col=0 if the first cell names the row."
            )
        found = True
    return found
