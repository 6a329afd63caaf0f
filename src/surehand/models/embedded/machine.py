"""How many threads suit this machine."""

import math
import os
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
