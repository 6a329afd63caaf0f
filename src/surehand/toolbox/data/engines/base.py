"""What the tool asks of an engine."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple, Protocol

from ....support.errors import ToolError
from ..schema import Table

READ_ONLY = "The database is read-only. Send one SELECT."


class BadQuery(ToolError):
    """The engine's own complaint about a query, which another query may avoid."""


class Stopped(ToolError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"The query was stopped after {seconds:g} s. Write a simpler one, or add WHERE.")


class Fetched(NamedTuple):
    columns: list[str]
    rows: Sequence[Sequence[Any]]


class Connection(Protocol):
    def tables(self) -> list[Table]: ...

    def fetch(self, query: str, limit: int, seconds: float) -> Fetched:
        """For a query of our own."""

    def check(self, query: str) -> None:
        """Refuse a model's query if it could reach beyond the tables."""


class Database(Protocol):
    title: str
    dialect: str  # as sqlglot names it
    scanned_rows: int  # how many of a table's rows are read for its values

    @property
    def problems(self) -> Sequence[str]:
        """Why some of its files gave no table."""

    def version(self) -> Hashable:
        """What is known of the tables holds while this stays the same."""

    def connect(self, cancelled: threading.Event) -> AbstractContextManager[Connection]: ...


@contextmanager
def interrupted(interrupt: Callable[[], object], seconds: float, cancelled: threading.Event) -> Iterator[None]:
    """Call `interrupt` once the time is up or the run is cancelled, and until the block ends."""
    deadline = time.monotonic() + seconds
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.05):
            if cancelled.is_set() or time.monotonic() > deadline:
                interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
