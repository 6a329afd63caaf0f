"""Files, pictures and sounds as values. The model sees only a short handle."""

import base64
import functools
import hashlib
import io
import mimetypes
import os
import re
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Self

from ..support import pictures, sounds
from ..support.content import sniff
from ..support.errors import UsageError
from ..support.files import atomic
from ..support.media_files import folder as folder
from ..support.media_files import locate, saving

_VAGUE = ("", ".bin", ".dat", ".tmp", ".php", ".jfif")  # suffixes that leave the kind to the content
_USUAL = {"audio/x-wav": "audio/wav", "audio/x-flac": "audio/flac", "audio/m4a": "audio/mp4"}
_writing = threading.Lock()  # threads that store the same content share a scratch file


def _digest(file: Any) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def _store(content: bytes, name: str | None) -> Path:
    suffix = re.sub(r"[^\w.]", "", Path(name or "").suffix.lower())[:12]
    if suffix in _VAGUE + Image.suffixes + Audio.suffixes:  # a text file may start like anything
        suffix = sniff(content)[0] or suffix
    saved_as = f"{_digest(io.BytesIO(content))[:24]}{suffix}"
    with _writing, saving(saved_as) as scratch:
        scratch.write_bytes(content)
    return folder() / saved_as


def _is_pixels_or_samples(source: Any) -> bool:
    return hasattr(source, "getbands") or hasattr(source, "__array__")


class File:
    """A file on disk. `source` is a path, an HTTP URL, bytes or another `File`."""

    kind: ClassVar[str] = "file"
    suffixes: ClassVar[tuple[str, ...]] = ()
    path: Path
    name: str

    def __init__(self, source: Any, *, name: str | None = None) -> None:
        if isinstance(source, str) and re.match("(?i)https?://", source):
            from ..support.download import download  # noqa: PLC0415 (httpx is slow to import)

            source, found = download(source)
            name = name or found
        if isinstance(source, bytes | bytearray | memoryview):
            self.path = _store(bytes(source), name)
        elif isinstance(source, str | os.PathLike):
            self.path = Path(os.path.realpath(os.path.expanduser(source)))
            if not os.path.isfile(self.path):
                raise UsageError(f"There is no file at {str(self.path)[:300]}. Check the path.")
        else:
            raise UsageError(f"Cannot make a file of a {type(source).__name__}. Give a path, a URL or bytes.")
        own_name = source.name if isinstance(source, File) else self.path.name
        self.name = name or own_name

    @functools.cached_property
    def mime(self) -> str:
        """A picture's or a sound's type follows from its content, and any other from its suffix if it can."""
        by_suffix, _ = mimetypes.guess_type(self.path.name)
        _, by_content = sniff(self.path)
        guesses = (by_content, by_suffix) if self.suffixes else (by_suffix, by_content)
        mime = next(filter(None, guesses), "application/octet-stream")
        mime = _USUAL.get(mime, mime)
        if self.kind == "audio":
            return mime.replace("video/", "audio/")
        return mime

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Copy to a file, or into a folder. A picture or a sound is converted to the format of a new suffix."""
        target = Path(path).expanduser()
        if target.is_dir() or str(path).endswith(("/", os.sep)):
            target /= Path(Path(self.name).name).stem + self.path.suffix
        suffix = target.suffix.lower()
        keeps_format = suffix in ("", self.path.suffix.lower(), Path(self.name).suffix.lower())
        content = self._existing().read_bytes() if keeps_format else self._convert(suffix)
        with atomic(target) as scratch:
            scratch.write_bytes(content)
        return target

    def _convert(self, suffix: str) -> bytes:
        return self._existing().read_bytes()

    def _existing(self) -> Path:
        if not os.access(self.path, os.R_OK):
            raise UsageError(f"{self.name} can no longer be read at {self.path}. Attach it again.")
        return self.path

    @functools.cached_property
    def handle(self) -> str:
        """It follows from the content, so it is the same in every process."""
        with self.path.open("rb") as file:
            number = int(_digest(file), 16) % 10**6
        return f"{self.kind}_{number:06}"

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
        vars(file).update(handle=record["handle"], name=record["name"], path=locate(Path(record["path"])))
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
        from pydantic_core import core_schema  # noqa: PLC0415 (slow to import)

        return core_schema.with_info_after_validator_function(
            lambda handle, info: cls.among(info.context or (), handle),
            core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(lambda file: file),
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, str]:
        return {"type": "string", "format": f"{cls.kind}-handle"}


class Image(File):
    """A picture. `source` may also be a PIL image, or an array of height x width (x channels)."""

    kind = "image"
    suffixes = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif")

    def __init__(self, source: Any, *, name: str | None = None) -> None:
        if _is_pixels_or_samples(source):
            source = pictures.as_png(source)
        super().__init__(source, name=name)

    def to_pil(self, longest: int | None = None) -> Any:
        """The picture upright and in RGB, scaled down if a side is over `longest` pixels."""
        return pictures.read(self._existing(), self.name, longest)

    def data_url(self, longest: int = 1536) -> str:
        """For a vision server: a PNG or a JPEG without metadata, at most `longest` pixels a side."""
        picture = self.to_pil(longest)
        if self.mime == "image/png":
            content = pictures.encode(picture, ".png")
            if len(content) <= 1_000_000:
                return _data_url("image/png", content)
        return _data_url("image/jpeg", pictures.encode(picture, ".jpg"))

    def _convert(self, suffix: str) -> bytes:
        return pictures.encode(self.to_pil(), suffix)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        mime, _marker, content = self.data_url(1024).removeprefix("data:").partition(";base64,")
        return {mime: content}


class Audio(File):
    """A recording. `source` may also be an array of samples, with its `rate`."""

    kind = "audio"
    suffixes = (".wav", ".mp3", ".m4a", ".aac", ".flac", ".ogg", ".oga", ".opus", ".weba", ".webm", ".amr", ".aiff")

    def __init__(self, source: Any, *, name: str | None = None, rate: int | None = None) -> None:
        if _is_pixels_or_samples(source):
            source = sounds.as_wav(source, rate)
        super().__init__(source, name=name)

    def to_array(self, rate: int = 16_000) -> Any:
        """Mono float32 samples between -1 and 1, `rate` of them a second."""
        return sounds.read(self._existing(), self.name, rate)

    def _convert(self, suffix: str) -> bytes:
        return sounds.convert(self._existing(), self.name, suffix)

    def _repr_html_(self) -> str | None:
        if self._existing().stat().st_size > 20_000_000:  # it would be saved in the notebook
            return None
        return f'<audio controls src="{_data_url(self.mime, self.path.read_bytes())}"></audio>'


def _data_url(mime: str, content: bytes) -> str:
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"


KINDS: dict[str, type[File]] = {f"{kind.kind}-handle": kind for kind in (File, Image, Audio)}
"""By the `format` that marks them in a schema."""


def attach(source: Any, name: str | None = None) -> File:
    """`source` as the kind of media that it is."""
    if isinstance(source, File):
        return source
    if _is_pixels_or_samples(source):
        return Image(source, name=name)
    file = File(source, name=name)
    suffix = file.path.suffix.lower()
    if suffix in _VAGUE:
        suffix, _ = sniff(file.path)
    for kind in (Image, Audio):
        if suffix in kind.suffixes:
            return kind(file)
    return file
