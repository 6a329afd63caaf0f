"""A folder or an attached file, with its index kept up to date."""

import functools
import hashlib
import logging
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from ...models.embedding.embedder import Embedder
from ...support import media_files
from ...support.folders import data_folder
from . import index
from .indexing import Stamps, embed_new, read_changes, scan, stamp, stored
from .jobs import Job, locked

KEEP_ATTACHED = 7 * 86400  # seconds since its last use for which an attached file's index stays


def _drop_unused(attached: Path) -> None:
    """Each use of an index makes and deletes files in its folder."""
    for indexes in attached.glob("*"):
        with suppress(OSError):
            last_used = max(path.stat().st_mtime for path in [indexes, *indexes.iterdir()])
            if last_used < time.time() - KEEP_ATTACHED:
                shutil.rmtree(indexes)


def _private_prefixes(root: Path) -> tuple[str, ...]:
    """How the names of uploads and media begin, if their folders are within `root`."""
    folders = (data_folder().resolve(), media_files.folder().resolve())
    return tuple(f"{folder.relative_to(root).as_posix()}/" for folder in folders if root in folder.parents)


class Collection:
    """`name` is that of the attached file at `source`, or empty if `source` is a folder."""

    def __init__(self, source: Path, name: str, embedder: Embedder | None, home: Path) -> None:
        self._source, self._name, self.embedder, self._home = source, name, embedder, home
        key = hashlib.sha256(ascii((str(source), name, embedder and embedder.identity)).encode()).hexdigest()[:24]
        parent = media_files.indexes_of(source) if name else home / "documents" / "folders"
        self.folder = parent / f"v{index.VERSION}-{key}"
        self.vectors = index.Vectors()
        self.skipped: dict[str, str] = {}
        self._lock = threading.Lock()
        self._read: tuple[int, Stamps] = (0, {})  # which index had which files when it was last up to date
        self._reading: Job | None = None
        self._embedding: Job | None = None
        if name:
            _drop_unused(parent.parent)

    @property
    def reading(self) -> bool:
        return self._reading is not None and self._reading.is_alive()

    @property
    def is_attached(self) -> bool:
        return bool(self._name)

    def path(self, name: str) -> Path:
        if self._name:
            return self._source
        return self._source / next((original for original in self._read[1] if stored(original) == name), name)

    def _scan(self) -> Stamps:
        if not self._name:
            found, self.skipped = scan(self._source, self._home)
            private = _private_prefixes(self._source)
            return {name: mark for name, mark in found.items() if not name.startswith(private)}
        try:
            return {self._name: stamp(self._source.stat())}
        except OSError:
            self.skipped = {stored(self._name): "It is gone. Attach it again."}
            return {}

    def _read_changes(self, job: Job) -> None:
        with index.connect(self.folder) as db, locked(self.folder / "reading.lock"):
            found = self._scan()  # under the lock, or we might undo what another process has just added
            read_changes(db, found, lambda name: self._source if self._name else self._source / name)
            self._read = (db.execute("SELECT identity FROM state").fetchone()[0], found)
            self._start_embedding(db, job.awaited_until)

    def _embed(self, embedder: Embedder, job: Job) -> None:
        embedder.load()
        if not embedder.ready:
            logging.getLogger("surehand").warning("Searching documents by keywords alone. %s", embedder.problem)
            return
        with index.connect(self.folder) as db:
            if index.unembedded(db, 1):
                with locked(self.folder / "embedding.lock"):
                    embed_new(db, embedder, job)

    def _start_embedding(self, db: index.Database, until: float) -> None:
        embedder = self.embedder
        if embedder is None or embedder.given_up:
            return
        with self._lock:
            due = index.unembedded(db, 1) if embedder.ready else db.execute("SELECT 1 FROM passages").fetchone()
            if due and not (self._embedding and self._embedding.is_alive()):
                self._embedding = Job(functools.partial(self._embed, embedder), until)

    def read(self, until: float, cancelled: threading.Event) -> None:
        """Take in what has changed. What is not done by `until` goes on in the background."""
        if self._reading and self.reading:
            self._reading.wait(until, cancelled)
        with index.connect(self.folder) as db:
            current = self._read == (db.execute("SELECT identity FROM state").fetchone()[0], self._scan())
            if current:
                return self._start_embedding(db, until)
        with self._lock:
            job = self._reading = self._reading if self._reading and self.reading else Job(self._read_changes, until)
        job.wait(until, cancelled)

    def await_vectors(self, until: float, cancelled: threading.Event) -> None:
        """A long job holds up only the call that began it."""
        if job := self._embedding:
            try:
                job.wait(min(until, job.awaited_until), cancelled)
            except Exception:
                self._embedding = None  # the next call tries again
                raise


collection_for = functools.lru_cache(maxsize=256)(Collection)
