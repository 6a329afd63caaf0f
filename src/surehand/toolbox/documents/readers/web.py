"""HTML. All that a reader would see is kept, but for menus."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ....support.extras import require
from .blocks import Block, Unreadable, heading, in_sections, squeeze, table
from .text import read_text

_UNSEEN = ("script", "style", "noscript", "template", "nav", "svg")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = re.compile(
    r"p|div|br|hr|li|d[tdl]|[ou]l|pre|blockquote|section|article|main|header|footer|aside|address|body|title"
    r"|(fig)?caption|summary|table|t[rdh]"
)
_BREAK = Block("\n")


def _cells(row: Any) -> Iterator[str]:
    for cell in row.iterchildren("td", "th"):
        span = cell.get("colspan", "")
        yield "".join(piece.text for piece in _pieces(cell))
        yield from [""] * (min(int(span[:4]), 64) - 1 if span.isdecimal() else 0)


def _is_layout(table: Any) -> bool:
    return next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None


def _pieces(element: Any) -> Iterator[Block]:
    """Bits of text, with `_BREAK` wherever a line ends."""
    tag = str(element.tag)
    if tag in _HEADINGS:
        yield from (_BREAK, heading(squeeze(element.text_content())), _BREAK)
    elif tag == "table" and not _is_layout(element):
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
    root = html.document_fromstring(read_text(path).encode(), parser)
    # An XPath union, and `drop_tree` on many siblings, both take quadratic time.
    for element in [*root.iter(*_UNSEEN), *root.xpath("/html/body/descendant::*[@hidden]")]:
        element.clear(keep_tail=True)
    try:
        yield from in_sections(_lines(root))
    except RecursionError as error:
        raise Unreadable("Its tags nest too deeply. Save it as PDF or text.") from error
