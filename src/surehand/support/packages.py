"""Fetch one release file of a Python package without installing it, from the index that pip is set to."""

import importlib.util
import subprocess
import sys
from pathlib import Path

from .errors import SurehandError


def download_package(name: str, version: str, folder: Path, source: bool = False) -> Path:
    """The wheel, or the source archive, in `folder`, which should be a scratch one."""
    python, steps = Path(sys.executable), []
    if not importlib.util.find_spec("pip"):  # uv's environments have none
        steps.append([python, "-m", "venv", folder / "pip"])
        python = folder / "pip" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    form = "--no-binary" if source else "--only-binary"
    steps.append(
        [
            python,
            "-m",
            "pip",
            "download",
            "--no-deps",
            form,
            name,
            "-d",
            folder / "file",
            f"{name}=={version}",
        ]
    )
    for step in steps:
        done = subprocess.run([str(word) for word in step], capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
            raise SurehandError(f"Cannot download {name} {version} ({cause}). Check the network and pip's settings.")
    return next((folder / "file").iterdir())
