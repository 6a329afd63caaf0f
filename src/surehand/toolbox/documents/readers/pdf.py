"""PDF, through PDFium."""

import threading
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from ....support.extras import require
from .blocks import Block, Unreadable

_PDFIUM = threading.RLock()  # it is not thread-safe, even across documents
_REOPEN = 1000  # pages; an open document keeps all that it has parsed
_HYPHENS = dict.fromkeys((0x02, 0xAD, 0xFFFE))  # those that break a word at a line's end


def _open(pdfium: Any, path: Path) -> Any:
    try:
        return pdfium.PdfDocument(path.open("rb"), autoclose=True)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("It is encrypted. Save a copy without the password.") from error
        raise


def _text(pdfium: Any, document: Any, index: int) -> str | None:
    """None for a page that is damaged, or only a picture."""
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as layer:
            text = layer.get_text_bounded().translate(_HYPHENS).replace("\r\n", "\n").strip()
            return None if not text and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) else text
    except pdfium.PdfiumError:
        return None


def read(path: Path) -> Iterator[Block]:
    pdfium, lost, start, count = require("pypdfium2", "documents"), [], 0, 1
    while start < count:
        with _PDFIUM:
            document = _open(pdfium, path)
            count = len(document)
        try:
            for index in range(start, min(start + _REOPEN, count)):
                with _PDFIUM:
                    text = _text(pdfium, document, index)
                if text is None:
                    lost.append(str(index + 1))
                elif text:
                    yield Block(text, f"page {index + 1}")
        finally:
            with _PDFIUM:
                document.close()
        start += _REOPEN
    if len(lost) == count:
        raise Unreadable("It is scanned, and has no text. Run OCR on it.")
    if lost:
        pages = ", ".join(lost[:5]) + (f" and {len(lost) - 5} more" if lost[5:] else "")
        raise Unreadable(f"No text on page {pages} (scanned or damaged). Run OCR on it.")
