"""One process at a time fills a model's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from ...support.files import explain_disk_errors
from ...support.threads import checkpoint


def _acquire(lock: filelock.BaseFileLock) -> None:
    """Wait in short turns, so that a cancellation is noticed."""
    while True:
        try:
            lock.acquire(timeout=0.2)
            return
        except filelock.Timeout:
            checkpoint()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The lock dies with its process, and the next holder deletes what that left half-written."""
    with explain_disk_errors(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(f"{folder}.lock")
        _acquire(lock)
    try:
        for stale in folder.glob("*.tmp"):
            stale.unlink()
        yield
    finally:
        lock.release()
