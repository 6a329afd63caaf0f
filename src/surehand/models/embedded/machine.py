"""What suits this machine: how many threads, and which memory pages."""

import ctypes
import math
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import psutil


def cpu_quota(root: Path = Path("/sys/fs/cgroup")) -> float:
    """The cores that a container may use. More threads than this get throttled, and then all wait."""
    for names in (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")):
        try:
            quota, period = map(int, " ".join((root / name).read_text() for name in names).split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            return quota / period
    return math.inf


def default_threads() -> int:
    """Physical cores: decoding is bound by memory, so a second thread on a core only slows it."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else math.inf
    return max(1, int(min(psutil.cpu_count(logical=False) or os.cpu_count() or 1, usable, cpu_quota(), 16)))


def prefer_huge_pages() -> None:
    """Ask Linux for 2 MB pages in this process's large anonymous regions. It is only advice.

    llama.cpp does not ask, and with 4 KB pages, page faults take a large part of the time to load a model.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            for span in re.findall(
                r"^(\w+)-(\w+) rw-p \w+ 00:00 0 *$", Path("/proc/self/maps").read_text(), re.MULTILINE
            ):
                start, end = (int(address, 16) for address in span)
                if end - start > 1 << 27:
                    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), 14)  # MADV_HUGEPAGE
