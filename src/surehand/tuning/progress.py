"""A counter on stderr that stays short in a log file."""

import sys
from typing import Any

from tqdm import tqdm


def counter(label: str, total: int | None, unit: str, done: int = 0, shown: bool = True) -> Any:
    interval = 0.1 if sys.stderr is not None and sys.stderr.isatty() else 20
    return tqdm(desc=label, total=total, initial=done, unit=unit, mininterval=interval, disable=not shown)
