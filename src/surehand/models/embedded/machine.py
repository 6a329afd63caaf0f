"""What suits this machine: how many threads, and which memory pages."""

import ctypes
import math
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_MAX_THREADS = 16
_WINDOW = 0.3  # seconds over which other programs' use of the CPU is measured
_TOLERATED = 0.35  # of a core, which other programs may use before we give that core up
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # of cgroups v2, then v1
_MAPS = Path("/proc/self/maps")
_LARGE_REGION = 1 << 27  # bytes
_MADV_DONTNEED, _MADV_HUGEPAGE = 4, 14


def cpu_quota(root: Path = Path("/sys/fs/cgroup")) -> float:
    """The cores that a container may use. More threads than this get throttled, and then all wait."""
    for names in _QUOTA_FILES:
        try:
            text = " ".join((root / name).read_text() for name in names)
            quota, period = map(int, text.split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            return quota / period
    return math.inf


def _allowed_cpus() -> set[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def default_threads() -> int:
    """Physical cores: decoding is bound by memory, so a second thread on a core only slows it."""
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    return max(1, int(min(cores, len(_allowed_cpus()), cpu_quota(), _MAX_THREADS)))


class Load(NamedTuple):
    time: float
    cpus: int  # those that this process may run on
    others: float  # the seconds that other processes have spent on them


def read_load() -> Load:
    allowed = _allowed_cpus()
    times = [each for number, each in enumerate(psutil.cpu_times(percpu=True)) if number in allowed]
    busy = sum(each.user + each.system + getattr(each, "nice", 0) for each in times)
    return Load(time.monotonic(), len(allowed), busy - time.process_time())


class FreeCores:
    """How many threads get a core to themselves just now.

    llama.cpp's threads wait for each other hundreds of times a token. One that shares its core holds up them all.
    """

    def __init__(self, most: int) -> None:
        self._most = self._count = most
        self._last = read_load()

    def count(self) -> int:
        if time.monotonic() - self._last.time < _WINDOW:
            return self._count
        before, now = self._last, read_load()
        taken = (now.others - before.others) / (now.time - before.time)
        self._count = max(1, min(self._most, math.floor(now.cpus - taken + _TOLERATED)))
        self._last = now
        return self._count


def _regions(pattern: str) -> Iterator[tuple[int, int]]:
    """The start and the size of each of this process's memory regions whose line in Linux's list ends so."""
    if sys.platform != "linux":
        return
    with suppress(OSError):
        for first, last in re.findall(rf"(?m)^(\w+)-(\w+) {pattern}$", os.fsdecode(_MAPS.read_bytes())):
            yield int(first, 16), int(last, 16) - int(first, 16)


def _advise(start: int, size: int, advice: int) -> None:
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), advice)


def prefer_huge_pages() -> None:
    """Ask Linux for 2 MB pages in this process's large anonymous regions. It is only advice.

    llama.cpp does not ask, and with 4 KB pages, page faults take a large part of the time to load a model.
    """
    for start, size in _regions(r"rw-p \w+ 00:00 0 *"):
        if size > _LARGE_REGION:
            _advise(start, size, _MADV_HUGEPAGE)


def release_mapped(file: Path) -> None:
    """Weights that llama.cpp has repacked would be held twice. Pages that it still reads come back by themselves."""
    for start, size in _regions(rf"r--s .* {re.escape(str(file.resolve()))}"):
        _advise(start, size, _MADV_DONTNEED)
