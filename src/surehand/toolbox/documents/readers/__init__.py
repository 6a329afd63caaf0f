"""A file's text, each piece with its place."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ....support.errors import UsageError
from . import office, pdf, sheets, text, web
from .blocks import Block, Unreadable


def _save_as(suffix: str) -> Callable[[Path], Iterator[Block]]:
    def refuse(path: Path) -> Iterator[Block]:
        raise Unreadable(f"This format is not read. Save it as {suffix}.")

    return refuse


READERS: dict[str, Callable[[Path], Iterator[Block]]] = {
    ".pdf": pdf.read,
    ".docx": office.read_word,
    ".pptx": office.read_slides,
    ".xls": sheets.read_xls,
    **dict.fromkeys((".xlsx", ".xlsm"), sheets.read_xlsx),
    **dict.fromkeys((".csv", ".tsv"), sheets.read_csv),
    **dict.fromkeys((".html", ".htm", ".xhtml"), web.read),
    **dict.fromkeys((".md", ".markdown"), text.read_markdown),
    **dict.fromkeys((".txt", ".text", ".rst"), text.read_plain),
    **dict.fromkeys((".doc", ".odt", ".rtf", ".wps", ".pages"), _save_as(".docx")),
    **dict.fromkeys((".ppt", ".odp"), _save_as(".pptx")),
    **dict.fromkeys((".ods", ".xlsb", ".numbers"), _save_as(".xlsx")),
}


def suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()


def read(path: Path, name: str) -> Iterator[Block]:
    """Whatever is wrong with the file becomes `Unreadable`. The blocks yielded until then are good."""
    try:
        if (reader := READERS.get(suffix(name))) is None:
            raise Unreadable("This format is not read. Save it as PDF or text.")
        if not path.stat().st_size:
            raise Unreadable("It is empty.")
        yield from reader(path)
    except (Unreadable, UsageError):
        raise
    except Exception as error:  # each parser has many kinds of its own
        if isinstance(error, OSError) and error.strerror:
            raise Unreadable(f"It cannot be opened: {error.strerror}.") from error
        raise Unreadable(f"It is damaged, or no {suffix(name)} file. Save it again.") from error
