"""The two steps of indexing. Reading is fast, and makes a file searchable by its words. Embedding is slow."""

import hashlib
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...core.citations import Passage
from ...core.values import clean
from ...models.embedded.machine import default_threads
from ...models.embedding.embedder import Embedder
from . import index
from .jobs import Job, check
from .passages import passages
from .readers import READERS, read, suffix
from .readers.blocks import Block, Unreadable, squeeze

Stamps = dict[str, tuple[int, ...]]
"""By each file's name, what changes when the file does."""
_log = logging.getLogger("surehand")
_BATCH = 256  # passages in one transaction
_IGNORED = ("node_modules", "__pycache__", "__MACOSX", "site-packages")


def stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def scan(root: Path, home: Path) -> tuple[Stamps, dict[str, str]]:
    """The documents under `root`, and why others are left out. This runs before every query."""
    found: Stamps = {}
    skipped, prefixes = {}, [""]
    for prefix in prefixes:
        try:
            with os.scandir(root / prefix) as entries:
                for entry in entries:
                    name = entry.name
                    if name.startswith((".", "~$")):
                        continue
                    if entry.is_file(follow_symlinks=False):
                        if suffix(name) in READERS:
                            try:
                                found[prefix + name] = stamp(entry.stat())
                            except FileNotFoundError:
                                continue
                    elif entry.is_symlink():
                        skipped[clean(prefix + name)] = "Links are not followed. Copy it into the folder."
                    elif entry.is_dir() and name not in _IGNORED and entry.path != str(home):
                        prefixes.append(f"{prefix}{name}/")
        except OSError as error:
            skipped[clean(prefix) or "."] = f"It cannot be opened: {error.strerror}."
    return found, skipped


def stored(name: str) -> str:
    """A name whose bytes are no UTF-8 stays distinct from the others."""
    return name.encode(errors="backslashreplace").decode()


def _progress(label: str, total: int, unit: str) -> Any:
    interval = 0.2 if sys.stderr is not None and sys.stderr.isatty() else 10
    hidden = sys.stderr is None
    return tqdm(desc=label, total=total, unit=unit, delay=1, mininterval=interval, miniters=0, disable=hidden)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _read(db: index.Database, name: str, path: Path, tick: Callable[[], None]) -> tuple[str, str]:
    """Add a file's passages, and give its title and its problem."""
    title = problem = ""

    def noting_title(blocks: Iterable[Block]) -> Iterator[Block]:
        nonlocal title
        for block in blocks:
            title = title or title_of(block)
            yield block

    batch: list[Passage] = []
    try:
        for passage in passages(name, noting_title(read(path, name))):
            batch.append(passage)
            if len(batch) == _BATCH:
                with db:
                    index.add(db, batch)
                batch.clear()
                tick()
    except Unreadable as error:
        problem = str(error)
    index.add(db, batch)
    return title, problem or ("" if title else "It has no text.")


def title_of(block: Block) -> str:
    return clean(squeeze(block.text.strip()[:100].partition("\n")[0]))


def read_changes(db: index.Database, found: Stamps, locate: Callable[[str], Path]) -> None:
    known = {name: rest for name, *rest in db.execute("SELECT name, stamp, digest FROM files")}
    for name in known.keys() - set(map(stored, found)):
        with db:
            index.remove(db, name)
    changed = [name for name in found if known.get(stored(name), [""])[0] != str(found[name])]
    with _progress("Reading documents", len(changed), " files") as bar:

        def tick() -> None:
            check()
            bar.update(0)

        for original in sorted(changed, key=found.__getitem__):  # small ones first, so that most are soon searchable
            name, path, mark = stored(original), locate(original), str(found[original])
            digest = _digest(path)  # without one, the file may only be in use, so it gets no stamp
            with db:
                if digest and name in known and known[name][1] == digest:
                    db.execute("UPDATE files SET stamp = ? WHERE name = ?", (mark, name))
                else:
                    if name in known:
                        index.remove(db, name)
                    index.begin(db, name)
                    db.commit()  # or the embedding job could not write while a slow file opens
                    title, problem = _read(db, name, path, tick)
                    index.finish(db, name, digest and mark, digest, title, problem)
                    if problem:
                        _log.warning("%s was not read%s. %s", name, " in full" if title else "", problem)
            bar.update()
            check()


def embed_new(db: index.Database, embedder: Embedder, job: Job) -> None:
    batch: dict[int, Passage] = {}
    vectors: dict[int, Any] = {}

    def work(_: Job) -> None:
        if sys.platform == "linux" and time.monotonic() > job.awaited_until:  # elsewhere, this would slow every thread
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, 0, 19)  # the language model needs the cores now
        while True:
            check()
            try:
                number, passage = batch.popitem()
            except KeyError:
                return
            vectors[number] = embedder.embed(f"{index.label(passage)}\n{passage.text}")

    threads = default_threads()
    (total,) = db.execute("SELECT (SELECT count(*) FROM passages) - (SELECT count(*) FROM vectors)").fetchone()
    with _progress("Embedding documents", total, " passages") as bar:
        while batch := index.unembedded(db, 16 * threads):
            for worker in [Job(work) for _ in range(threads)]:
                worker.wait()
            check()
            with db:
                for number in sorted(vectors):
                    index.add_vector(db, number, vectors[number])
            bar.update(len(vectors))
            vectors.clear()
