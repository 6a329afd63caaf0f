"""HTML. All that a reader would see is kept, but for menus."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....core.extras import require
from .blocks import Block, Unreadable, heading, in_sections, squeeze, table
from .text import check_size, decode

_UNSEEN = "//script|//style|//noscript|//template|//nav|//svg|//body//*[@hidden]"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = re.compile(
    r"p|div|br|hr|li|d[tdl]|[ou]l|pre|blockquote|section|article|main|header|footer|aside|address|body|title"
    r"|(fig)?caption|summary|table|t[rdh]"
)
_BREAK = Block("\n")


def _decoded(path: Path) -> str:
    check_size(path)
    data = path.read_bytes()
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:  # editors save as UTF-8 and leave an old declaration standing
            return data.decode("utf-8-sig")
    if declared := re.search(rb"""(?i)<meta[^>]{1,200}charset=["']?([\w-]+)""", data[:4096]):
        name = declared[1].decode().lower()
        with suppress(UnicodeDecodeError, LookupError):  # browsers take these two for their supersets
            return data.decode({"gb2312": "gb18030", "iso-8859-1": "cp1252"}.get(name, name))
    return decode(path)


def _cells(row: Any) -> Iterator[str]:
    for cell in row.xpath("td|th"):
        span = cell.get("colspan", "")
        yield "".join(piece.text for piece in _pieces(cell))
        yield from [""] * (min(int(span[:4]), 64) - 1 if span.isdecimal() else 0)


def _pieces(element: Any) -> Iterator[Block]:
    """Bits of text, with `_BREAK` wherever a line ends."""
    tag = str(element.tag)
    if tag in _HEADINGS:
        yield from (_BREAK, heading(squeeze(element.text_content())), _BREAK)
    elif tag == "table" and not element.xpath(".//table|.//h1|.//h2|.//h3"):  # with those, it is only layout
        yield from (_BREAK, Block(element.xpath("string(caption)")), _BREAK)
        for row in table(map(_cells, element.iter("tr"))):
            yield from (row, _BREAK)
    else:
        edge = [_BREAK] if _BLOCKS.fullmatch(tag) else []
        yield from (*edge, Block(element.text or ""))
        for child in element:
            yield from _pieces(child)
            yield Block(child.tail or "")
        yield from edge


def _lines(root: Any) -> Iterator[Block]:
    line: list[str] = []
    for piece in _pieces(root):
        if piece is _BREAK:
            yield Block(squeeze("".join(line)))
            line.clear()
        elif piece.heading:
            yield piece
        else:
            line.append(piece.text)


def read(path: Path) -> Iterator[Block]:
    html = require("lxml.html", "documents")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.document_fromstring(_decoded(path).encode(), parser)
    for element in root.xpath(_UNSEEN):
        element.drop_tree()
    try:
        yield from in_sections(_lines(root))
    except RecursionError as error:
        raise Unreadable("Its tags nest too deeply. Save it as PDF or text.") from error
