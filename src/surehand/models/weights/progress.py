"""A progress bar on stderr that stays short in a log file."""

import sys
from typing import Any

from tqdm import tqdm


def progress(label: str, total: int, done: int = 0) -> Any:
    live = sys.stderr is not None and sys.stderr.isatty()
    interval = 0.1 if live else 10
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        unit="B",
        unit_scale=True,
        mininterval=interval,
        disable=total < 2e7,
    )
