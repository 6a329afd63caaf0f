"""Make DuckDB tables of files."""

import csv
import glob
import itertools
import math
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ....support.extras import require
from ...local.guest.layout import Misread
from ..schema import Column, Table, quoted
from . import dates, numbers
from .grids import Grid, read_csv, read_workbook
from .records import Records, is_total_label

MAX_BYTES = 300_000_000
MAX_SHAPES = 500  # a column whose cells are written in more ways is text
_READERS = {".csv": read_csv, ".tsv": read_csv} | dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook)
SUFFIXES = (*_READERS, ".parquet")
_RAW = '"raw cells"'  # no table of a file has a space in its name


class TableFile(NamedTuple):
    path: Path
    name: str
    handle: str = ""


def load(database: Any, files: Sequence[TableFile]) -> tuple[list[Table], list[str]]:
    """The tables, and a sentence for each file or sheet that gave none."""
    loader = _Loader(database)
    for file in files:
        with loader.reporting(file.name):
            loader.load(file)
    return loader.tables, loader.problems


def _identifier(text: str, taken: Iterable[str], fallback: str) -> str:
    """A name that needs no quotes, since small models forget them."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", text).replace("%", " pct")).strip("_") or fallback
    if name[0].isdigit():
        name = f"_{name}"
    used = {other.casefold() for other in taken}
    candidates = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate.casefold() not in used)


def _column_names(header: Iterable[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        names.append(_identifier(cell, names, f"column_{number}"))
    return names


class _Loader:
    def __init__(self, database: Any) -> None:
        self._database = database
        self.tables: list[Table] = []
        self.problems: list[str] = []

    @contextmanager
    def reporting(self, what: str) -> Iterator[None]:
        duckdb = require("duckdb", "data")
        try:
            yield
        except Misread as error:
            self.problems.append(f"Cannot read {what}. {error}")
        except OSError as error:
            self.problems.append(f"Cannot read {what}: {error.strerror}. Check the file.")
        except duckdb.OutOfMemoryException:
            self.problems.append(f"Cannot read {what}. It needs over 2 GB of memory. Import it into a database.")
        except duckdb.Error as error:
            self.problems.append(f"Cannot read {what}: {str(error).splitlines()[0]}. Save it again.")

    def load(self, file: TableFile) -> None:
        if file.path.stat().st_size > MAX_BYTES:
            raise Misread(f"It is larger than {MAX_BYTES // 10**6} MB. Import it into SQLite or Postgres.")
        suffix = Path(file.name).suffix.lower()
        if suffix == ".parquet":
            self._load_parquet(file)
            return
        before = len(self.tables) + len(self.problems)
        for grid in _READERS[suffix](file.path):
            with self.reporting(f"the sheet {grid.sheet!r} of {file.name}" if grid.sheet else file.name):
                self._load_grid(file, grid)
        if len(self.tables) + len(self.problems) == before:
            raise Misread("It is empty.")

    def _table_name(self, file: TableFile, sheet: str = "") -> str:
        return _identifier(f"{Path(file.name).stem} {sheet}", (table.name for table in self.tables), "data")

    def _load_parquet(self, file: TableFile) -> None:
        name = self._table_name(file)
        rows = self._database.read_parquet(glob.escape(str(file.path)), hive_partitioning=False)
        names = _column_names(rows.columns)
        rows.project(", ".join(f"#{number} AS {quoted(new)}" for number, new in enumerate(names, 1))).create(
            quoted(name)
        )
        columns = tuple(Column(new, str(kind)) for new, kind in zip(names, rows.types, strict=True))
        self.tables.append(Table(name, columns, aliases=(file.name, file.handle, Path(file.name).stem)))

    def _load_grid(self, file: TableFile, grid: Grid) -> None:
        records = Records(grid)
        if not records.header:
            return
        names = _column_names(records.header)
        try:
            self._stage(records, names)
            examples = {name: self._examples(name) for name in names}
            unnamed = [name for name, title in zip(names, records.header, strict=True) if not title]
            examples = {name: cells for name, cells in examples.items() if cells or name not in unnamed}
            if 2 * len(examples.keys() & unnamed) > len(examples):
                raise Misread("Most columns have no name. Put one row of names above the values.")
            columns, values = zip(*self._typed(examples, grid.prefers_point), strict=True)
            name = self._table_name(file, grid.sheet)
            selected = ", ".join(f"{value} AS {quoted(new)}" for value, new in zip(values, examples, strict=True))
            self._database.execute(f"CREATE TABLE {quoted(name)} AS SELECT {selected} FROM {_RAW}")
        finally:
            self._database.execute(f"DROP TABLE IF EXISTS {_RAW}")
        left_out = dict.fromkeys(label[:30] for label in records.left_out + self._drop_total(quoted(name), columns))
        remark = f"without the file's rows {', '.join(map(repr, list(left_out)[:3]))}" if left_out else ""
        aliases = (file.name, file.handle, Path(file.name).stem, grid.sheet)
        self.tables.append(Table(name, columns, aliases=aliases, remark=remark))

    def _stage(self, records: Records, names: list[str]) -> None:
        """Through a clean CSV file, which is by far the quickest way in."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "cells.csv")
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(names)
                writer.writerows(records)
            options = "columns = ?, auto_detect = false, header = true, delim = ',', quote = '\"', escape = '\"'"
            self._database.execute(
                f"CREATE TABLE {_RAW} AS FROM read_csv(?, {options})", [str(path), dict.fromkeys(names, "TEXT")]
            )

    def _examples(self, name: str) -> list[str]:
        """The least and the greatest cell of each shape. Cells that differ only in their digits have one shape."""
        cell = quoted(name)
        shapes = self._database.execute(
            f"SELECT min({cell}), max({cell}) FROM {_RAW} WHERE {cell} IS NOT NULL"
            f" GROUP BY translate({cell}, '123456789', '000000000') LIMIT {MAX_SHAPES + 1}"
        ).fetchall()
        if len(shapes) > MAX_SHAPES:
            return [""]
        return sorted(set(itertools.chain(*shapes)))

    def _typed(self, examples: dict[str, list[str]], prefers_point: bool) -> Iterator[tuple[Column, str]]:
        numeric = {name: found for name, cells in examples.items() if (found := numbers.Numbers.among(cells))}
        clear = [found for found in numeric.values() if len(found.marks) == 1 and not found.words]
        shown = {mark for found in clear for mark in found.marks}
        for name, cells in examples.items():
            if dates.are_dates(cells):
                yield dates.convert(self._database, _RAW, name, cells)
            elif found := numeric.get(name):
                yield numbers.convert(self._database, _RAW, name, found, found.mark(shown, prefers_point))
            else:
                yield Column(name, "TEXT"), f"replace({quoted(name)}, chr(160), ' ')"  # nobody types a no-break space

    def _drop_total(self, table: str, columns: Sequence[Column]) -> list[str]:
        """A last row that sums the others up, and has either no text or only a word for a total."""
        last = f"rowid = (SELECT max(rowid) FROM {table})"
        row = next(iter(self._database.execute(f"SELECT * FROM {table} WHERE {last}").fetchall()), ())
        figures = {
            column.name: cell for column, cell in zip(columns, row, strict=False) if isinstance(cell, int | float)
        }
        labels = [str(cell) for cell in row if not isinstance(cell, int | float | None)]
        is_labelled = len(labels) == 1 and is_total_label(labels[0])
        lacks_label = len(labels) <= 1 and None in row[:2]
        if not figures or not (is_labelled or lacks_label):
            return []
        sums = ", ".join(f"coalesce(sum({quoted(name)}), 0)" for name in figures)
        count, *above = self._database.execute(f"SELECT count(*), {sums} FROM {table} WHERE NOT {last}").fetchall()[0]
        agree = [bool(total) and math.isclose(total, cell) for total, cell in zip(above, figures.values(), strict=True)]
        is_total = any(agree) if is_labelled else all(agree) and count > 2  # in fewer rows it happens by chance
        if not is_total:
            return []
        self._database.execute(f"DELETE FROM {table} WHERE {last}")
        return labels or ["the total"]
