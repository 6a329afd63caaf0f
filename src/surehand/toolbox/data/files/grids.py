"""A file's cells, as rows of text."""

import csv
import datetime
import io
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ....support.extras import require
from ....support.text import NotText, decode, whole_lines
from ...local.guest import layout
from ...local.guest.layout import Misread

SAMPLE = 256 << 10  # bytes that suggest the encoding
MAX_CELLS = 20_000_000  # of a sheet


class Grid(NamedTuple):
    sheet: str  # empty if the file has only one
    rows: Iterator[list[str]]
    above_header: int  # rows
    prefers_point: bool  # 1.234 is a fraction, unless another column shows otherwise


def read_csv(path: Path) -> Iterator[Grid]:
    start, encoding = _start(path)
    separator = layout.find_separator(start)
    with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, errors="replace", newline="") as file:
        rows = _rows(file, separator)
        yield Grid("", rows, layout.rows_above_header(start, separator), separator == ",")


def _start(path: Path) -> tuple[str, str]:
    """The first lines, and the encoding of the whole file."""
    data = path.read_bytes()
    try:
        suggested = decode(whole_lines(data[:SAMPLE])).encoding if len(data) > SAMPLE else None
        text, encoding = decode(data, suggested)
    except NotText:
        raise Misread("It is not text in any known encoding. Save it as CSV in UTF-8.") from None
    return text[:SAMPLE], encoding


def _rows(file: io.TextIOBase, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error as error:
        raise Misread(f"Line {reader.line_num} is damaged ({error}). Look for a stray quote up to there.") from None


def read_workbook(path: Path) -> Iterator[Grid]:
    calamine = require("python_calamine", "data")
    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            wanted = (calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet)
            names = [about.name for about in book.sheets_metadata if (about.visible, about.typ) == wanted]
            for name in names:
                yield _sheet(book.get_sheet_by_name(name), name if len(names) > 1 else "")
    except calamine.PasswordError:
        raise Misread("It is encrypted. Save a copy without the password.") from None
    except calamine.CalamineError as error:
        raise Misread(f"It is not a sound workbook ({error}). Save it again.") from None


def _sheet(sheet: Any, name: str) -> Grid:
    if sheet.height * sheet.width > MAX_CELLS:
        raise Misread(f"The sheet {sheet.name!r} has more than {MAX_CELLS:,} cells. Save it as CSV.")
    cells = sheet.to_python()
    _fill_merged(cells, sheet)
    rows = ([_text(cell) for cell in row] for row in cells)
    top = list(islice(rows, layout.TOP))
    text = io.StringIO()
    csv.writer(text).writerows(top)
    return Grid(name, chain(top, rows), layout.rows_above_header(text.getvalue(), ","), True)


def _fill_merged(cells: list[list[Any]], sheet: Any) -> None:
    """A label that is merged down holds for each of its rows. A number must still count only once."""
    first_row, first_column = sheet.start or (0, 0)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        column = left - first_column
        if top < first_row or not 0 <= column < sheet.width:
            continue
        rows = cells[top - first_row : bottom - first_row + 1]
        for row in rows[1:]:
            if not isinstance(rows[0][column], int | float):
                row[column] = rows[0][column]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "seconds")
    return str(cell)
