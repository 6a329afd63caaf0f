"""Word and PowerPoint."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ....support.extras import require
from .blocks import Block, Unreadable, heading, in_sections, table

MAX_UNPACKED, MAX_XML = 1000, 100  # megabytes
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy, for old programs
_MARKS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}p": "\n", f"{_W}noBreakHyphen": "-"}


def checked(file: BinaryIO, max_xml: int = MAX_XML) -> BinaryIO:
    """An Office file is a zip archive, which the libraries would unpack whatever its size."""
    if file.read(4) == b"\xd0\xcf\x11\xe0":
        raise Unreadable("It is encrypted, or in an old format. Save a copy in today's format, without a password.")
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        packed, unpacked = sum(part.compress_size for part in parts), sum(part.file_size for part in parts)
        xml = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
        if unpacked > min(MAX_UNPACKED * 1e6, max(100 * packed, 20e6)) or xml > max_xml * 1e6:
            raise Unreadable(f"It would unpack to {unpacked / 1e6:,.0f} MB, which is too much. Split it.")
        if archive.testzip():  # a part may be larger than it claims
            raise zipfile.BadZipFile
    return file


def _text(element: Any) -> str:
    """As it reads with tracked changes accepted, text boxes and equations included."""
    if element.tag in (_FALLBACK, f"{_W}moveFrom", f"{_W}pPr"):
        return ""
    if str(element.tag).endswith("}t"):
        return element.text or ""
    return "".join(map(_text, element)) + _MARKS.get(element.tag, "")


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """The children of these names, also where a content control wraps them."""
    for child in parent:
        if child.tag in [_W + name for name in names]:
            yield child
        else:
            yield from _within(child, *names)


def _cells(row: Any) -> Iterator[str]:
    for cell in _within(row, "tc"):
        span = cell.find(f"{_W}tcPr/{_W}gridSpan")
        yield _text(cell)
        yield from [""] * (0 if span is None else min(int(span.get(f"{_W}val")), 64) - 1)


def _body(document: Any) -> Iterator[Block]:
    headings = {style.style_id for style in document.styles if re.match(r"(?i)heading \d|title$", style.name or "")}
    for element in _within(document.element.body, "p", "tbl"):
        if element.tag == f"{_W}tbl":
            yield from table(map(_cells, _within(element, "tr")))
        else:
            text, level = _text(element).strip(), element.find(f"{_W}pPr/{_W}outlineLvl")
            outlined = level is not None and level.get(f"{_W}val") != "9"  # 9 is body text
            yield heading(text) if element.style in headings or outlined else Block(text)


def read_word(path: Path) -> Iterator[Block]:
    with path.open("rb") as file:
        document = require("docx", "documents").Document(checked(file))
    yield from in_sections(_body(document))
    for link in document.part.rels.values():
        kind = link.reltype.rpartition("/")[2]
        if kind in ("footnotes", "endnotes", "comments", "header", "footer"):
            yield Block(_text(require("docx.oxml", "documents").parse_xml(link.target_part.blob)), kind)


def _chart(chart: Any) -> Iterator[str]:
    if chart.has_title:
        yield chart.chart_title.text_frame.text
    for plot in chart.plots:
        for series in plot.series:
            points = zip(plot.categories, series.values, strict=False)
            yield f"{series.name}: " + "; ".join(f"{name} {value:.15g}" for name, value in points if value is not None)


def _shapes(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif shape.has_text_frame:
            yield shape.text_frame.text.replace("\v", "\n")
        elif getattr(shape, "has_table", False):
            yield from (row.text for row in table([cell.text for cell in row.cells] for row in shape.table.rows))
        elif getattr(shape, "has_chart", False):
            try:
                yield from _chart(shape.chart)
            except (NotImplementedError, ValueError):  # a kind of chart that python-pptx does not know
                continue


def read_slides(path: Path) -> Iterator[Block]:
    with path.open("rb") as file:
        deck = require("pptx", "documents").Presentation(checked(file))
    for number, slide in enumerate(deck.slides, 1):
        place, title = f"slide {number}", slide.shapes.title
        yield from (Block(text, place, heading=True) for text in _shapes([] if title is None else [title]))
        yield from (Block(text, place) for text in _shapes(shape for shape in slide.shapes if shape != title))
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            yield Block(f"Notes: {notes.text}", place)
