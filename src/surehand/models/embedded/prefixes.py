"""Keep the attention cache of the instructions and tools on disk, so that they are read only once.

A file is named `KEY-CRC.kv`. The key covers the weights, the adapter, the engine build and the tokens.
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
from .engine import Engine

WORTH = 32  # tokens; fewer are read about as fast as a file


def folder() -> Path:
    return home() / "prefixes"


def _stamp(path: Path) -> tuple[str, int, int]:
    return str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns


def _crc(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"


class Prefixes:
    def __init__(self, engine: Engine, budget: int) -> None:
        self._engine, self._budget = engine, budget
        files = filter(None, [engine.path, engine.backend.adapter, llama.library_path()]) if budget else ()
        self._identity = repr((*map(_stamp, files), engine.settings))

    def _key(self, prefix: list[int]) -> str:
        return hashlib.sha256(f"{self._identity}{self._engine.adapted}{prefix}".encode()).hexdigest()[:32]

    def restore(self, prefix: list[int], prompt: list[int]) -> None:
        """Load `prefix` from disk unless the engine holds most of it. A damaged file is deleted."""
        engine = self._engine
        if not engine.can_rewind and engine.cached != prompt[: len(engine.cached)]:
            engine.keep(0)
        if self._budget and len(prefix) - engine.held(prefix) >= WORTH:
            for file in folder().glob(f"{self._key(prefix)}-*.kv"):
                with suppress(OSError):
                    if file.stem.endswith(_crc(file)) and engine.restore(file) and engine.cached == prefix:
                        return os.utime(file)
                    file.unlink()

    def store(self, prefix: list[int], cached: int) -> None:
        """Read `prefix` and save it, unless the engine already held most of it."""
        if self._budget and len(prefix) - cached >= WORTH:
            self._engine.evaluate(prefix)
            try:
                self._save(self._key(prefix))
            except OSError as error:
                logging.getLogger("surehand").warning("The tool list is not cached in %s: %s", folder(), error)

    def _save(self, key: str) -> None:
        folder().mkdir(parents=True, exist_ok=True, mode=0o700)  # a prefix holds the instructions
        scratch = folder() / f"{key}.{os.getpid()}.{id(self)}.tmp"
        try:
            if not self._engine.save(scratch):
                raise OSError("the disk is full")
            scratch.replace(folder() / f"{key}-{_crc(scratch)}.kv")
        finally:
            scratch.unlink(missing_ok=True)
        used = 0
        for stat, file in sorted(((f.stat(), f) for f in folder().iterdir()), key=lambda pair: -pair[0].st_mtime):
            used += stat.st_size
            if used > self._budget or (file.suffix == ".tmp" and stat.st_mtime < time.time() - 3600):
                file.unlink(missing_ok=True)
                used -= stat.st_size
