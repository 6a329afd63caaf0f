"""Where Surehand keeps its files, and how it writes them whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import ModelError


def home() -> Path:
    if chosen := os.environ.get("SUREHAND_HOME"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "surehand"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success and vanishes otherwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def explain_disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cause = "the disk is full. Free some space" if full else f"{error.strerror or error}. Fix that"
        raise ModelError(f"Cannot write to {folder}: {cause}, or set SUREHAND_HOME to another folder.") from error


def require_space(folder: Path, size: int) -> None:
    import shutil

    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < size:
        raise ModelError(
            f"The disk of {folder} has {free / 1e9:.1f} GB free and the model needs {size / 1e9:.1f} GB. "
            "Free some space, or set SUREHAND_HOME to another folder."
        )
