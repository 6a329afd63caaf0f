"""A script, `guard.py PARENT_PID COMMAND...`, that leads an MCP server's process group and ends all of it.

The SDK ends the group only while its leader lives. A crashed server would leave its children running, and holding the
pipe open; a killed Surehand would leave a stuck server. Windows needs no guard, since the SDK uses a job object there.
"""

import os
import signal
import subprocess
import sys
import threading
import time


def _end_group(grace: float) -> None:
    os.killpg(os.getpid(), signal.SIGTERM)
    time.sleep(grace)
    os.killpg(os.getpid(), signal.SIGKILL)


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    time.sleep(1)  # its input has closed, so a sound server is leaving by itself
    _end_group(1)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: None)
    threading.Thread(target=_follow, args=(int(sys.argv[1]),), daemon=True).start()
    try:
        subprocess.call(sys.argv[2:])
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    _end_group(0.1)
