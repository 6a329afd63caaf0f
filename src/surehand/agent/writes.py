"""Writes that are still running, though their run may have stopped waiting for them."""

import atexit
import logging
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ..store import Store
from ..support.threads import Stopped

GRACE = 10  # seconds that the exit waits for an unmarked tool, once Ctrl-C has stopped its run
_changed = threading.Condition()
_running: set["Write"] = set()


class Write:
    """It lasts while anything holds it: the task that waits for the tool, or the thread that runs it."""

    def __init__(self, conversation: str, name: str) -> None:
        self.conversation = conversation
        self.name = name
        self.abandoned = False  # it timed out, or its run was stopped
        self.deadline = math.inf  # until which the exit waits for it
        self._holders = 0
        self._over = False
        self._afterwards: list[Callable[[], None]] = []

    @contextmanager
    def held(self) -> Iterator[None]:
        with _changed:
            if self._over:  # its thread got to it only after its run had given up
                raise Stopped
            self._holders += 1
            _running.add(self)
        try:
            yield
        finally:
            self._let_go()

    def _let_go(self) -> None:
        with _changed:
            self._holders -= 1
            self._over = not self._holders
            if not self._over:
                return
        for function in self._afterwards:
            with suppress(RuntimeError):  # no thread starts while the process ends, and then no lease counts
                function()
        with _changed:
            _running.discard(self)
            _changed.notify_all()

    def when_over(self, function: Callable[[], None]) -> None:
        with _changed:
            if not self._over:
                return self._afterwards.append(function)
        function()

    @property
    def is_running(self) -> bool:
        return self in _running


def lease_for(write: Write, store: Store) -> None:
    """Tell other processes of an abandoned write, for as long as it runs."""
    token = os.urandom(8).hex()
    with store.database.transaction():
        store.leases.take(token, "write", token, write.conversation)
    release = threading.Thread(target=store.leases.release, args=(token,), daemon=True)  # never on an event loop
    write.when_over(release.start)


def has_abandoned_write(conversation: str) -> bool:
    with _changed:
        return any(write.abandoned and write.conversation == conversation for write in _running)


@atexit.register
def wait_for_writes() -> None:
    """Ending the process would cut them in half. Ctrl-C ends the waiting."""
    with suppress(KeyboardInterrupt), _changed:
        if not _changed.wait_for(lambda: not _running, 0.2):
            names = ", ".join(sorted({write.name for write in _running}))
            logging.getLogger("surehand").warning("Waiting for %s to finish. Ctrl-C would cut it off.", names)
        while any(write.deadline > time.monotonic() for write in _running):
            _changed.wait(0.2)
