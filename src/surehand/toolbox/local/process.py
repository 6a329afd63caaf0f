"""A child process under watch. Whatever it does, reading from it ends, and so does it."""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

import psutil

from ...support.errors import UsageError

MAX_TASKS = 128  # processes and threads
MAX_PRINTED = 4 << 20  # bytes in one call
_POLL = 0.1


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_mb: int
    disk_mb: int
    max_output: int  # characters that are returned

    def __post_init__(self) -> None:
        require_positive(**vars(self))

    @property
    def memory(self) -> int:
        return int(self.memory_mb * 2**20)

    @property
    def disk(self) -> int:
        return int(self.disk_mb * 2**20)


class Halt(Exception):
    """Why the process has to end, as a clause: "it ran for more than 30 s"."""


def require_positive(**options: object) -> None:
    for name, value in options.items():
        if not (isinstance(value, int | float) and value > 0):
            raise UsageError(f"{name} must be a number above 0, not {value!r}.")


def decode(printed: bytes | bytearray) -> str:
    return printed.decode(errors="replace").replace("\r\n", "\n").replace("\0", "").rstrip()


def shorten(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    head, tail = int(size * 2 // 3), max(1, int(size // 3))
    return f"{text[:head]}\n[{len(text) - head - tail:,} characters are left out]\n{text[-tail:]}"


class Process:
    def __init__(self, start: Callable[[], "subprocess.Popen[bytes]"], limits: Limits) -> None:
        self._limits, self._owner, self.ended = limits, os.getpid(), False
        self._chunks: queue.Queue[bytes] = queue.Queue(16)
        self._frozen: list[psutil.Process] = []
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._keep, args=(start, started), daemon=True, name="surehand-child").start()
        self._child = started.result()
        self._root = psutil.Process(self._child.pid)

    def _keep(self, start: Callable[[], "subprocess.Popen[bytes]"], started: "Future[subprocess.Popen[bytes]]") -> None:
        """The kernel ties the child's life to the thread that started it, so this one lasts as long as its output."""
        try:
            child = start()
        except Exception as error:
            return started.set_exception(error)
        started.set_result(child)
        assert child.stdout
        with child.stdout:
            chunk = b"."
            while chunk:
                chunk = os.read(child.stdout.fileno(), 1 << 16)
                while not self.ended:
                    with suppress(queue.Full):
                        self._chunks.put(chunk, timeout=_POLL)
                        break

    def send(self, chunks: Iterable[bytes]) -> None:
        """Never blocks, even if the child does not read."""

        def write() -> None:
            assert self._child.stdin
            with suppress(OSError, ValueError):  # it has ended, which `read` reports
                self._child.stdin.writelines(chunks)
                self._child.stdin.flush()

        self._each(self._frozen, "resume")
        threading.Thread(target=write, daemon=True).start()

    def read(self, seconds: float, cancelled: threading.Event) -> Iterator[bytes]:
        """Its output, until it exits or passes a limit."""
        began = looked = time.monotonic()
        while True:
            exited = self._child.poll() is not None
            try:
                if not (chunk := self._chunks.get(timeout=_POLL)):
                    return
                yield chunk
            except queue.Empty:
                if exited:  # something that it left behind holds the pipe open
                    return
            if cancelled.is_set():
                raise Halt("it was cancelled")
            if time.monotonic() - began > seconds:
                raise Halt(f"it ran for more than {seconds:g} s")
            if time.monotonic() - looked >= _POLL:
                self._measure()
                looked = time.monotonic()

    def status(self) -> int:
        try:
            return self._child.wait(2)
        except subprocess.TimeoutExpired:
            raise Halt("it closed its output") from None

    def freeze(self) -> None:
        """Until the next `send`, so that no thread works on unwatched."""
        self._frozen = self._family()
        self._each(self._frozen, "suspend")

    def close(self) -> None:
        if self.ended or os.getpid() != self._owner:
            return
        self.ended, family = True, self._family()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)
        self._each(family, "kill")
        self._child.wait()
        with suppress(OSError):
            self._child.stdin.close()  # type: ignore[union-attr]

    def _family(self) -> list[psutil.Process]:
        try:
            return [self._root, *self._root.children(recursive=True)]
        except psutil.Error:
            return []

    def _measure(self) -> None:
        tasks = memory = 0
        for process in self._family():
            with suppress(psutil.Error):
                tasks += process.num_threads()
                memory += process.memory_info().rss
            if tasks > MAX_TASKS:
                raise Halt(f"it started more than {MAX_TASKS} processes or threads")
        if memory > self._limits.memory + (64 << 20):  # the margin lets the kernel's gentler limit come first
            raise Halt(f"it used more than {self._limits.memory_mb:g} MB of memory")

    @staticmethod
    def _each(processes: list[psutil.Process], action: str) -> None:
        for process in processes:
            with suppress(psutil.Error):
                getattr(process, action)()
