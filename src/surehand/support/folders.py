"""Where the user's data is kept. Models and caches, which can be made again, are in `files.home()`."""

import itertools
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .files import home

_SCRATCH = "moving.tmp"
opened_stores: set[Path] = set()  # the SQLite files that this process keeps runs in


def data_folder() -> Path:
    """The folder of runs, tokens, uploads and media."""
    if chosen := os.environ.get("SUREHAND_HOME"):
        return Path(chosen).expanduser()
    import platformdirs  # noqa: PLC0415 (slow to import)

    return platformdirs.user_data_path("surehand", appauthor=False)


def store_files() -> set[Path]:
    """The files of each store that this process knows of, wherever the user put it."""
    stores = opened_stores.copy()
    if named := os.environ.get("SUREHAND_STORE"):
        stores.add(Path(os.path.realpath(os.path.expanduser(named))))
    return {Path(f"{store}{suffix}") for store in stores for suffix in ("", "-wal", "-shm", "-journal")}


def make_private(folder: Path) -> None:
    """Create a folder and its missing parents for their owner alone. Those that exist stay as they are."""
    missing = [path for path in (folder, *folder.parents) if not path.is_dir()]
    for path in reversed(missing):
        path.mkdir(mode=0o700, exist_ok=True)


def restrict(path: Path) -> None:
    """Take all access from other users, where the file system and the file's owner allow it."""
    with suppress(OSError):
        mode = path.stat().st_mode
        if mode & 0o077:
            path.chmod(mode & 0o700)


def is_left_in_cache(name: str) -> bool:
    """Whether the cache folder has data of this name, as an earlier release kept it."""
    old = home() / name
    new = data_folder() / name
    return os.path.exists(old) and os.path.realpath(old) != os.path.realpath(new)


@contextmanager
def moving(what: str) -> Iterator[None]:
    """One process at a time moves this part of the data. The system frees the lock of one that dies."""
    from filelock import FileLock  # noqa: PLC0415 (slow to import)

    make_private(data_folder())
    restrict(data_folder())
    with FileLock(data_folder() / f"moving-{what}.lock", mode=0o600):
        yield


def free_name(path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(other for other in others if not os.path.lexists(other))


def move(source: Path, target: Path) -> None:
    """Inside `moving`. At every moment, one of the two is whole. Of a link, only the link is moved."""
    make_private(target.parent)
    restrict(source)
    target.with_name(_SCRATCH).unlink(missing_ok=True)  # a killed move may have left one
    if source.is_symlink():
        target.symlink_to(source.resolve())
    else:
        try:
            os.replace(source, target)
            return
        except OSError:  # they are on different file systems
            _copy(source, target)
    source.unlink()


def _copy(source: Path, target: Path) -> None:
    scratch = target.with_name(_SCRATCH)
    try:
        scratch.touch(mode=0o600)
        with source.open("rb") as original, scratch.open("wb") as copy:
            shutil.copyfileobj(original, copy)
            copy.flush()
            os.fsync(copy.fileno())
        os.replace(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
