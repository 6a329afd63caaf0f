"""Fetch one release file of a Python package without installing it, from the index that pip is set to."""

import importlib.util
import subprocess
import sys
from pathlib import Path

from .errors import SurehandError


def download_package(name: str, version: str, folder: Path, source: bool = False) -> Path:
    """The wheel, or the source archive, in `folder`, which should be a scratch one."""

    def run(*words: str | Path) -> None:
        done = subprocess.run([str(word) for word in words], capture_output=True, text=True, errors="replace")
        if done.returncode:
            output = done.stderr.strip() or done.stdout.strip()
            cause = output.rpartition("\n")[2]
            raise SurehandError(f"Cannot download {name} {version} ({cause}). Check the network and pip's settings.")

    python = Path(sys.executable)
    if not importlib.util.find_spec("pip"):  # uv's environments have none
        run(python, "-m", "venv", folder / "pip")
        programs = "Scripts" if sys.platform == "win32" else "bin"
        python = folder / "pip" / programs / "python"
    form = "--no-binary" if source else "--only-binary"
    run(python, "-m", "pip", "download", "--no-deps", form, name, "-d", folder / "file", f"{name}=={version}")
    return next((folder / "file").iterdir())
