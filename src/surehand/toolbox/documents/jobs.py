"""Work that may outlast the call that began it, and that stops with the program."""

import atexit
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...support.threads import Stopped

_ending = threading.Event()


def check() -> None:
    if _ending.is_set():
        raise Stopped


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """One process at a time. The system frees the lock of one that dies."""
    lock = FileLock(path, mode=0o600)
    while not lock.is_locked:
        check()
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    try:
        yield
    finally:
        lock.release()


class Job(threading.Thread):
    def __init__(self, work: Callable[["Job"], None], awaited_until: float = math.inf) -> None:
        super().__init__(daemon=True, name="surehand-documents")
        self._work, self.awaited_until = work, awaited_until
        self._error: Exception | None = None
        self.start()

    def run(self) -> None:
        try:
            self._work(self)
        except Stopped:
            pass
        except Exception as error:
            self._error = error

    def wait(self, until: float = math.inf, cancelled: threading.Event = _ending) -> None:
        while self.is_alive() and not cancelled.is_set() and (left := until - time.monotonic()) > 0:
            self.join(min(left, 0.1))
        if cancelled.is_set():
            self.awaited_until = 0
        if self._error:
            raise self._error


@atexit.register
def _let_jobs_stop() -> None:
    """A thread that is inside a native library when Python ends can crash the process."""
    _ending.set()
    until = time.monotonic() + 3
    for thread in threading.enumerate():
        if isinstance(thread, Job):
            thread.join(max(0, until - time.monotonic()))
