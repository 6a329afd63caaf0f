"""Leases say which runs and writes are alive, so that no other process takes them for crashed.

On the holder's own machine its process is looked up, so a crash shows at once and a sleeping process keeps its leases.
From another machine, a lease counts until it has not been renewed for `SECONDS`.
"""

import functools
import os
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

from ..support.errors import StoreError
from .database import Conflict, Database

SECONDS = 30
_held: set[str] = set()  # the tokens of this process, in all stores


@functools.cache
def _machine() -> str:
    """Containers may share a host name, and still not see each other's processes."""
    with suppress(OSError):
        return f"{socket.gethostname()} {Path('/proc/self/ns/pid').readlink()}"
    return socket.gethostname()


def _started(pid: int) -> float | None:
    """Seconds from the boot to a living process's start, which tell it from a later one with the same number."""
    import psutil  # noqa: PLC0415 (slow to import)

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return process.create_time() - psutil.boot_time()
    return None


def _is_alive(token: str, machine: str, pid: int, started: float, expires: float) -> bool:
    if machine != _machine():
        return expires > time.time()
    if pid == os.getpid():
        return token in _held
    now = _started(pid)
    return now is not None and abs(now - started) < 2


class Leases:
    """A lease's subject is a run's id, or the id of a write that its run no longer waits for."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._own: set[str] = set()
        self._lock = threading.Lock()
        self._renewing = False

    def _living(self, clause: str, value: str) -> bool:
        sql = f"SELECT token, machine, pid, started, expires FROM surehand_leases WHERE {clause}"
        return any(_is_alive(*row) for row in self._database.query(sql, [value]))

    def is_held(self, subject: str) -> bool:
        return self._living("subject = ?", subject)

    def has_write(self, conversation: str) -> bool:
        return self._living("kind = 'write' AND conversation = ?", conversation)

    def take(self, token: str, kind: str, subject: str, conversation: str, force: bool = False) -> None:
        """Inside a transaction. `force` is for a caller that knows by other means that the holder has given up."""
        if self.is_held(subject) and not force:
            raise Conflict(f"Run {subject} is still going, here or in another process. Wait for its end, or stop it.")
        pid = os.getpid()
        row = [subject, kind, conversation, token, _machine(), pid, _started(pid), time.time() + SECONDS]
        self._database.query("DELETE FROM surehand_leases WHERE subject = ?", [subject])
        self._database.query("INSERT INTO surehand_leases VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        _held.add(token)
        with self._lock:
            self._own.add(token)
            if not self._renewing:
                self._renewing = True
                threading.Thread(target=self._renew, daemon=True, name="surehand-leases").start()

    def end(self, token: str) -> None:
        """Inside a transaction. Once that is committed, `forget` follows."""
        self._database.query("DELETE FROM surehand_leases WHERE token = ?", [token])

    def forget(self, token: str) -> None:
        _held.discard(token)
        with self._lock:
            self._own.discard(token)

    def release(self, token: str) -> None:
        """If the store cannot be written now, that is tried again in the background."""
        _held.discard(token)
        with suppress(StoreError):
            self.end(token)
            self.forget(token)

    def _renew(self) -> None:
        while True:
            time.sleep(SECONDS / 4)
            with self._lock:
                if not (tokens := list(self._own)):
                    self._renewing = False
                    return
            for token in tokens:
                if token not in _held:
                    self.release(token)
                    continue
                with suppress(StoreError):
                    sql = "UPDATE surehand_leases SET expires = ? WHERE token = ?"
                    self._database.query(sql, [time.time() + SECONDS, token])
