"""Cut a document into passages, none of which crosses a page, slide, sheet or section."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ...core.citations import Passage
from ...core.values import clean
from .readers.blocks import Block

SIZE = 900  # bytes of UTF-8, which are about 200 tokens of English or of Chinese
_BREAKS = [re.compile(pattern) for pattern in (r"(?s).*([.!?]\s|[。！？])", r"(?s).*\n", r"(?s).*[\s，；、]")]


def _cut(text: str) -> Iterator[str]:
    """Pieces of like size, which end with a sentence where they can."""
    start, left = 0, len(text.encode())
    while left > SIZE * 1.2:
        share = min(int(left / -(-left // SIZE) * 1.15), SIZE)
        piece = text[start : start + share].encode()[:share].decode(errors="ignore")
        ends = (match.end() for pattern in _BREAKS if (match := pattern.match(piece, len(piece) // 2)))
        piece = piece[: next(ends, None)]
        yield piece.rstrip()
        start, left = start + len(piece), left - len(piece.encode())
    yield text[start:].rstrip()


def _joined(file: str, blocks: list[Block]) -> Passage:
    first, last = blocks[0], blocks[-1]
    span = f" {first.number}" if first.number == last.number else f"s {first.number}-{last.number}"
    place = ", ".join(filter(None, [first.place, first.unit and first.unit + span]))
    return Passage(file, place, "\n".join(block.text for block in blocks))


def passages(file: str, blocks: Iterable[Block]) -> Iterator[Passage]:
    held: list[Block] = []
    try:
        for _, group in groupby(blocks, lambda block: block.place):
            size = SIZE + 1
            for block in group:
                for piece in filter(None, _cut(clean(block.text).replace("\0", ""))):
                    length = len(piece.encode()) + 1
                    if size > SIZE or (size + length > SIZE and size > SIZE // 5):  # a heading stays with its text
                        yield from [_joined(file, held)] if held else []
                        held, size = [], 0
                    held.append(block._replace(text=piece))
                    size += length
    except Exception:  # what was read before a fault is still good
        yield from [_joined(file, held)] if held else []
        raise
    yield from [_joined(file, held)] if held else []
