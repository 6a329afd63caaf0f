"""The `sql` tool, for SQLite."""

import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ...core.context import Context
from ...core.media import File
from ...core.tools import tool
from ...core.values import as_text
from ...support.errors import ToolError, UsageError
from .cells import unfence
from .process import require_positive
from .schema import describe

MAX_CELL = 300  # characters that are returned of one value
MAX_VALUE = 32 << 20  # bytes that SQLite may hold for one value or row
_PRAGMAS = {"table_info", "table_xinfo", "table_list", "foreign_key_list", "index_list", "index_info", "data_version"}
_QUOTES = re.compile(r"""'[^']*'|--.*|(?:=|<>|\blike)\s*"[^"]*"|"((?:[^"]|"")*)\"""", re.IGNORECASE)


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: list[list[Any]]
    more: bool = False

    def for_model(self) -> list[dict[str, Any]] | dict[str, Any] | str:
        names = [name if name not in self.columns[:i] else f"{name}_{i + 1}" for i, name in enumerate(self.columns)]
        records = [dict(zip(names, row, strict=True)) for row in self.rows]
        note = f"Only the first {len(records)} rows are shown. Use WHERE, COUNT or GROUP BY."
        return {"rows": records, "note": note} if self.more else records


def _authorize(action: int, name: str | None, *_: str | None) -> int:
    """ATTACH and VACUUM INTO reach other files even from a read-only connection, and a PRAGMA can lift a limit."""
    refused = action == sqlite3.SQLITE_ATTACH or (action == sqlite3.SQLITE_PRAGMA and str(name).lower() not in _PRAGMAS)
    return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK


@contextmanager
def _connect(path: Path, write: bool, seconds: float, cancelled: threading.Event) -> Iterator[sqlite3.Connection]:
    deadline, uri = time.monotonic() + seconds, f"{path.as_uri()}?mode={'rw' if write else 'ro'}"
    with closing(sqlite3.connect(uri, uri=True, timeout=min(seconds, 5), isolation_level=None)) as connection:
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.execute("PRAGMA foreign_keys = ON" if write else "PRAGMA query_only = ON")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE)
        connection.set_authorizer(_authorize)
        connection.set_progress_handler(lambda: cancelled.is_set() or time.monotonic() > deadline, 1000)
        yield connection


def _is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def _attached(files: Sequence[File]) -> Path:
    for file in reversed(files):
        if _is_sqlite(file.path):
            return file.path
    raise ToolError("There is no database. Ask the user to attach a SQLite file, or to set SUREHAND_SQL to its path.")


def _strict(query: str) -> str:
    """SQLite takes a misspelt "column" for text, and sums it to 0. In backticks it is an error."""
    return _QUOTES.sub(lambda m: "`" + m[1].replace('""', '"').replace("`", "``") + "`" if m[1] else m[0], query)


def _cell(value: Any) -> Any:
    if isinstance(value, str) and len(value) > MAX_CELL:
        return f"{value[:MAX_CELL]}… ({len(value):,} characters)"
    return as_text(value) if isinstance(value, bytes) else value


def _explain(error: sqlite3.Error, connection: sqlite3.Connection, query: str, seconds: float) -> str:
    match getattr(error, "sqlite_errorname", ""):
        case "SQLITE_INTERRUPT":
            return f"The query was stopped after {seconds:g} s. Write a simpler one, or add WHERE."
        case "SQLITE_READONLY":
            return "The database is read-only. Only SELECT works."
        case "SQLITE_AUTH":
            return "That statement is not allowed. Use SELECT on this database."
        case "SQLITE_BUSY":
            return "Another program has locked the database. Try again."
    quotes = " Text values go in single quotes." if '"' in query and "no such column" in str(error) else ""
    return f"{str(error).rstrip('.')}.{quotes} {describe(connection, query)}\nCorrect the query and run it again."


def make_sql(
    database: str | os.PathLike[str] | None = None, write: bool = False, max_rows: int = 30, seconds: float = 10
) -> Callable[..., Rows]:
    """The SQLite file is `database`, else `SUREHAND_SQL`, else the last one attached. `write` brings approval."""
    require_positive(max_rows=max_rows, seconds=seconds)
    given = os.fspath(database or os.environ.get("SUREHAND_SQL") or "").removeprefix("sqlite:///")
    if "://" in given:  # not repeated in the message: it may hold a password
        raise UsageError("The sql tool reads only SQLite. Give database= or SUREHAND_SQL the path of a file.")
    if write and not given:
        raise UsageError("An attached file is never changed. With write=True, name the file with database=.")
    path = Path(given).expanduser().resolve() if given else None
    description = (
        f"Run a SQLite {'statement' if write else 'SELECT query'} on the {'' if path else 'attached '}database."
        " Join tables to get names in place of ids."
    )
    if path:
        with suppress(sqlite3.Error), _connect(path, False, 2, threading.Event()) as connection:  # a call says why
            description += f" {describe(connection)}"

    @tool(description=description, effects="write" if write else "read", approval=write or None, timeout=seconds + 30)
    def sql(query: str, context: Context) -> Rows:
        query = (unfence(query) if query.lstrip().startswith("```") else query).strip().rstrip("; \n")
        if path and not path.is_file():
            raise ToolError(f"There is no database at {path}. Ask the user to check the path.")
        try:
            with _connect(path or _attached(context.files), write, seconds, context.cancelled) as connection:
                if not query:
                    raise ToolError(f"Write a query. {describe(connection)}")
                try:
                    cursor = connection.execute(_strict(query))
                    rows = [list(map(_cell, row)) for row in islice(cursor, int(max_rows) + 1)]
                except sqlite3.Error as error:
                    raise ToolError(_explain(error, connection, query, seconds)) from None
                if cursor.description is None:
                    return Rows(["rows_changed"], [[connection.total_changes]])
                columns = [column[0] for column in cursor.description]
                cursor.close()  # this commits a write with RETURNING whose rows were not all read
                return Rows(columns, rows[: int(max_rows)], len(rows) > max_rows)
        except sqlite3.Error as error:
            raise ToolError(f"Cannot read the database: {error}. Ask the user for a sound SQLite file.") from None

    return sql
