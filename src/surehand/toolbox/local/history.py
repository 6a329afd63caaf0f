"""Keep what a file was before each change, in the data folder, so that the change can be undone."""

import hashlib
import json
import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from ...support.errors import ToolError
from ...support.files import atomic
from ...support.folders import data_folder, make_private
from . import saving

MAX_FILE = 200 << 20  # bytes of one copy
MAX_TOTAL = 2 << 30  # bytes of all copies
KEEP_DAYS = 30

# A state says what is at a path. A file's state ends with its digest, and a link's with its target.
_ABSENT = "absent"
_FOLDER = "folder"
_FILE = "file:"
_LINK = "link:"


@dataclass(frozen=True)
class Change:
    """Stored as `KEY-NUMBER.json`, beside `KEY-NUMBER.copy` if a file was there before."""

    path: str
    before: str
    after: str
    mode: int = 0
    modified: float = 0


def _state(path: Path) -> str:
    if path.is_symlink():
        return _LINK + os.readlink(path)
    if path.is_dir():
        return _FOLDER
    if not path.exists():
        return _ABSENT
    if not path.is_file():
        raise ToolError(f"{path.name!r} is not a plain file, and cannot be changed. Tell the user.")
    with path.open("rb") as file:
        return _FILE + hashlib.file_digest(file, "sha256").hexdigest()


def _key(path: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:32]


def _number(record: Path) -> int:
    return int(record.stem.rpartition("-")[2])


def _copy_of(record: Path) -> Path:
    return record.with_suffix(".copy")


def _read(record: Path) -> Change:
    try:
        return Change(**json.loads(record.read_bytes()))
    except (ValueError, TypeError):
        raise ToolError(f"The record of that change, {record}, is damaged. Tell the user.") from None


def _forget(record: Path) -> None:
    _copy_of(record).unlink(missing_ok=True)
    record.unlink(missing_ok=True)


@contextmanager
def _keeping(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(
            f"Nothing was changed, since no copy for undoing can be kept in {folder}: {error.strerror or error}. "
            "Ask the user to fix that, or to set SUREHAND_HOME."
        ) from error


class History:
    """Get one from `opened`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def has(self, path: Path) -> bool:
        return bool(self._records(path))

    def paths(self) -> list[Path]:
        """Those with a change to undo, the latest first."""
        found = []
        for record in self._latest_first():
            with suppress(ToolError):
                found.append(Path(_read(record).path))
        return list(dict.fromkeys(found))

    @contextmanager
    def changing(self, path: Path, content: bytes | None) -> Iterator[None]:
        """Wrap the change that leaves `content` in the file, or with `None` deletes it.

        The file is not read again afterwards, since another program's write could then pass for part of this change.
        """
        change = self._describe(path, content)
        if change.before == change.after:
            yield
            return
        with _keeping(self._folder):
            record = self._keep(path, change)
        try:
            yield
        except OSError:
            if _state(path) == change.before:
                _forget(record)
            raise
        self._prune()

    def undo(self, path: Path, name: str) -> str:
        """Take back the last change of a path that `has` one, and say what became of it."""
        record = self._records(path)[-1]
        change = _read(record)
        now = _state(path)
        if now == change.before:
            outcome = f"{name} is already as it was before its last change."
        elif now not in (change.after, _ABSENT):
            raise ToolError(
                f"{name!r} has been changed since, and undoing would lose that. Nothing was undone. "
                "Tell the user: once the file has another name, undoing brings the old one back beside it."
            )
        elif change.before == _ABSENT:
            path.unlink()
            outcome = f"Removed {name}, which its last change had created."
        else:
            _restore(path, change, _copy_of(record))
            outcome = f"Restored {name} as it was before its last change."
        _forget(record)
        return outcome

    def _records(self, path: Path) -> list[Path]:
        return sorted(self._folder.glob(f"{_key(path)}-*.json"), key=_number)

    def _latest_first(self) -> list[Path]:
        records = self._folder.glob("*.json")
        return sorted(records, key=lambda record: (record.stat().st_mtime_ns, _number(record)), reverse=True)

    def _describe(self, path: Path, content: bytes | None) -> Change:
        after = _ABSENT if content is None else _FILE + hashlib.sha256(content).hexdigest()
        if not os.path.lexists(path):
            return Change(str(path), _ABSENT, after)
        status = path.lstat()
        if status.st_size > MAX_FILE:
            raise ToolError(
                f"{path.name!r} is larger than {MAX_FILE >> 20} MB, too large to keep a copy for undoing. "
                "Nothing was changed. Ask the user to do it."
            )
        return Change(str(path), _state(path), after, stat.S_IMODE(status.st_mode), status.st_mtime)

    def _keep(self, path: Path, change: Change) -> Path:
        """The record comes first, so that pruning finds all that a killed process leaves."""
        number = max(map(_number, self._records(path)), default=0) + 1
        record = self._folder / f"{_key(path)}-{number}.json"
        with atomic(record) as scratch:
            scratch.touch(0o600)
            scratch.write_text(json.dumps(asdict(change)), "ascii")
        if change.before.startswith(_FILE):
            try:
                _copy_of(record).touch(0o600)
                shutil.copyfile(path, _copy_of(record))
            except OSError:
                _forget(record)
                raise
        return record

    def _prune(self) -> None:
        oldest = time.time() - KEEP_DAYS * 86400
        total = 0
        for record in self._latest_first():
            with suppress(FileNotFoundError):
                total += _copy_of(record).stat().st_size
            if total > MAX_TOTAL or record.stat().st_mtime < oldest:
                _forget(record)


def _restore(path: Path, change: Change, copy: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if change.before == _FOLDER:
        path.mkdir(change.mode)
    elif change.before.startswith(_LINK):
        path.symlink_to(change.before.removeprefix(_LINK))
    elif _state(copy) != change.before:
        raise ToolError(f"The copy of {path.name!r} is missing or damaged, so nothing was undone. Tell the user.")
    elif path.exists():
        saving.overwrite(path, copy.read_bytes())
    else:
        with atomic(path) as scratch:
            scratch.touch(0o600, exist_ok=False)
            shutil.copyfile(copy, scratch)
            os.utime(scratch, (change.modified, change.modified))
            scratch.chmod(change.mode)


@contextmanager
def opened() -> Iterator[History]:
    """One thread or process at a time is inside, so that two edits of a file cannot overwrite each other."""
    folder = data_folder() / "undo"
    with ExitStack() as stack:
        with _keeping(folder):
            make_private(folder)
            stack.enter_context(FileLock(folder / "lock", mode=0o600))
        yield History(folder)
