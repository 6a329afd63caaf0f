"""The limits that a child process puts on itself."""

import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

if sys.platform != "win32":
    import resource


def restrict(**limits: int) -> None:
    """Lower resource limits for good. Where the system lacks one, the parent's watch is all there is."""
    if sys.platform != "win32":
        for name, value in {"CORE": 0, **limits}.items():
            with suppress(ValueError, OSError):
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))


def abandon() -> NoReturn:
    """The parent is gone: end, with all that this process started. It has a process group of its own."""
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
