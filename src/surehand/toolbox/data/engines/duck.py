"""CSV, Excel and Parquet files, copied into a DuckDB database in memory."""

import json
import re
import threading
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from ....support.errors import ToolError
from ....support.extras import require
from ..files.loading import TableFile, load
from ..schema import Table
from .base import READ_ONLY, BadQuery, Fetched, Stopped, interrupted

_CONFIG = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,  # it would let a query read Python's variables
    "ieee_floating_point_ops": False,  # dividing by zero gives no infinity
    "memory_limit": "2GB",
    "temp_directory": "",
}
_SEAL = "SET enable_external_access = false; SET lock_configuration = true"
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "json_each"}


def _duckdb() -> Any:
    return require("duckdb", "data")


class Files:
    title = "DuckDB"
    dialect = "duckdb"
    scanned_rows = 100_000_000

    def __init__(self, files: Sequence[TableFile]) -> None:
        self._database = _duckdb().connect(config=_CONFIG)
        self._database.execute("SET enable_progress_bar = false")
        self._tables, problems = load(self._database, files)
        self.problems: Sequence[str] = problems
        self._database.execute(_SEAL)

    def version(self) -> Hashable:
        """A file that has changed is loaded into a new database."""
        return None

    @contextmanager
    def connect(self, cancelled: threading.Event) -> Iterator["_Connection"]:
        yield _Connection(self._database, self._tables, cancelled)


class _Connection:
    def __init__(self, database: Any, tables: list[Table], cancelled: threading.Event) -> None:
        self._database = database
        self._tables = tables
        self._cancelled = cancelled

    def tables(self) -> list[Table]:
        return self._tables

    def check(self, query: str) -> None:
        """By DuckDB's own parser, which gives a tree only for SELECT. Some table functions change settings."""
        functions: set[str] = set()

        def note_function(node: dict[str, Any]) -> dict[str, Any]:
            if node.get("type") == "TABLE_FUNCTION":
                functions.add(node["function"]["function_name"].lower())
            return node

        with closing(self._database.cursor()) as cursor:
            [[text]] = cursor.execute("SELECT json_serialize_sql(?::TEXT)", [query]).fetchall()
        tree = json.loads(text, object_hook=note_function)
        if tree.get("error_type") == "parser":
            raise BadQuery(_cause(tree["error_message"]))
        if tree["error"] or len(tree["statements"]) != 1:
            raise ToolError(READ_ONLY)
        if refused := functions - _TABLE_FUNCTIONS:
            raise BadQuery(f"{min(refused)} is not allowed. Name a table after FROM")

    def fetch(self, query: str, limit: int, seconds: float) -> Fetched:
        duckdb = _duckdb()
        try:
            with closing(self._database.cursor()) as cursor, interrupted(cursor.interrupt, seconds, self._cancelled):
                cursor.execute("BEGIN TRANSACTION READ ONLY")  # a SELECT may hold a DELETE in its WITH
                rows = cursor.execute(query).fetchmany(limit)
                return Fetched([column[0] for column in cursor.description], rows)
        except duckdb.InterruptException:
            raise Stopped(seconds) from None
        except duckdb.TransactionException:
            raise ToolError(READ_ONLY) from None
        except duckdb.Error as error:
            raise BadQuery(_cause(str(error))) from None


def _cause(message: str) -> str:
    """Without the lists of candidates and the copy of the query that follow."""
    return re.sub(r"^[\w ]+ Error: ", "", message.partition("\n")[0]).rstrip("!")
