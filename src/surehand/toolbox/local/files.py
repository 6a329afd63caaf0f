"""File tools. Each works in `folder`, else `SUREHAND_FOLDER`, else the current folder."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ...core.tools import tool
from ...support.errors import ToolError, UsageError
from ...support.files import atomic, read_text
from ...support.text import NotText
from . import editing, history, saving, searching
from .folder import Folder, Where, explained
from .saving import Style

MAX_BYTES = 20 << 20  # of a file that is read or searched
PAGE = 3000  # characters
MAX_NAMES = 100
ECHO = 200  # characters of a written text that its result repeats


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


def _saved(path: Path, name: str) -> tuple[bytes, Style]:
    _check_readable(path, name)
    content = path.read_bytes()
    try:
        return content, Style.of(content)
    except NotText:
        raise _not_text(name) from None


def _check_writable(path: Path, name: str) -> None:
    if not os.access(path, os.W_OK):
        raise ToolError(f"{name!r} is read-only. Tell the user.")


def _contents(place: Folder) -> Iterator[tuple[str, str]]:
    """Each file's name and text. One that cannot be read has only its name."""
    for path in place.walk():
        name = place.name(path)
        try:
            text = _text(path, name)
        except (ToolError, OSError):
            text = ""
        yield name, text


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
        """Find files by their name, and the lines in them that have some words.

        Args:
            text: Words, or a pattern such as *.csv.
        """
        if not text.strip():
            raise ToolError("Give some text to look for.")
        return searching.search(_contents(place), text)

    return search_files


def make_write_file(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="write", approval=True)
    def write_file(path: str, text: str, append: bool = False) -> str:
        """Create a file or replace all of it. With append, add to its end.

        Args:
            text: The content itself, in full, exactly as it is to stand in the file.
        """
        with explained(path), history.opened() as changes:
            target = place.find(path)
            is_new = not target.exists()
            if not is_new:
                _check_writable(target, path)
            if append and not is_new:
                before, style = _saved(target, path)
                addition = style.addition(text)
                with changes.changing(target, before + addition):
                    saving.append(target, addition)
                return _added(place.name(target), style.text, text)

            similar = place.similar(target) if append else ""
            style = Style() if is_new else _old_style(target, path)
            content = style.replacement(text)
            with changes.changing(target, content):
                saving.overwrite(target, content)
        return _written(place.name(target), text, is_new, similar)

    return write_file


def _added(name: str, before: str, text: str) -> str:
    sentences = [f"Added {len(text):,} characters to {name}."]
    joins_the_last_line = before[-1:] not in "\r\n" and text[:1] not in "\r\n"
    if joins_the_last_line:
        sentences.append("They continue its last line.")
    return " ".join([*sentences, f"It now ends:\n{text[-ECHO:]}"])


def _written(name: str, text: str, is_new: bool, similar: str) -> str:
    """The model sees what the file holds, so that it can tell a remark about the content from the content."""
    sentences = [f"Wrote {len(text):,} characters to {name}."]
    if not is_new:
        sentences.append("They replace all that it held.")
    if similar:
        sentences.append(f"It is a new file, and not {similar}.")
    if len(text) > ECHO:
        return " ".join([*sentences, f"It begins:\n{text[:ECHO]} …"])
    return " ".join([*sentences, f"Its whole content is:\n{text}"])


def _old_style(path: Path, name: str) -> Style:
    """A file that `read_file` cannot show is not being edited, so it is replaced as a new one."""
    if not path.is_file():
        raise ToolError(f"{name!r} is not a file. Name a file inside it.")
    with suppress(ToolError):
        return _saved(path, name)[1]
    return Style()


def make_edit_file(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="write", approval=True)
    def edit_file(path: str, old: str, new: str, replace_all: bool = False) -> str:
        """Change a piece of text in a file, and keep the rest.

        Args:
            old: The text to replace, as it stands in the file.
            new: The text to put in its place. Empty to remove it.
        """
        with explained(path), history.opened() as changes:
            target = place.existing(path)
            before, style = _saved(target, path)
            _check_writable(target, path)
            if not style.gives_back(before):
                raise ToolError(
                    f"{path!r} has bytes that saving it as {style.encoding} would alter, so nothing was changed. "
                    "Ask the user to save it as UTF-8."
                )
            edit = editing.replace(style, old, new, replace_all)
            content = style.saved(edit.text)
            with changes.changing(target, content):
                saving.overwrite(target, content)
        places = "" if edit.places == 1 else f" in {edit.places:,} places"
        return f"Changed {place.name(target)}{places}.\n{edit.difference}"

    return edit_file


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
        with explained(path), history.opened() as changes:
            if (target := place.existing(path, follow=False)) == place.root:
                raise ToolError("The folder itself cannot be deleted. Name a file inside it.")
            with changes.changing(target, None):
                if target.is_dir() and not target.is_symlink():
                    target.rmdir()
                else:
                    target.unlink()
        return f"Deleted {path}."

    return delete_file


def _undoable(place: Folder, changes: history.History) -> list[str]:
    """The history is shared by all folders, so only what this one may reach is named."""
    names = []
    for path in changes.paths():
        with suppress(ToolError):
            names.append(place.name(place.find(str(path), follow=False)))
    return names


def make_undo_file(folder: Where = None, hidden: bool = False) -> Callable[..., str]:
    place = Folder(folder, hidden)

    @tool(effects="write", approval=True)
    def undo_file(path: str) -> str:
        """Undo the last write, edit or deletion of a file."""
        with explained(path), history.opened() as changes:
            target = place.find(path, follow=False)
            if not changes.has(target):
                target = place.find(path)  # a write through a link changed the file that it leads to
            if changes.has(target):
                return changes.undo(target, place.name(target))
            others = ", ".join(map(repr, _undoable(place, changes)[:5]))
        advice = f"These have one: {others}." if others else "No file has."
        raise ToolError(f"{path!r} has no write, edit or deletion to undo. {advice}")

    return undo_file
