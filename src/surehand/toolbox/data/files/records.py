"""Tell a grid's header and records from its titles, totals and footnotes."""

import re
from collections.abc import Iterator
from itertools import islice

from ...local.guest.amounts import is_amount
from ...local.guest.layout import YEAR, Misread
from ...local.guest.tables import TOTAL
from .grids import Grid

_SUBTOTAL = re.compile(r"sub-?total|小计|小計", re.IGNORECASE)
_UNIT = re.compile(r"[(\[（]\D*[)\]）]|[-%$€£¥元]")


class Records:
    def __init__(self, grid: Grid) -> None:
        rows = enumerate(([cell.strip() for cell in row] for row in grid.rows), 1)
        self._rows = (pair for pair in islice(rows, grid.above_header, None) if any(pair[1]))
        self._header_number, self.header = next(self._rows, (0, []))
        self.left_out: list[str] = []  # the first cell of each such row
        if number := next((cell for cell in self.header if is_amount(cell) and not YEAR.fullmatch(cell)), None):
            raise Misread(f"Its first row holds {number!r} in place of a name. Give every column a name in words.")

    def __iter__(self) -> Iterator[list[str]]:
        """Each as wide as the header."""
        held: list[list[str]] = []  # footnotes, unless a record follows
        previous = self._header_number
        for number, cells in self._rows:
            row = cells if len(cells) == len(self.header) else self._fitted(number, cells)
            follows_gap = number > previous + 1
            previous = number
            if row == self.header:
                continue
            is_first = number == self._header_number + 1
            if (is_first and _is_units(row)) or ("" in row and _is_total(row)):
                self.left_out.append(_label(row))
            elif "" in row and _is_footnote(row, follows_gap or bool(held)):
                held.append(row)
            else:
                yield from held
                held.clear()
                yield row
        self.left_out += map(_label, held)

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        width = len(self.header)
        if any(cells[width:]):
            raise Misread(
                f"Row {number} has {len(cells)} cells, and the header in row {self._header_number} has {width}. "
                "Keep one table in the file, with quotes around values that hold the separator."
            )
        return cells[:width] + [""] * (width - len(cells))


def _label(row: list[str]) -> str:
    return next(filter(None, row))


def is_total_label(cell: str) -> bool:
    label = cell.strip(" :：")
    return bool(TOTAL.fullmatch(label) or _SUBTOTAL.fullmatch(label))


def _is_units(row: list[str]) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row if cell)


def _is_total(row: list[str]) -> bool:
    label, *others = filter(None, row)
    return is_total_label(label) and all(is_amount(cell.rstrip("%")) for cell in others)


def _is_footnote(row: list[str], stands_apart: bool) -> bool:
    """A lone cell that is set off by an empty row, or is a sentence."""
    first, *others = filter(None, row)
    is_sentence = len(row) > 2 and bool(re.search(r"[:：]|^[#*]|(\S+ ){3}", first))
    return not others and not is_amount(first) and (stands_apart or is_sentence)
