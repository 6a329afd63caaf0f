"""Write to a user's file, and change nothing about it that was not asked for."""

import codecs
import os
import re
import shutil
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...support.errors import ToolError
from ...support.files import atomic
from ...support.text import decode

_LINE_END = re.compile(r"(\r\n|\r|\n)")
_MARKS = {  # UTF-32's mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


@dataclass(frozen=True)
class Style:
    """How a file spells its text. The default is that of a new file."""

    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def of(cls, content: bytes) -> "Style":
        text, encoding = decode(content)
        for mark, marked in _MARKS.items():
            if content.startswith(mark):
                return cls(text, marked, mark)
        if encoding == "gb18030":  # a program that saved GBK cannot read the rest of GB 18030
            with suppress(UnicodeError):
                text.encode("gbk")
                encoding = "gbk"
        return cls(text, encoding)

    def addition(self, text: str) -> bytes:
        return self._encode(self._with_line_ends(text, {}))

    def replacement(self, text: str) -> bytes:
        unmarked = text.removeprefix("\ufeff" if self.mark else "")
        return self.saved(self.in_place_of(self.text, unmarked))

    def in_place_of(self, old: str, new: str) -> str:
        """`new` with the file's line ends. A line that stays keeps its own, since a file may mix them."""
        parts = _LINE_END.split(old)
        ends = dict(zip(parts[::2], parts[1::2], strict=False))
        return self._with_line_ends(new, ends)

    def saved(self, text: str) -> bytes:
        """The file's bytes for a text that has its line ends already."""
        return self.mark + self._encode(text)

    def gives_back(self, content: bytes) -> bool:
        """Whether saving the text as it was read changes no byte."""
        return self.mark + self.text.encode(self.encoding, "replace") == content

    @cached_property
    def _usual_end(self) -> str:
        counts = Counter(_LINE_END.findall(self.text))
        return max(counts, key=counts.__getitem__, default="\n")

    def _with_line_ends(self, text: str, known: dict[str, str]) -> str:
        parts = _LINE_END.split(text)
        for index in range(1, len(parts), 2):
            if parts[index] == "\n":
                parts[index] = known.get(parts[index - 1], self._usual_end)
        return "".join(parts)

    def _encode(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise ToolError(
                f"The file's encoding, {self.encoding}, cannot hold {text[error.start]!r}, so nothing was written. "
                "Leave that character out, or ask the user to save the file as UTF-8."
            ) from None


def append(path: Path, content: bytes) -> None:
    """In place, so that a program which has the file open loses none of its own lines."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError:
        os.truncate(path, size)
        raise


def overwrite(path: Path, content: bytes) -> None:
    if path.exists() and path.stat().st_nlink > 1:
        _overwrite_in_place(path, content)
        return
    with atomic(path) as scratch, scratch.open("xb") as file:  # never through a link that lies in wait
        if path.exists():
            _copy_rights(path, scratch)
        file.write(content)


def _overwrite_in_place(path: Path, content: bytes) -> None:
    """A new file under this name would leave the file's other names with the old text."""
    before = path.read_bytes()

    def write(data: bytes) -> None:
        with path.open("r+b") as file:
            file.write(data)
            file.truncate()

    try:
        write(content)
    except OSError:
        write(before)
        raise


def _copy_rights(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        status = source.stat()
        for owner in (-1, status.st_uid):  # a user may be able to keep the group, though not the owner
            with suppress(PermissionError):
                os.chown(target, owner, status.st_gid)
    shutil.copystat(source, target)
    os.utime(target)
