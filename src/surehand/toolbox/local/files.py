"""File tools. Each works in `folder`, else `SUREHAND_FOLDER`, else the current folder."""

import fnmatch
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...core.tools import tool
from ...support.errors import ToolError, UsageError
from ...support.files import atomic, read_text
from ...support.text import NotText
from . import saving
from .folder import Folder, Where, explained
from .saving import Style

MAX_BYTES = 20 << 20  # of a file that is read or searched
PAGE = 3000  # characters
MAX_NAMES, MAX_HITS, SEARCH_SECONDS = 100, 20, 10


def _check_readable(path: Path, name: str) -> None:
    if not path.is_file():
        raise ToolError(f"{name!r} is not a file. Name a file inside it.")
    if path.stat().st_size > MAX_BYTES:
        raise ToolError(f"{name!r} is larger than {MAX_BYTES >> 20} MB, which is too large to read.")
    if not os.access(path, os.R_OK):
        raise ToolError(f"There is no permission to read {name!r}.")


def _not_text(name: str) -> ToolError:
    return ToolError(f"{name!r} is not text in a known encoding. Ask the user to save it as UTF-8.")


def _text(path: Path, name: str) -> str:
    _check_readable(path, name)
    try:
        return read_text(path)
    except UsageError:
        raise _not_text(name) from None


def _style(path: Path, name: str) -> Style:
    _check_readable(path, name)
    try:
        return Style.of(path.read_bytes())
    except NotText:
        raise _not_text(name) from None


def make_read_file(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    """[Confined](sandbox.md#files) to `folder`, like all file tools. `hidden` admits dot files and key files."""
    place = Folder(folder, hidden)

    @tool(effects="read")
    def read_file(path: str, page: int = 1) -> str:
        """Read a text file."""
        with explained(path):
            text = _text(place.existing(path), path)
        starts = [0]
        while len(text) - starts[-1] > PAGE:  # a page ends with a line, if one ends in its second half
            end = starts[-1] + PAGE
            starts.append(text.rfind("\n", end - PAGE // 2, end) + 1 or end)
        if not 1 <= page <= len(starts):
            raise ToolError(f"There is no page {page}. Use a page from 1 to {len(starts)}.")
        content = text[starts[page - 1] : [*starts, len(text)][page]]
        return content if len(starts) == 1 else f"{content}\n[Page {page} of {len(starts)}]"

    return read_file


def make_list_files(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="read")
    def list_files(path: str = ".") -> str:
        """List the files in a folder."""
        with explained(path):
            return place.listing(place.existing("." if path == "/" else path), MAX_NAMES, "\n")

    return list_files


def make_search_files(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="read")
    def search_files(text: str) -> str:
        """Find files by their name or by words in them.

        Args:
            text: Exact words, or a pattern such as *.csv.
        """
        if not (wanted := text.strip().casefold()):
            raise ToolError("Give some text to look for.")
        hits: list[str] = []
        deadline = time.monotonic() + SEARCH_SECONDS
        for path in place.walk():
            name = place.name(path)
            if wanted in name.casefold() or any(fnmatch.fnmatch(n.casefold(), wanted) for n in (name, path.name)):
                hits.append(name)
            with suppress(ToolError, OSError):
                for number, line in enumerate(_text(path, name).split("\n"), 1):
                    if len(hits) <= MAX_HITS and (at := line.casefold().find(wanted)) >= 0:
                        hits.append(f"{name}:{number}: {line[max(0, at - 60) : at + 120].strip()}")
            if len(hits) > MAX_HITS or time.monotonic() > deadline:
                return "\n".join([*hits[:MAX_HITS], "[The search stopped early, and there may be more.]"])
        return "\n".join(hits) or f"No file matches {text!r}. Try a single word."

    return search_files


def make_write_file(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="write", approval=True)
    def write_file(path: str, text: str, append: bool = False) -> str:
        """Write text to a file, replacing it unless append is true."""
        with explained(path):
            target = place.find(path)
            if not target.exists():
                saving.overwrite(target, Style().replacement(text))
            elif not os.access(target, os.W_OK):
                raise ToolError(f"{path!r} is read-only. Tell the user.")
            elif append:
                saving.append(target, _style(target, path).addition(text))
            else:
                saving.overwrite(target, _old_style(target, path).replacement(text))
        return f"{'Added' if append else 'Wrote'} {len(text):,} characters to {place.name(target)}."

    return write_file


def _old_style(path: Path, name: str) -> Style:
    """A file that `read_file` cannot show is not being edited, so it is replaced as a new one."""
    if not path.is_file():
        raise ToolError(f"{name!r} is not a file. Name a file inside it.")
    with suppress(ToolError):
        return _style(path, name)
    return Style()


def _destination(place: Folder, source: Path, to: str) -> Path:
    target = place.find(to)
    if target.is_dir() or to.endswith("/"):
        target = place.find(str(target / source.name))
    if os.path.lexists(target):
        raise ToolError(f"{place.name(target)!r} already exists. Choose another name, or delete it first.")
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def make_copy_file(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="write", approval=True)
    def copy_file(path: str, to: str) -> str:
        """Copy a file."""
        with explained(path):
            if not (source := place.existing(path)).is_file():
                raise ToolError(f"{path!r} is not a file. Copy its files one by one.")
            target = _destination(place, source, to)
            with atomic(target) as scratch:
                scratch.touch(0o600, exist_ok=False)
                shutil.copy2(source, scratch)
        return f"Copied {path} to {place.name(target)}."

    return copy_file


def make_move_file(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="write", approval=True)
    def move_file(path: str, to: str) -> str:
        """Move or rename a file."""
        with explained(path):
            source = place.existing(path, follow=False)
            if any(own.is_relative_to(source) for own in place.own_data()):
                raise ToolError(f"{path!r} holds Surehand's own data, and cannot be moved.")
            target = _destination(place, source, to)
            is_relative_link = source.is_symlink() and not source.readlink().is_absolute()
            if is_relative_link and target.parent != source.parent:
                raise ToolError(f"{path!r} is a link that would lead nowhere from another folder. Copy it instead.")
            source.rename(target)
        return f"Moved {path} to {place.name(target)}."

    return move_file


def make_delete_file(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="write", approval=True)
    def delete_file(path: str) -> str:
        """Delete a file or an empty folder."""
        with explained(path):
            if (target := place.existing(path, follow=False)) == place.root:
                raise ToolError("The folder itself cannot be deleted. Name a file inside it.")
            (target.rmdir if target.is_dir() and not target.is_symlink() else target.unlink)()
        return f"Deleted {path}."

    return delete_file
