"""Files, pictures and sounds as values. The model sees only a short handle."""

import functools
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Self

from .errors import UsageError
from .files import atomic, home


def folder() -> Path:
    """Where content that has no file of its own is saved."""
    return Path(os.environ.get("SUREHAND_FILES") or home() / "files").expanduser()


class File:
    """A file on disk. `source` is a path, bytes or another `File`."""

    kind: ClassVar[str] = "file"
    suffixes: ClassVar[tuple[str, ...]] = ()
    path: Path
    name: str

    def __init__(self, source: Any, *, name: str | None = None) -> None:
        if isinstance(source, bytes | bytearray):
            suffix = re.sub(r"[^\w.]", "", Path(name or "").suffix.lower())[:12]
            self.path = folder() / f"{hashlib.sha256(source).hexdigest()[:24]}{suffix}"
            with atomic(self.path) as scratch:
                scratch.write_bytes(source)
        else:
            self.path = Path(source).expanduser().resolve()
            if not self.path.is_file():
                raise UsageError(f"There is no file at {self.path}. Check the path.")
        self.name = name or (source.name if isinstance(source, File) else self.path.name)

    @functools.cached_property
    def handle(self) -> str:
        """It follows from the content, so it is the same in every process."""
        with self.path.open("rb") as file:
            return f"{self.kind}_{int(hashlib.file_digest(file, 'sha256').hexdigest(), 16) % 10**6:06}"

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return self.handle

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, File) and (self.kind, self.path) == (other.kind, other.path)

    def __hash__(self) -> int:
        return hash(self.path)

    def record(self) -> dict[str, str]:
        return {"kind": self.kind, "handle": self.handle, "name": self.name, "path": str(self.path)}

    @staticmethod
    def from_record(record: dict[str, str]) -> "File":
        """The file need not exist any more: a stored run still opens."""
        file = object.__new__(KINDS[f"{record['kind']}-handle"])
        vars(file).update(handle=record["handle"], name=record["name"], path=Path(record["path"]))
        return file

    @classmethod
    def among(cls, files: Iterable["File"], handle: str) -> Self:
        """A model can name only the conversation's files, and never a path."""
        fitting = [file for file in files if isinstance(file, cls)]
        for file in reversed(fitting):
            if handle.strip() in (file.handle, file.name):
                return file
        known = ", ".join(dict.fromkeys(file.handle for file in fitting))
        advice = f"Use one of: {known}" if known else "Ask the user to attach one"
        raise ValueError(f"there is no {cls.kind} {handle!r}. {advice}")

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.with_info_after_validator_function(
            lambda handle, info: cls.among(info.context or (), handle),
            core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(lambda file: file),
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, str]:
        return {"type": "string", "format": f"{cls.kind}-handle"}


class Image(File):
    kind = "image"
    suffixes = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif")


class Audio(File):
    kind = "audio"
    suffixes = (".wav", ".mp3", ".m4a", ".aac", ".flac", ".ogg", ".oga", ".opus", ".weba", ".amr")


KINDS: dict[str, type[File]] = {f"{kind.kind}-handle": kind for kind in (File, Image, Audio)}
"""By the `format` that marks them in a schema."""


def attach(source: Any, name: str | None = None) -> File:
    """`source` as the kind of media that it is."""
    if isinstance(source, File):
        return source
    file = File(source, name=name)
    return next((kind(file) for kind in (Image, Audio) if file.path.suffix.lower() in kind.suffixes), file)
