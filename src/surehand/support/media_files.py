"""Uploads and media on disk: where they are, which files are ours to delete, and where their indexes lie."""

import filecmp
import hashlib
import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .files import atomic, home
from .folders import data_folder, free_name, is_left_in_cache, make_private, move, moving, restrict

_MEDIA = re.compile(r"[0-9a-f]{24}(\.[\w.]*)?")  # a digest of the content
_UPLOAD = re.compile(r"[0-9a-f]{32}(\.\w+)?")  # a random id
_stuck: set[Path] = set()  # folders that this process could not settle, and does not try again


def _default_folder() -> Path:
    return data_folder().absolute() / "files"


def folder() -> Path:
    """Where content that has no file of its own is saved."""
    if chosen := os.environ.get("SUREHAND_FILES"):
        return Path(chosen).expanduser().absolute()
    return _default_folder()


def settle() -> None:
    """Take over what an earlier release saved: it leaves the cache, and other users lose their access."""
    _leave_cache(home() / "files", _default_folder())
    _close_to_others(_default_folder())


def _leave_cache(old: Path, new: Path) -> None:
    if old in _stuck or not is_left_in_cache("files"):
        return
    is_chosen = Path(os.path.realpath(folder())).is_relative_to(os.path.realpath(old))
    if is_chosen:
        return
    try:
        with moving("files"):
            _move_folder(old, new)
    except OSError as error:
        _stuck.add(old)
        advice = "Fix that before you clear the cache."
        logging.getLogger("surehand").warning("Cannot move the files in %s to %s: %s. %s", old, new, error, advice)


def _close_to_others(root: Path) -> None:
    if root in _stuck or not _is_open_to_others(root):
        return
    for path in [*root.rglob("*"), root]:
        restrict(path)
    if _is_open_to_others(root):
        _stuck.add(root)


def _is_open_to_others(path: Path) -> bool:
    with suppress(OSError):
        return os.name == "posix" and bool(path.stat().st_mode & 0o077)
    return False


def _move_folder(old: Path, new: Path) -> None:
    if not is_left_in_cache("files"):  # another process was first
        return
    if old.is_symlink() and not new.exists():
        move(old, new)
        return
    paths = sorted(old.rglob("*"), reverse=True)  # a folder comes after its files
    for path in paths:
        target = new / path.relative_to(old)
        if path.is_dir() and not path.is_symlink():
            path.rmdir()
        elif not os.path.lexists(target):
            move(path, target)
        elif filecmp.cmp(path, target, shallow=False):
            path.unlink()
        else:
            move(path, free_name(target))
    if old.is_symlink():
        old.unlink()
    else:
        old.rmdir()


@contextmanager
def saving(name: str) -> Iterator[Path]:
    """Yield a scratch file that only its owner can read, and that becomes `folder() / name` on success."""
    settle()
    path = folder() / name
    make_private(path.parent)
    with atomic(path) as scratch:
        scratch.touch(mode=0o600)
        yield scratch


def is_upload(path: Path) -> bool:
    return path.parent.name == "uploads" and bool(_UPLOAD.fullmatch(path.name))


def _own_name(path: Path) -> str | None:
    """Its place within the folder, if it has a name like those that we give."""
    if is_upload(path):
        return f"uploads/{path.name}"
    if _MEDIA.fullmatch(path.name):
        return path.name
    return None


def locate(path: Path) -> Path:
    """Where a file is now. A stored record keeps the path that it was written with."""
    name = _own_name(path)
    if name is None:
        return path
    settle()
    places = (path, folder() / name, _default_folder() / name)
    return next((place for place in places if os.path.exists(place)), path)


def is_ours(path: Path) -> bool:
    """Whether Surehand saved it. Any other file is the user's own, and is never deleted."""
    name = _own_name(path)
    if name is None or not path.is_file():
        return False
    folders = (folder(), _default_folder(), home() / "files")
    return any(os.path.realpath(path) == os.path.realpath(place / name) for place in folders)


def key(path: Path) -> str:
    """What tells one file from another, and stays the same when our folder moves."""
    identity = _own_name(path) or str(path)
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:24]


def indexes_of(path: Path) -> Path:
    """The folder that holds every search index of an attached file, and nothing else."""
    return home() / "documents" / "attached" / key(path)


def erase_indexes(path: Path) -> None:
    """An earlier release's indexes do not say which file they are of, so those all go."""
    own = indexes_of(path)
    for index in [own, *own.parent.glob("v*")]:
        shutil.rmtree(index, ignore_errors=True)  # a search may be adding or removing its files just now
        if index.exists():
            shutil.rmtree(index)
