"""A SQLite file."""

import re
import sqlite3
import threading
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ....support.errors import ToolError
from ..schema import Column, Table
from .base import READ_ONLY, BadQuery, Fetched, Stopped, interrupted

MAX_VALUE = 32 << 20  # bytes that SQLite may hold for one value or row
_PRAGMAS = {"table_info", "table_xinfo", "table_list", "foreign_key_list", "index_list", "index_info", "data_version"}
_QUOTES = re.compile(r"""'[^']*'|--.*|(?:=|<>|\blike)\s*"[^"]*"|"((?:[^"]|"")*)\"""", re.IGNORECASE)
_TABLES = "SELECT name, type = 'view' FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
_REFUSALS = {
    "SQLITE_READONLY": READ_ONLY,
    "SQLITE_AUTH": "That statement is not allowed. Use SELECT on this database.",
    "SQLITE_BUSY": "Another program has locked the database. Try again.",
}


def is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def _authorize(action: int, name: str | None, *_: str | None) -> int:
    """ATTACH and VACUUM INTO reach other files even from a read-only connection, and a PRAGMA can lift a limit."""
    changes_a_setting = action == sqlite3.SQLITE_PRAGMA and str(name).lower() not in _PRAGMAS
    if action == sqlite3.SQLITE_ATTACH or changes_a_setting:
        return sqlite3.SQLITE_DENY
    return sqlite3.SQLITE_OK


def _strict(query: str) -> str:
    """SQLite takes a misspelt "column" for text, and sums it to 0. In backticks it is an error."""

    def in_backticks(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        return "`" + match[1].replace('""', '"').replace("`", "``") + "`"

    return _QUOTES.sub(in_backticks, query)


@dataclass(frozen=True)
class SQLite:
    path: Path
    write: bool = False

    title = "SQLite"
    dialect = "sqlite"
    scanned_rows = 200_000
    problems = ()

    def version(self) -> Hashable:
        files = (self.path, Path(f"{self.path}-wal"))
        stats = [file.stat() for file in files if file.exists()]
        return tuple((stat.st_mtime_ns, stat.st_size) for stat in stats if stat.st_size)

    @contextmanager
    def connect(self, cancelled: threading.Event) -> Iterator["_Connection"]:
        if not self.path.is_file():
            raise ToolError(f"There is no database at {self.path}. Ask the user to check the path.")
        uri = f"{self.path.as_uri()}?mode={'rw' if self.write else 'ro'}"
        try:
            with closing(sqlite3.connect(uri, uri=True, timeout=2, isolation_level=None)) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                connection.execute("PRAGMA foreign_keys = ON" if self.write else "PRAGMA query_only = ON")
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE)
                connection.set_authorizer(_authorize)
                yield _Connection(connection, cancelled)
        except sqlite3.Error as error:
            unsound = f"Cannot read the database: {error}. Ask the user for a sound SQLite file."
            raise ToolError(_REFUSALS.get(error.sqlite_errorname, unsound)) from None


class _Connection:
    def __init__(self, connection: sqlite3.Connection, cancelled: threading.Event) -> None:
        self._connection = connection
        self._cancelled = cancelled

    def tables(self) -> list[Table]:
        tables = []
        for name, is_view in self._connection.execute(_TABLES).fetchall():
            with suppress(sqlite3.OperationalError):  # a broken view, or an extension's table
                tables.append(Table(name, self._columns(name), is_view=bool(is_view)))
        return tables

    def _columns(self, table: str) -> tuple[Column, ...]:
        links = self._connection.execute('SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)', [table])
        targets = {column: (other, key or "") for column, other, key in links}
        found = self._connection.execute("SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", [table])
        return tuple(Column(name, kind, bool(key), targets.get(name)) for name, kind, key in found)

    def check(self, query: str) -> None:
        """The authorizer does this while SQLite compiles the query."""

    def fetch(self, query: str, limit: int, seconds: float) -> Fetched:
        connection = self._connection
        try:
            # Closing the cursor commits a write with RETURNING whose rows were not all read.
            with interrupted(connection.interrupt, seconds, self._cancelled), closing(connection.cursor()) as cursor:
                rows = cursor.execute(_strict(query)).fetchmany(limit)
                if cursor.description is None:
                    return Fetched(["rows_changed"], [[connection.total_changes]])
                return Fetched([column[0] for column in cursor.description], rows)
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorname", "")
            if code == "SQLITE_INTERRUPT":
                raise Stopped(seconds) from None
            if code in _REFUSALS:
                raise ToolError(_REFUSALS[code]) from None
            raise BadQuery(str(error)) from None
