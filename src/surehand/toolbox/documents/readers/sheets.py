"""Excel and CSV."""

import csv
import datetime
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from ....support.extras import require
from .blocks import Block, Unreadable, table
from .office import MAX_UNPACKED, checked
from .text import check_size, lines, read_text


def _shown(value: Any, number_format: str) -> str:
    """As the sheet shows it, but with ISO dates and unrounded."""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if number_format.endswith("%"):
            return f"{value * 100:.12g}%"
        return f"{value:.15g}".zfill(len(number_format) if set(number_format) == {"0"} else 0)
    return "" if value is None else str(value)


def read_xlsx(path: Path) -> Iterator[Block]:
    load = require("openpyxl", "documents").load_workbook
    with path.open("rb") as file, closing(load(checked(file, MAX_UNPACKED), read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # programs write wrong ones
            rows = ([_shown(cell.value, cell.number_format or "") for cell in row] for row in sheet.iter_rows())
            yield from table(rows, f"sheet {sheet.title}", "row")


def read_xls(path: Path) -> Iterator[Block]:
    xlrd = require("xlrd", "documents")
    check_size(path)
    try:
        book = xlrd.open_workbook(path, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("It is encrypted. Save a copy without the password.") from error
        raise

    def shown(cell: Any) -> str:
        value, style = cell.value, book.format_map.get(book.xf_list[cell.xf_index].format_key)
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(value, book.datemode)
            value = moment.time() if value < 1 else moment
        elif cell.ctype in (xlrd.XL_CELL_BOOLEAN, xlrd.XL_CELL_ERROR):
            value = bool(value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else xlrd.error_text_from_code.get(value)
        return _shown(value, (style and style.format_str) or "")

    with book:
        for sheet in book:
            yield from table((map(shown, row) for row in sheet.get_rows()), f"sheet {sheet.name}", "row")


def _separator(text: str) -> str:
    """The one that gives the most rows the same width. `csv.Sniffer` is misled by titles and decimal commas."""
    if text.startswith("sep=") and text[5:6] == "\n":
        return text[4]

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(map(len, csv.reader(lines(text[:20_000]), delimiter=separator)))
        return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))

    return max("\t;,|", key=evenness)


def read_csv(path: Path) -> Iterator[Block]:
    text = read_text(path)
    rows = csv.reader(lines(text), delimiter=_separator(text), skipinitialspace=True)
    try:
        yield from (row for row in table(rows, unit="row") if (row.number, row.text[:4]) != (1, "sep="))
    except csv.Error as error:
        raise Unreadable(f"A cell near line {rows.line_num} is too long. Look for an unclosed quote.") from error
