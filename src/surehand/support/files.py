"""Where Surehand keeps its files, how it writes them whole or not at all, and how it reads a user's."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import ModelError, UsageError
from .text import NotText, decode, unix_lines, whole_lines


def home() -> Path:
    if chosen := os.environ.get("SUREHAND_HOME"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "surehand"


def is_url(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def read_text(path: Path, limit: int = -1) -> str:
    """A user's text file, in any encoding. With `limit`, only the whole lines among its first bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) == limit:
        data = whole_lines(data)
    try:
        return unix_lines(decode(data).text)
    except NotText:
        raise UsageError(f"Cannot tell the encoding of {path}. Save it as UTF-8.") from None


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
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full. Free some space"
        else:
            cause = f"{error.strerror or error}. Fix that"
        raise ModelError(f"Cannot write to {folder}: {cause}, or set SUREHAND_HOME to another folder.") from error


def require_space(folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(folder).free
    if free < size:
        raise ModelError(
            f"The disk of {folder} has {free / 1e6:,.0f} MB free and needs {size / 1e6:,.0f} MB. "
            "Free some space, or set SUREHAND_HOME to another folder."
        )
