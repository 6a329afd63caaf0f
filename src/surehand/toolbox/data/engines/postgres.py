"""A Postgres database."""

import re
import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ....support.errors import ToolError, UsageError
from ....support.extras import require
from ..schema import Column, Table
from .base import READ_ONLY, BadQuery, Fetched, Stopped, interrupted

FRESH = 300  # seconds for which the tables are taken to be the same
_SETTINGS = "SET standard_conforming_strings = on; SET statement_timeout = '10s'; SET cursor_tuple_fraction = 1"
_COLUMNS = """
SELECT CASE WHEN pg_table_is_visible(t.oid) THEN '' ELSE n.nspname END, t.relname, t.relkind = 'v', a.attname,
    CASE WHEN y.typtype = 'e' THEN 'enum' ELSE y.typname END,
    EXISTS (SELECT FROM pg_constraint k WHERE k.conrelid = t.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)),
    (SELECT ARRAY[o.relname, b.attname]::text[] FROM pg_constraint k
        JOIN pg_class o ON o.oid = k.confrelid
        JOIN pg_attribute b ON b.attrelid = o.oid AND b.attnum = k.confkey[array_position(k.conkey, a.attnum)]
        WHERE k.conrelid = t.oid AND k.contype = 'f' LIMIT 1)
FROM pg_class t
JOIN pg_namespace n ON n.oid = t.relnamespace
JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type y ON y.oid = a.atttypid
WHERE t.relkind IN ('r', 'p', 'v', 'm') AND NOT t.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(t.oid, a.attnum, 'SELECT')
ORDER BY 1, 2, a.attnum
"""
# A read-only transaction still lets a privileged role read the server's files, call other servers and change settings.
# All of that needs a system function, a volatile one in an untrusted language, a system table or a foreign table.
_FORBIDDEN = """
SELECT p.proname FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
WHERE lower(p.proname) = ANY (%(words)s) AND NOT 'internal'::regtype = ANY (p.proargtypes)
    AND p.proname NOT IN ('random', 'clock_timestamp')
    AND (p.proname ~ '^pg_|_to_xml|^current_setting$' OR p.provolatile = 'v' AND NOT l.lanpltrusted)
UNION ALL
SELECT relname FROM pg_class
WHERE lower(relname) = ANY (%(words)s) AND (relname ~ '^_?pg_|^user_mapping_options$' OR relkind = 'f')
"""


def _psycopg() -> Any:
    return require("psycopg", "postgres")


@dataclass(frozen=True)
class Postgres:
    address: str = field(repr=False)

    title = "PostgreSQL"
    dialect = "postgres"
    scanned_rows = 200_000
    problems = ()

    def __post_init__(self) -> None:
        psycopg = _psycopg()
        try:
            host = psycopg.conninfo.conninfo_to_dict(self.address).get("host", "")
        except psycopg.Error:
            host = "@"
        if "@" in host:  # libpq's own messages would quote a part of the password
            raise UsageError("Write the address as postgresql://USER:PASSWORD@HOST/NAME, with special signs as %40.")

    def version(self) -> Hashable:
        return time.monotonic() // FRESH

    @contextmanager
    def connect(self, cancelled: threading.Event) -> Iterator["_Connection"]:
        psycopg = _psycopg()
        try:
            with closing(psycopg.connect(self.address, connect_timeout=5, client_encoding="utf8")) as connection:
                connection.execute(_SETTINGS)
                connection.commit()
                connection.read_only = True
                yield _Connection(connection, cancelled)
        except psycopg.Error as error:
            cause = str(error).partition("\n")[0]
            raise ToolError(f"Cannot reach the database: {cause}. Ask the user to check its address.") from None


class _Connection:
    def __init__(self, connection: Any, cancelled: threading.Event) -> None:
        self._connection = connection
        self._cancelled = cancelled

    def tables(self) -> list[Table]:
        tables = []
        for (schema, name, is_view), rows in groupby(self._connection.execute(_COLUMNS), lambda row: row[:3]):
            columns = (Column(column, kind, key, target and tuple(target)) for *_, column, kind, key, target in rows)
            tables.append(Table(name, tuple(columns), schema, is_view))
        return tables

    def check(self, query: str) -> None:
        """Every word counts, also in quotes and comments, so that nothing depends on how the query is parsed."""
        if re.search(r'u&"', query, re.IGNORECASE):
            raise ToolError('Names with escapes are not allowed. Write the name without U&"".')
        words = re.findall(r"[a-z_][a-z0-9_]*", query.lower())
        if found := self._connection.execute(_FORBIDDEN, {"words": words}).fetchone():
            raise ToolError(f"{found[0]} is not allowed. Use SELECT on the tables of this database.")

    def fetch(self, query: str, limit: int, seconds: float) -> Fetched:
        """A cursor on the server takes one SELECT and nothing else, and sends only the rows that are asked for."""
        psycopg = _psycopg()
        connection = self._connection
        try:
            connection.execute(f"SET LOCAL statement_timeout = {int(seconds * 1000) + 1000}")  # should we die
            with interrupted(connection.cancel_safe, seconds, self._cancelled), connection.cursor("rows") as cursor:
                rows = cursor.execute(query).fetchmany(limit)
                return Fetched([column.name for column in cursor.description or ()], rows)
        except psycopg.errors.QueryCanceled:
            raise Stopped(seconds) from None
        except psycopg.errors.ReadOnlySqlTransaction:
            raise ToolError(READ_ONLY) from None
        except psycopg.Error as error:
            if connection.broken:
                raise
            raise BadQuery(error.diag.message_primary or str(error)) from None
        finally:
            if not connection.broken:
                connection.rollback()
