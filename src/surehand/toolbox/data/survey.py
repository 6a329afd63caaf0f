"""Learn what a database's columns hold, within a time limit."""

import datetime
import re
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...support.errors import ToolError
from .engines.base import Connection, Database
from .schema import Column, Table, folded, literal, quoted

SECONDS = 4  # for all that one question or call asks here
MAX_VALUES = 2000  # that are kept of one column
MAX_LENGTH = 60  # characters; a longer text is no value to filter by
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.+Z-]+)?")


@dataclass(frozen=True)
class Profile:
    values: tuple[str, ...] = ()
    is_complete: bool = False  # the column holds no other value
    span: tuple[str, str] | None = None  # of dates


@dataclass
class Knowledge:
    """What is kept between calls."""

    version: Hashable
    tables: list[Table]
    profiles: dict[tuple[Table, str], Profile] = field(default_factory=dict)
    sizes: dict[Table, int] = field(default_factory=dict)


class Survey:
    """When the time is up, it knows less. It never fails."""

    def __init__(self, database: Database, connection: Connection, knowledge: Knowledge) -> None:
        self.database = database
        self.connection = connection
        self.dialect = database.dialect
        self.tables = knowledge.tables
        self._knowledge = knowledge
        self._left: float = SECONDS

    def table(self, name: str, schema: str = "") -> Table | None:
        alike = [table for table in self.tables if folded(table.name) == folded(name)]
        return max(alike, key=lambda table: (table.schema == schema, table.name == name), default=None)

    def profile(self, table: Table, column: Column) -> Profile:
        """A view may be slow, so it gets none."""
        profiles = self._knowledge.profiles
        key = (table, column.name)
        is_telling = (column.is_text or column.is_date) and not table.is_view
        if key not in profiles and is_telling and self._left > 0:
            profiles[key] = self._dates(table, column) if column.is_date else self._texts(table, column)
        return profiles.get(key, Profile())

    def size(self, table: Table) -> int:
        """The number of rows, up to one more than are scanned."""
        sizes = self._knowledge.sizes
        limit = self.database.scanned_rows + 1
        if table not in sizes and (
            rows := self._ask(f"SELECT count(*) FROM (SELECT 1 FROM {table.sql} LIMIT {limit}) t")
        ):
            sizes[table] = rows[0][0]
        return sizes.get(table, limit)

    def lacks(self, table: Table, column: Column, operator: str, value: str) -> bool:
        """Whether it is certain that no row matches."""
        return (
            self._ask(f"SELECT 1 FROM {table.sql} WHERE {self._cell(column)} {operator} {literal(value)} LIMIT 1") == []
        )

    def spellings(self, table: Table, column: Column, operator: str, value: str) -> list[str]:
        """The stored values that match but for their case and the spaces around them."""
        return self._where(
            table, column, f"lower(trim({self._cell(column)})) {operator} lower({literal(value.strip())})"
        )

    def within(self, table: Table, column: Column, text: str) -> list[str]:
        """The stored values that `text` contains."""
        find = "strpos" if self.dialect == "postgres" else "instr"
        cell = self._cell(column)
        return self._where(table, column, f"length({cell}) > 1 AND {find}(lower({literal(text)}), lower({cell})) > 0")

    def _cell(self, column: Column) -> str:
        """An enum has no text functions. Other columns are left alone, so that their indexes and collations hold."""
        return f"CAST({quoted(column.name)} AS TEXT)" if column.is_enum else quoted(column.name)

    def _where(self, table: Table, column: Column, condition: str) -> list[str]:
        rows = self._ask(f"SELECT DISTINCT {self._cell(column)} FROM {table.sql} WHERE {condition} LIMIT 20")
        return sorted(value for [value] in rows or () if isinstance(value, str) and len(value) <= MAX_LENGTH)

    def _texts(self, table: Table, column: Column) -> Profile:
        cell = self._cell(column)
        start = f"substr({cell}, 1, {MAX_LENGTH + 1})"
        if self.dialect == "sqlite":  # any column may hold anything
            start = f"CASE typeof({cell}) WHEN 'text' THEN {start} END"
        scanned = f"SELECT {start} AS v FROM {table.sql} LIMIT {self.database.scanned_rows}"
        rows = self._ask(f"SELECT DISTINCT v FROM ({scanned}) t WHERE v <> '' LIMIT {MAX_VALUES + 1}")
        if not rows:
            return Profile()
        values = tuple(sorted(value for [value] in rows if len(value) <= MAX_LENGTH))
        if values and all(map(_ISO_DATE.fullmatch, values)):
            return self._dates(table, column)
        is_complete = len(values) == len(rows) <= MAX_VALUES and self.size(table) <= self.database.scanned_rows
        return Profile(values, is_complete)

    def _dates(self, table: Table, column: Column) -> Profile:
        cell = quoted(column.name)
        filled = f"{cell} <> ''" if self.dialect == "sqlite" else f"{cell} IS NOT NULL"
        rows = self._ask(f"SELECT min({cell}), max({cell}) FROM {table.sql} WHERE {filled}")
        if not rows or rows[0][0] is None:
            return Profile()
        first, last = map(_moment, rows[0])
        is_ordered = not isinstance(rows[0][0], str) or _ISO_DATE.fullmatch(first)
        return Profile(span=(first, last)) if is_ordered else Profile((first,))

    def _ask(self, query: str) -> list[Sequence[Any]] | None:
        if self._left <= 0:
            return None
        started = time.monotonic()
        try:
            return list(self.connection.fetch(query, MAX_VALUES + 1, SECONDS / 2).rows)
        except ToolError:
            return None
        finally:
            self._left -= time.monotonic() - started


def _moment(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return str(value)[:MAX_LENGTH]
