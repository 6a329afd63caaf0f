"""One connection to SQLite or Postgres, which it brings up to the current schema."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..support.errors import StoreError
from ..support.extras import require
from ..support.folders import make_private, opened_stores
from .schema import MIGRATIONS

_MIGRATION_LOCK = 7_301_946  # any number that other programs are unlikely to use


class Conflict(StoreError):
    """Another writer was first."""


class Duplicate(Conflict):
    """A row exists already, or the row that it belongs to does not."""


def is_id(text: str) -> bool:
    """Any other text names no row, and might not even be valid in a query."""
    return text.isascii() and text.isalnum()


def _text(data: bytes) -> str | bytes:
    """A damaged value stays bytes, and spoils its own row and not the whole query."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def _try_to_empty_log(path: Path) -> bool:
    """Returns whether that is all that can be done, which it is not while another connection is in the way."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=1)) as connection:
            blocked, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.Error as error:
        blocked = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return not blocked


class Database:
    def __init__(self, location: str) -> None:
        self.postgres = location.startswith(("postgres://", "postgresql://"))
        if "://" in location and not self.postgres:
            raise StoreError("store= takes the path of a SQLite file, or a URL that starts with postgresql://.")
        self.location = location
        self._lock = threading.RLock()
        self._driver: Any = require("psycopg", "postgres") if self.postgres else sqlite3
        self._connection: Any = None
        self.name = "the Postgres database" if self.postgres else location  # a URL may hold a password
        in_a_file = not self.postgres and location != ":memory:"
        self.path = Path(os.path.realpath(os.path.expanduser(location))) if in_a_file else None
        self._migrate()
        if self.path:
            opened_stores.add(self.path)

    def _connect(self) -> Any:
        if self.postgres:
            return self._driver.connect(self.location, autocommit=True, connect_timeout=10)
        if self.path:
            make_private(self.path.parent)
            if not self.path.exists():  # conversations are private
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        connection = sqlite3.connect(self.path or ":memory:", timeout=30, isolation_level=None, check_same_thread=False)
        connection.text_factory = _text
        with suppress(sqlite3.OperationalError):  # another process is just switching it on
            connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        return connection

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        with self._lock:
            try:
                was_dropped = getattr(self._connection, "closed", False)
                if self._connection is None or was_dropped:
                    self._connection = self._connect()
                yield self._connection
            except self._driver.IntegrityError as error:
                raise Duplicate(str(error)) from error
            except (self._driver.Error, OSError) as error:
                cause = str(error).partition("\n")[0].replace(self.location, "it")
                raise StoreError(f"Cannot use {self.name} as a store: {cause}. Check it, or choose another.") from None

    def query(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """`?` marks a value, in both databases."""
        with self._connected() as connection:
            cursor = connection.execute(sql.replace("?", "%s") if self.postgres else sql, values)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def transaction(self, flush: bool = False) -> Iterator[None]:
        """A commit always outlives the process. With `flush` it outlives a power cut too, as any does in Postgres."""
        with self._connected() as connection:
            needs_pragma = flush and not self.postgres
            if needs_pragma:
                connection.execute("PRAGMA synchronous = FULL")
            connection.execute("BEGIN" if self.postgres else "BEGIN IMMEDIATE")
            try:
                yield
                connection.commit()
            except BaseException:
                with suppress(self._driver.Error):
                    connection.rollback()
                raise
            finally:
                if needs_pragma:
                    connection.execute("PRAGMA synchronous = NORMAL")

    def scrub(self) -> None:
        """Outside a transaction: leave nothing of deleted rows in SQLite's files.

        `secure_delete` is not enough: a page keeps stale copies of rows that once moved to another page.
        A reader elsewhere can hold on to the log, which is then emptied as soon as it lets go.
        """
        if (path := self.path) is None:
            return
        self.query("VACUUM")
        if _try_to_empty_log(path):
            return

        def keep_trying() -> None:
            while not _try_to_empty_log(path):
                time.sleep(1)

        threading.Thread(target=keep_trying, daemon=True, name="surehand-scrub").start()

    def _is_current(self) -> bool:
        """Found without the write lock, so that a store opens while another process writes to it."""
        with suppress(StoreError):
            return self.query("SELECT COUNT(*) FROM surehand_schema") == [(len(MIGRATIONS),)]
        return False

    def _migrate(self) -> None:
        if self._is_current():
            return
        with self.transaction():
            if self.postgres:
                self.query("SELECT pg_advisory_xact_lock(?)", [_MIGRATION_LOCK])
            self.query("CREATE TABLE IF NOT EXISTS surehand_schema (version INTEGER PRIMARY KEY)")
            [(version,)] = self.query("SELECT COUNT(*) FROM surehand_schema")
            if version > len(MIGRATIONS):
                raise StoreError(f"A newer Surehand wrote {self.name} (schema {version}). Upgrade Surehand to open it.")
            for number, statements in enumerate(MIGRATIONS[version:], version + 1):
                for statement in statements:
                    if callable(statement):
                        statement(self.query)
                    else:
                        self.query(statement)
                self.query("INSERT INTO surehand_schema VALUES (?)", [number])

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
                self._connection = None
