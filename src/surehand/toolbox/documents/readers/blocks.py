"""What every reader yields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple


class Unreadable(Exception):
    """Why a file, or the rest of it, is left out, and what to do about it."""


class Block(NamedTuple):
    """A page, a paragraph or a row."""

    text: str
    place: str = ""  # "page 3", "sheet Sales"
    unit: str = ""  # "row" or "line", where these are numbered
    number: int = 0
    heading: bool = False


def squeeze(text: str) -> str:
    return " ".join(text.split())


def heading(text: str) -> Block:
    return Block(text, f'section "{squeeze(text)[:80]}"', heading=True)


def in_sections(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each block takes the place of the heading above it."""
    place = ""
    for block in blocks:
        if block.text.strip():
            place = block.place if block.heading else place
            yield block._replace(place=place, unit="") if place else block


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _is_header(cells: Sequence[str]) -> bool:
    """Two columns are as often names and values, so they have none."""
    names = [cell for cell in cells if cell]
    worded = all(len(name) <= 80 and re.search(r"[^\W\d]|^(19|20)\d\d\b", name) for name in names)
    return worded and len(set(names)) == len(names) > 2


def table(rows: Iterable[Iterable[str]], place: str = "", unit: str = "") -> Iterator[Block]:
    """A block for each row. Below a header, each value carries its column's name, so that a row reads alone."""
    cleaned = ([squeeze(cell) for cell in row] for row in rows)
    numbered = ((number, cells) for number, cells in enumerate(cleaned, 1) if any(cells))
    top = list(islice(numbered, 20))
    widest = max((_filled(cells) for _, cells in top), default=0)
    first_wide = next((n for n, cells in top if _filled(cells) >= max(0.7 * widest, 3)), 0)  # titles are narrower
    names: dict[int, str] = {}
    for number, cells in chain(top, numbered):
        if names and _filled(cells) > 1:
            text = "; ".join(f"{names[i]}: {cell}" if names.get(i) else cell for i, cell in enumerate(cells) if cell)
        else:
            text = " | ".join(cells).strip(" |")
        if number == first_wide and _is_header(cells):
            names = dict(enumerate(cells))
        yield Block(text, place, unit, number)
