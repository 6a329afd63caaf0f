"""The databases of one tool: the one that it was given, and those attached to a conversation."""

import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path

from ...core.context import Context
from ...core.media import File
from ...support.errors import ToolError, UsageError
from .engines.base import Database
from .engines.duck import Files
from .engines.postgres import Postgres
from .engines.sqlite import SQLite, is_sqlite
from .files.loading import SUFFIXES, TableFile
from .survey import Knowledge, Survey

KEPT = 4  # sets of attached files that stay loaded
Stamped = tuple[tuple[TableFile, int, int], ...]  # each file with its time and size


def _is_table_file(name: str) -> bool:
    is_scratch = name.startswith((".", "~$"))  # Excel's lock files have the workbook's suffix
    return name.lower().endswith(SUFFIXES) and not is_scratch


def _stamped(files: Sequence[TableFile]) -> Stamped:
    stats = [(file, file.path.stat()) for file in files if file.path.is_file()]
    return tuple((file, stat.st_mtime_ns, stat.st_size) for file, stat in stats)


def _load(stamped: Stamped) -> Files:
    return Files([file for file, _, _ in stamped])


class Sources:
    def __init__(self, given: str | os.PathLike[str] | None, write: bool) -> None:
        self._server_or_file: Database | None = None
        self._tables: Path | None = None  # a table's file, or a folder of them
        address = os.fspath(given or "").removeprefix("sqlite:///")
        scheme, is_url, rest = address.partition("://")
        if is_url and scheme.partition("+")[0] in ("postgres", "postgresql"):
            self._server_or_file = Postgres(f"postgresql://{rest}")
        elif is_url:  # not repeated in the message: it may hold a password
            raise UsageError(
                "The sql tool reads SQLite, Postgres, CSV, Excel and Parquet. Give a path or postgresql://."
            )
        elif address:
            path = Path(address).expanduser().resolve()
            if path.is_dir() or _is_table_file(path.name):
                self._tables = path
            else:
                self._server_or_file = SQLite(path, write)
        if write and not isinstance(self._server_or_file, SQLite):
            raise UsageError("Only a SQLite file can be changed. With write=True, name one with database=.")
        self.is_named = bool(address)
        self._lock = threading.Lock()  # concurrent calls load a file once
        self._named_files = lru_cache(1)(_load)
        self._attached_files = lru_cache(KEPT)(_load)
        self._attached_sqlite = lru_cache(KEPT)(SQLite)
        self._known: weakref.WeakKeyDictionary[Database, Knowledge] = weakref.WeakKeyDictionary()

    @property
    def title(self) -> str:
        """The dialect of the named database."""
        return self._server_or_file.title if self._server_or_file else Files.title

    @contextmanager
    def open(self, context: Context) -> Iterator[list[Survey]]:
        """The named database comes first."""
        with self._lock:
            databases = [*self._named(), *self._attached(context.files)]
        with ExitStack() as stack:
            surveys = []
            for database in databases:
                connection = stack.enter_context(database.connect(context.cancelled))
                version = database.version()
                known = self._known.get(database)
                if known is None or known.version != version:
                    known = self._known[database] = Knowledge(version, connection.tables())
                surveys.append(Survey(database, connection, known))
            yield surveys

    def _named(self) -> Iterator[Database]:
        if self._server_or_file:
            yield self._server_or_file
        elif self._tables:
            paths = sorted(self._tables.iterdir()) if self._tables.is_dir() else [self._tables]
            stamped = _stamped([TableFile(path, path.name) for path in paths if _is_table_file(path.name)])
            if not stamped:
                raise ToolError(f"There is no table's file at {self._tables}. Ask the user to check the path.")
            yield self._named_files(stamped)

    def _attached(self, files: Sequence[File]) -> Iterator[Database]:
        latest = {file.name: file for file in files}.values()
        present = [file for file in latest if file.path.is_file()]
        tables = [TableFile(file.path, file.name, file.handle) for file in present if _is_table_file(file.name)]
        databases = [self._attached_sqlite(file.path) for file in reversed(present) if is_sqlite(file.path)]
        try:
            if tables:
                yield self._attached_files(_stamped(tables))
        except UsageError:  # the extra is missing, which must not keep the others from working
            if not (databases or self.is_named):
                raise
        yield from databases
