"""Keep the attention cache of the instructions and tools on disk, so that they are read only once.

A file is named `KEY-CRC.kv`. The key covers the weights, the adapter, the engine build and the prefix's tokens.
The file may go on beyond them, with the date of the day on which it was last used.
"""

import hashlib
import logging
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from ...support.files import home
from . import llama
from .engine import Engine, common_prefix

WORTH = 32  # tokens; fewer are read about as fast as a file
_ABANDONED = 3600  # seconds after which a half-written file has no writer


def folder() -> Path:
    return home() / "prefixes"


def _stamp(path: Path) -> tuple[str, int, int]:
    stat = path.stat()
    return str(path.resolve()), stat.st_size, stat.st_mtime_ns


def _crc(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"


class Prefixes:
    def __init__(self, engine: Engine, budget: int) -> None:
        self._engine = engine
        self._budget = budget
        files = [engine.path, engine.backend.adapter, llama.library_path()] if budget else []
        stamps = [_stamp(file) for file in files if file]
        self._identity = repr((*stamps, engine.settings))

    def _key(self, prefix: list[int]) -> str:
        return hashlib.sha256(f"{self._identity}{self._engine.adapted}{prefix}".encode()).hexdigest()[:32]

    def restore(self, prefix: list[int], prompt: list[int]) -> None:
        """Load `prefix` from disk unless the engine holds most of it. A damaged file is deleted."""
        engine = self._engine
        if not engine.can_rewind and engine.cached != prompt[: len(engine.cached)]:
            engine.keep(common_prefix(engine.cached, prompt))
        if not self._budget or len(prefix) - engine.held(prefix) < WORTH:
            return
        for file in folder().glob(f"{self._key(prefix)}-*.kv"):
            with suppress(OSError):
                if self._load(file, prefix):
                    os.utime(file)  # the files that were used last are kept longest
                    return
                file.unlink()

    def _load(self, file: Path, prefix: list[int]) -> bool:
        if not file.stem.endswith(_crc(file)):
            return False
        return self._engine.restore(file) and self._engine.cached[: len(prefix)] == prefix

    def is_worth_saving(self, tokens: list[int], cached: int) -> bool:
        return bool(self._budget) and len(tokens) - cached >= WORTH

    def store(self, prefix: list[int], dated: list[int], cached: int) -> None:
        """Read `dated`, which starts with `prefix`, and save it, unless the engine already held most of it."""
        if not self.is_worth_saving(dated, cached):
            return
        self._engine.evaluate(dated)
        try:
            self._save(self._key(prefix))
            self._prune()
        except OSError as error:
            logging.getLogger("surehand").warning("The tool list is not cached in %s: %s", folder(), error)

    def _save(self, key: str) -> None:
        folder().mkdir(parents=True, exist_ok=True, mode=0o700)  # a prefix holds the instructions
        scratch = folder() / f"{key}.{os.getpid()}.{id(self)}.tmp"
        try:
            if not self._engine.save(scratch):
                raise OSError("the disk is full")
            for earlier in folder().glob(f"{key}-*.kv"):
                earlier.unlink(missing_ok=True)
            scratch.replace(folder() / f"{key}-{_crc(scratch)}.kv")
        finally:
            scratch.unlink(missing_ok=True)

    def _prune(self) -> None:
        """Keep the newest files that fit the budget."""
        stats = {file: file.stat() for file in folder().iterdir()}
        used = 0
        for file in sorted(stats, key=lambda file: -stats[file].st_mtime):
            stat = stats[file]
            is_abandoned = file.suffix == ".tmp" and stat.st_mtime < time.time() - _ABANDONED
            if is_abandoned or used + stat.st_size > self._budget:
                file.unlink(missing_ok=True)
            else:
                used += stat.st_size
