"""pandas' readers of CSV, made to read a file as the spreadsheet showed it, or else to say why they cannot."""

import functools
import importlib.util
import os
import sys
import warnings
from collections.abc import Callable
from itertools import islice
from typing import Any

from . import layout
from .columns import Columns
from .decoding import read_start
from .layout import Misread

SAMPLE = 4 << 20  # bytes whose rows are checked here; pandas checks the rest
Options = dict[str, Any]


class Reader:
    """An import hook, since importing pandas takes a second that most cells need not spend."""

    def __init__(self) -> None:
        self.code = ""  # of the running cell
        self.notes: list[str] = []
        self.tables: list[Any] = []  # that the cell has read

    def start_cell(self, code: str) -> None:
        self.code = code
        self.notes.clear()
        self.tables.clear()

    def find_spec(self, name: str, *_: Any) -> Any:
        if name != "pandas":
            return None
        sys.meta_path.remove(self)
        spec: Any = importlib.util.find_spec(name)
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_wrap(pandas: Any) -> None:
            execute(pandas)
            pandas.read_csv = self._wrap(pandas.read_csv)
            pandas.read_table = self._wrap(pandas.read_table)

        spec.loader.exec_module = execute_and_wrap
        return spec

    def _wrap(self, read: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(read)
        def careful(filepath_or_buffer: Any, **options: Any) -> Any:
            path = _path(filepath_or_buffer)
            start = read_start(path, SAMPLE, options.get("encoding")) if path else None
            if not start:
                return read(filepath_or_buffer, **options)
            return self._read(functools.partial(read, path), start[0], _with_layout(*start, options))

        return careful

    def _read(self, read: Callable[..., Any], text: str, options: Options) -> Any:
        index = options.get("index_col")
        has_index = index is not None and index is not False
        has_spare_cells = _has_spare_cells(text, options, has_index)
        if has_spare_cells or not has_index:
            options = options | {"index_col": False}
        if options.get("chunksize") or options.get("iterator"):
            return self._read_in_chunks(read, options)
        table = _read_whole_rows(read, options, has_spare_cells)
        self.notes += Columns(table, read, options, self.code).convert()
        if has_spare_cells and has_index:
            keys = index if isinstance(index, list | tuple) else [index]
            table = table.set_index([table.columns[key] if isinstance(key, int) else key for key in keys])
        self.tables.append(table)
        return table

    def _read_in_chunks(self, read: Callable[..., Any], options: Options) -> Any:
        first = options | {"chunksize": None, "iterator": False, "nrows": 10_000}
        if Columns(read(**first), read, first, self.code).convert():
            raise Misread("The file's numbers need converting. Pass decimal= and thousands=, or leave chunksize= out.")
        return read(**options)


def _path(source: Any) -> str | None:
    """That of a file on disk, if it is to be read from its start."""
    if hasattr(source, "read"):
        is_unread = getattr(source, "seekable", bool)() and source.tell() == 0
        source = getattr(source, "name", None) if is_unread else None
    if isinstance(source, str | os.PathLike) and os.path.isfile(source):
        return os.fspath(source)
    return None


def _with_layout(text: str, encoding: str, given: Options) -> Options:
    """What the code has said about the file stands."""
    options = dict(given)
    options["encoding"] = given.get("encoding") or encoding
    options["sep"] = options.pop("delimiter", None) or given.get("sep") or layout.find_separator(text)
    places_header = given.keys() & {"skiprows", "header", "names", "comment"}
    if len(options["sep"]) == 1 and not places_header:
        options["skiprows"] = layout.rows_above_header(text, options["sep"])
    return options


def _has_spare_cells(text: str, options: Options, has_index: bool) -> bool:
    skipped = options.get("skiprows") or 0
    header = options.get("header", "infer")
    above = 0 if header in ("infer", None) else header
    is_plain = len(options["sep"]) == 1 and not options.keys() & {"comment", "escapechar", "quoting", "on_bad_lines"}
    if not (is_plain and isinstance(skipped, int) and isinstance(above, int)):
        return False
    rows = islice(layout.rows(text, options["sep"], options.get("quotechar", '"')), skipped, None)
    body = islice(filter(None, rows), above, None)
    names = next(body, []) if options.get("names") is None else list(map(str, options["names"]))
    if header is None and options.get("names") is None:
        names = ["column"] * len(names)
    try:
        return layout.has_spare_cells(names, body)
    except Misread:
        if has_index:  # as R writes a table: the header has no name for the first column
            return False
        raise


def _read_whole_rows(read: Callable[..., Any], options: Options, has_spare_cells: bool) -> Any:
    """With `index_col=False`, pandas only warns when it cuts a row short."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = read(**options)
    if not has_spare_cells and any("Length of header" in str(warning.message) for warning in caught):
        raise Misread("Rows have more cells than the header has names. Pass sep=, skiprows= or names= to suit them.")
    return table
