"""Keep a GGUF copy of a checkpoint that lies on this machine, and make it again when the checkpoint changes."""

import hashlib
from contextlib import suppress
from pathlib import Path

from .convert import convert
from .locks import locked
from .storage import folder_of


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _stamp(file: Path) -> tuple[str, int, int]:
    stat = file.stat()
    return file.name, stat.st_size, stat.st_mtime_ns


def converted_copy(checkpoint: Path) -> Path:
    place = checkpoint.resolve()
    stamps = [_stamp(file) for file in sorted(checkpoint.iterdir()) if file.is_file()]
    folder = folder_of(f"local/{place.name}:{_digest(place)}")
    target = folder / f"{_digest(stamps)}.gguf"
    with locked(folder):
        if target.exists():
            return target
        for outdated in folder.glob("*.gguf"):
            with suppress(OSError):  # Windows keeps a file that is in use
                outdated.unlink()
        convert(checkpoint, target)
    return target
