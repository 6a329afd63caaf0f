"""Where Surehand keeps its files, how it writes them whole or not at all, and how it reads a user's."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import ModelError, UsageError


def home() -> Path:
    if chosen := os.environ.get("SUREHAND_HOME"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "surehand"


def read_text(path: Path, limit: int = -1) -> str:
    """A user's text file. Besides UTF-8, editors on Windows save UTF-16 with a BOM, and GBK.

    With `limit`, only the whole lines among its first bytes.
    """
    try:
        with path.open("rb") as file:
            data = file.read(limit)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) == limit:
        data = data[: data.rfind(b"\n") + 1 + data.startswith(b"\xff\xfe")]
    # GB2312 is GBK's core. The rest of GBK would also accept Western encodings, and misread them.
    for encoding in ["utf-16"] if data[:2] in (b"\xff\xfe", b"\xfe\xff") else ["utf-8-sig", "gb2312", "gb18030"]:
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            # Big5 read as GBK has characters for private use.
            chinese = re.search("[\u4e00-\u9fff]{3}", text) and not re.search("[\ue000-\uf8ff]", text)
            if "\0" not in text and (encoding != "gb18030" or chinese):
                return text.replace("\r\n", "\n").replace("\r", "\n")
    raise UsageError(f"Cannot tell the encoding of {path}. Save it as UTF-8.")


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
            f"The disk of {folder} has {free / 1e6:,.0f} MB free and needs {size / 1e6:,.0f} MB. "
            "Free some space, or set SUREHAND_HOME to another folder."
        )
