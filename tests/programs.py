"""Start the real programs that tests need."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


def program(name, *folders):
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on the PATH.")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(*command, stop=signal.SIGTERM, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.send_signal(stop)


@contextmanager
def postgres_server():
    binaries = Path(program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).resolve().parent
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # Postgres refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, **user)
        options, port = {"cwd": folder, **user}, free_port()
        initdb = [binaries / "initdb", "-D", folder, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        flags = ["-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        with running(binaries / "postgres", *flags, stop=signal.SIGINT, stderr=-3, **options):
            yield f"postgresql://test@127.0.0.1:{port}"
