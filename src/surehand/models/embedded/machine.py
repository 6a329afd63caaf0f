"""What suits this machine: how many threads, and which memory pages."""

import ctypes
import math
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import psutil

_MAX_THREADS = 16
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # of cgroups v2, then v1
_ANONYMOUS_REGION = re.compile(r"^(\w+)-(\w+) rw-p \w+ 00:00 0 *$", re.MULTILINE)
_LARGE_REGION = 1 << 27  # bytes
_MADV_HUGEPAGE = 14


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


def default_threads() -> int:
    """Physical cores: decoding is bound by memory, so a second thread on a core only slows it."""
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else math.inf
    return max(1, int(min(cores, allowed, cpu_quota(), _MAX_THREADS)))


def prefer_huge_pages() -> None:
    """Ask Linux for 2 MB pages in this process's large anonymous regions. It is only advice.

    llama.cpp does not ask, and with 4 KB pages, page faults take a large part of the time to load a model.
    """
    if sys.platform != "linux":
        return
    with suppress(OSError):
        for first, last in _ANONYMOUS_REGION.findall(Path("/proc/self/maps").read_text()):
            start = int(first, 16)
            size = int(last, 16) - start
            if size > _LARGE_REGION:
                ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), _MADV_HUGEPAGE)
