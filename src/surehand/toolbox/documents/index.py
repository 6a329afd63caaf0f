"""The index on disk: one SQLite file with a folder's passages, their terms and their vectors."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from ...core.citations import Passage
from ...support.errors import ToolError
from ...support.folders import make_private, restrict
from .keywords import terms

VERSION = 1  # a change to the tables, readers, passages or terms needs a new one
_BLOCK = 1024  # vectors that are multiplied at once
_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE state (identity INTEGER, removals INTEGER);
INSERT INTO state VALUES (random(), 0);
CREATE TABLE files (name TEXT PRIMARY KEY, stamp TEXT, digest TEXT, title TEXT, problem TEXT);
CREATE INDEX problems ON files (name, problem) WHERE problem != '';
CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT, place TEXT, text TEXT);
CREATE INDEX by_file ON passages (file);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, scale REAL, bytes BLOB);
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = ascii);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
CREATE VIRTUAL TABLE titles USING fts5 (terms, tokenize = ascii);
PRAGMA user_version = 1;
COMMIT;
"""
Database = sqlite3.Connection


class Damaged(ToolError):
    """The index was damaged, and has been deleted."""


@contextmanager
def connect(folder: Path) -> Iterator[Database]:
    """Each job and each query has a connection of its own. Readers never wait for a writer."""
    try:
        make_private(folder)
        with closing(sqlite3.connect(folder / "index.db", timeout=30)) as db:
            restrict(folder / "index.db")  # SQLite gives its other files the same mode
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                with FileLock(folder / "creating.lock", mode=0o600):
                    if not db.execute("PRAGMA user_version").fetchone()[0]:
                        db.executescript(_SCHEMA)
            db.execute("PRAGMA synchronous = NORMAL")
            yield db
    except (OSError, sqlite3.DatabaseError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            for file in folder.glob("index.db*"):
                file.unlink(missing_ok=True)
            raise Damaged("The index was damaged. Search again to build a new one.") from error
        raise ToolError(f"Cannot keep the index in {folder}: {error}. Fix that, or set SUREHAND_HOME.") from error


def choose_files(db: Database, chosen: Callable[[str], bool]) -> None:
    """Searches on this connection see only the files for which the SQL function `chosen` holds."""
    db.create_function("chosen", 1, chosen, deterministic=True)


def is_chosen(db: Database, name: str) -> bool:
    return bool(db.execute("SELECT chosen(?)", (name,)).fetchone()[0])


def label(passage: Passage) -> str:
    """A passage is also found by the names of its file, sheet and section."""
    kind, _, name = passage.place.partition(" ")
    named = name.strip('"') if kind == "section" else name.rpartition(", row")[0] if kind == "sheet" else ""
    return f"{passage.file.rpartition('.')[0]} {named}".strip()


def add(db: Database, passages: Sequence[Passage]) -> None:
    for passage, words in [(p, " ".join(terms(f"{label(p)} {p.text}"))) for p in passages]:
        row = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", (passage.file, passage.place, passage.text))
        db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (row.lastrowid, words))


def begin(db: Database, name: str) -> None:
    """A file has no stamp until it is read to its end, so one that was cut off is read again."""
    db.execute("INSERT INTO files VALUES (?, '', '', '', '')", (name,))


def finish(db: Database, name: str, stamp: str, digest: str, title: str, problem: str) -> None:
    db.execute(
        "UPDATE files SET stamp=?, digest=?, title=?, problem=? WHERE name=?", (stamp, digest, title, problem, name)
    )
    if title:
        words = " ".join(terms(f"{name} {title}"))
        db.execute("INSERT INTO titles (rowid, terms) SELECT rowid, ? FROM files WHERE name = ?", (words, name))


def remove(db: Database, name: str) -> None:
    for table in ("words", "vectors", "passages"):
        db.execute(f"DELETE FROM {table} WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", (name,))
    for table in ("titles", "files"):
        db.execute(f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM files WHERE name = ?)", (name,))
    db.execute("UPDATE state SET removals = removals + 1")


def unembedded(db: Database, limit: int) -> dict[int, Passage]:
    """Passages are embedded in the order of their ids, which are never used twice."""
    query = "SELECT * FROM passages WHERE id > (SELECT ifnull(max(id), 0) FROM vectors) ORDER BY id LIMIT ?"
    return {number: Passage(*fields) for number, *fields in db.execute(query, (limit,))}


def add_vector(db: Database, number: int, vector: NDArray[np.float32]) -> None:
    scale = max(float(np.abs(vector).max()), 1e-12) / 127
    data = np.rint(vector / scale).astype(np.int8).tobytes()
    db.execute("INSERT OR REPLACE INTO vectors SELECT id, ?, ? FROM passages WHERE id = ?", (scale, data, number))


class Vectors:
    """An index's vectors in memory, at one byte a dimension."""

    def __init__(self) -> None:
        self._lock, self._state = threading.Lock(), ()
        self._blocks: list[tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.int8]]] = []

    def _refresh(self, db: Database) -> None:
        if (state := db.execute("SELECT * FROM state").fetchone()) != self._state:
            self._state, self._blocks = state, []
        if self._blocks and len(self._blocks[-1][0]) < _BLOCK:
            self._blocks.pop()
        cursor = db.execute(
            "SELECT * FROM vectors WHERE id > ?", (int(self._blocks[-1][0][-1]) if self._blocks else 0,)
        )
        while rows := cursor.fetchmany(_BLOCK):
            ids, scales, data = zip(*rows, strict=True)
            values = np.frombuffer(b"".join(data), np.int8).reshape(len(rows), -1)
            self._blocks.append((np.array(ids), np.array(scales, np.float32), values))

    def cosines(self, db: Database, query: NDArray[np.float32]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The passages' ids, in rising order, and how like the query each is."""
        with self._lock:
            self._refresh(db)
            blocks = list(self._blocks)
        # `@` would wake BLAS's threads, which then spin beside the language model.
        scores = [np.einsum("ij,j->i", values.astype(np.float32), query) * scales for _, scales, values in blocks]
        ids = [block[0] for block in blocks]
        return np.concatenate(ids or [np.empty(0, np.int64)]), np.concatenate(scores or [np.empty(0, np.float32)])
