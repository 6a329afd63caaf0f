"""The loaded models: shared between tools, used by one call at a time, and dropped when memory runs short."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import psutil

from ...support.errors import ModelError, SurehandError, UsageError

TIMEOUT = 1800  # seconds for a call; the first one includes the download


@dataclass
class _Entry:
    model: Any = None
    size: int = 0  # remembered after unloading, so that room is made before the next load
    users: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


def budget() -> float:
    """Bytes of weights that may stay loaded."""
    try:
        return float(os.environ.get("SUREHAND_MEDIA_MB") or psutil.virtual_memory().total / 4e6) * 1e6
    except ValueError:
        raise UsageError("SUREHAND_MEDIA_MB must be a number of megabytes, such as 2000.") from None


class Pool:
    def __init__(self) -> None:
        self._entries: dict[tuple[str, ...], _Entry] = {}  # least recently used first
        self._lock = threading.Lock()
        self._loading = threading.Lock()  # Transformers changes global state while it loads

    @contextmanager
    def use(self, kind: str, name: str, device: str, load: Callable[[], tuple[Any, int]]) -> Iterator[Any]:
        """`load` gives the model and its size in bytes. A model in use stays, whatever the budget."""
        key = (kind, name, device)
        with self._lock:
            entry = self._entries[key] = self._entries.pop(key, _Entry())
            entry.users += 1
        try:
            with entry.lock:
                if entry.model is None:
                    with self._loading:
                        self._trim()
                        entry.model, entry.size = _load(name, device, load)
                self._trim()
                yield entry.model
        finally:
            with self._lock:
                entry.users -= 1

    def _trim(self) -> None:
        with self._lock:
            held = [entry for entry in self._entries.values() if entry.users or entry.model is not None]
            excess, dropped = sum(entry.size for entry in held) - budget(), False
            for entry in held:
                if excess > 0 and not entry.users:
                    entry.model, excess, dropped = None, excess - entry.size, True
        if dropped:
            gc.collect()
            if torch := sys.modules.get("torch"):
                torch.cuda.empty_cache()


def _load(name: str, device: str, load: Callable[[], tuple[Any, int]]) -> tuple[Any, int]:
    if sys.stderr:
        print(f"Loading {name} on {device}...", file=sys.stderr)
    try:
        return load()
    except SurehandError:
        raise
    except Exception as error:  # each library has its own
        cause = " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__
        raise ModelError(
            f"Cannot load {name} ({cause}). Check model= and the network, or set HF_ENDPOINT to a mirror."
        ) from error


POOL = Pool()
