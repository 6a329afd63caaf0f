"""Run one shell command under limits."""

import os
import subprocess
import sys
import threading

from .limits import abandon, restrict


def _watch_parent() -> None:
    os.read(0, 1)
    abandon()


def main(command: str, limits: dict[str, int]) -> None:
    threading.Thread(target=_watch_parent, daemon=True).start()
    restrict(**limits)
    bash = "/bin/bash" if os.path.exists("/bin/bash") else None
    status = subprocess.call(command, shell=True, executable=bash, stdin=subprocess.DEVNULL)
    sys.exit(status if status >= 0 else 128 - status)
