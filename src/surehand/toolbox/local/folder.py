"""The one folder that the shell and the file tools may touch."""

import difflib
import fnmatch
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath

from ...support import media_files
from ...support.errors import ToolError, UsageError
from ...support.files import home
from ...support.folders import data_folder, store_files

Where = str | os.PathLike[str] | None
_HIDDEN = (".*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_STORED = ("runs.db", "runs.db-wal", "runs.db-shm", "files", "claims", "documents", "prefixes", "undo")
_COMPARED = 10_000  # files whose names are compared with a wrong one


class Folder:
    def __init__(self, folder: Where, hidden: bool = False) -> None:
        self._root = Path(folder or os.environ.get("SUREHAND_FOLDER") or ".").expanduser().resolve()
        self._hidden = hidden

    @property
    def root(self) -> Path:
        if not self._root.is_dir():
            raise UsageError(f"There is no folder at {self._root}. Make it, or change folder= or SUREHAND_FOLDER.")
        return self._root

    def find(self, name: str, follow: bool = True) -> Path:
        """The real path. Without `follow`, a link at its end is the link itself."""
        if "\0" in name or len(name) > 1000:
            raise ToolError("That is not a path.")
        path = self.root / name.strip().replace("\\", "/")
        if follow or path.name == "..":
            real = Path(os.path.realpath(path))
        else:
            real = Path(os.path.realpath(path.parent), path.name)
        # Past a loop of links, realpath gives up and leaves later links as they are.
        settled = os.path.realpath(last := real if follow else real.parent) == str(last)
        if not (settled and real.is_relative_to(self.root)):
            raise ToolError(f"{name!r} is outside the folder. Use a path inside it, such as 'notes.txt'.")
        if not all(map(self.shows, real.relative_to(self.root).parts)):
            raise ToolError(f"{name!r} is hidden or a key file, and such files cannot be used.")
        if any(map(real.is_relative_to, self.own_data())):
            raise ToolError(f"{name!r} is Surehand's own data, and cannot be used.")
        return real

    def own_data(self) -> set[Path]:
        """Where the folder holds Surehand's runs, tokens and uploads, which are those of all its users."""
        found = {file for file in store_files() if self._root in file.parents}
        for own in (home().resolve(), data_folder().resolve()):
            if own == self._root:
                found |= {own / name for name in _STORED}
            elif own.is_relative_to(self._root):
                found.add(own)
        uploads = media_files.folder().resolve()
        if self._root in uploads.parents:
            found.add(uploads)
        return found

    def existing(self, name: str, follow: bool = True) -> Path:
        path = self.find(name, follow)
        if os.path.lexists(path):
            return path
        if similar := self.similar(path):
            raise ToolError(f"There is no {name!r}. Did you mean {similar}?")
        near = _nearest_folder(path)
        raise ToolError(f"There is no {name!r}. {self.name(near)!r} holds: {self.listing(near, 20, ', ')}")

    def similar(self, path: Path) -> str:
        """Up to three real paths, quoted, whose names are like that of one that does not exist."""
        files = [PurePosixPath(self.name(file)) for file in islice(self.walk(), _COMPARED)]
        folders = {folder for file in files for folder in file.parents[:-1]}
        near = _nearest_folder(path)
        beside = [PurePosixPath(self.name(near), name) for name in self._names(near)[:_COMPARED]]
        found = _alike(PurePosixPath(self.name(path)), {*files, *folders, *beside})
        return " or ".join(repr(str(each)) for each in found[:3])

    def name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def shows(self, name: str) -> bool:
        return self._hidden or not any(fnmatch.fnmatchcase(name.lower(), pattern) for pattern in _HIDDEN)

    def _names(self, path: Path) -> list[str]:
        own = self.own_data()
        with os.scandir(path) as entries:
            shown = [entry for entry in entries if self.shows(entry.name) and Path(entry.path) not in own]
        return sorted(entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in shown)

    def listing(self, path: Path, limit: int, separator: str) -> str:
        names = self._names(path)
        more = [f"and {len(names) - limit:,} more"] if len(names) > limit else []
        return separator.join(names[:limit] + more) or "nothing"

    def walk(self) -> Iterator[Path]:
        """Its plain files. No link is followed."""
        own = self.own_data()
        for parent, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if self.shows(name) and Path(parent, name) not in own)
            paths = (Path(parent, name) for name in sorted(filter(self.shows, names)))
            yield from (path for path in paths if path not in own and not os.path.islink(path) and os.path.isfile(path))


def _nearest_folder(path: Path) -> Path:
    return next(parent for parent in path.parents if parent.is_dir())


def _alike(wanted: PurePosixPath, paths: Iterable[PurePosixPath]) -> list[PurePosixPath]:
    """The likest first. Suffixes and folders only rank them, or all short names ending in .txt would be alike."""
    stem = wanted.stem.casefold()
    by_stem: dict[str, list[PurePosixPath]] = {}
    for path in sorted(paths):
        by_stem.setdefault(path.stem.casefold(), []).append(path)
    close = difflib.get_close_matches(stem, by_stem, n=3, cutoff=0.7)
    longer = [other for other in by_stem if len(stem) > 1 and stem in other]

    def likeness(path: PurePosixPath) -> tuple[bool, float]:
        same_name = path.name.casefold() == wanted.name.casefold()
        return same_name, difflib.SequenceMatcher(None, str(path).casefold(), str(wanted).casefold()).ratio()

    found = [path for other in dict.fromkeys([*close, *longer]) for path in by_stem[other]]
    return sorted(found, key=likeness, reverse=True)


@contextmanager
def explained(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(f"Cannot use {name!r}: {error.strerror or error}.") from error
