"""The work folder: files that come in, and files that the code made."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

MAX_FILES = 20  # that one cell returns
MAX_BYTES = 50 << 20  # in all of them


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._known: dict[Path, tuple[int, int]] = {}

    def files(self) -> Iterator[Path]:
        for parent, folders, names in os.walk(self.path):
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
            paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
            yield from (path for path in paths if os.path.isfile(path) and not path.is_symlink())

    def name(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def listing(self) -> str:
        names = [repr(self.name(path)) for path, _ in zip(self.files(), range(MAX_FILES), strict=False)]
        return f"The files here are: {', '.join(names)}." if names else "There are no files here."

    def place(self, name: str, size: int, pipe: BinaryIO) -> bool:
        path, left = self.path / name, size

        def chunks() -> Iterator[bytes]:
            nonlocal left
            while left and (chunk := pipe.read(min(left, 1 << 20))):
                left -= len(chunk)
                yield chunk

        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.writelines(chunks())
        except OSError:
            for _ in chunks():  # the next file's bytes come after these
                pass
            with suppress(OSError):
                path.unlink()
            return False
        self._known[path] = _stamp(path)
        return True

    def changes(self) -> tuple[dict[str, bytes], int]:
        """What is new or changed since the last look, and how many more did not fit."""
        made: dict[str, bytes] = {}
        room, left = MAX_BYTES, 0
        for path in self.files():
            with suppress(OSError):
                if (stamp := _stamp(path)) != self._known.get(path):
                    self._known[path] = stamp
                    if len(made) < MAX_FILES and stamp[1] <= room:
                        made[self.name(path)] = path.read_bytes()
                        room -= stamp[1]
                    else:
                        left += 1
        return made, left
