"""Plain text and Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ....support.text import NotText, decode, unix_lines
from .blocks import Block, Unreadable, heading, in_sections, table

MAX_TEXT = 50  # megabytes


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_TEXT * 1e6:
        raise Unreadable(f"It is larger than {MAX_TEXT} MB. Split it.")


def read_text(path: Path) -> str:
    check_size(path)
    try:
        return unix_lines(decode(path.read_bytes()).text)
    except NotText:
        raise Unreadable("It is not text in a known encoding. Save it as UTF-8.") from None


def lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def read_plain(path: Path) -> Iterator[Block]:
    return (Block(line.strip(), "", "line", number) for number, line in enumerate(lines(read_text(path)), 1))


def _markdown(text: str) -> Iterator[Block]:
    fence, held = "", Block("")
    front_matter = re.match(r"---\n(?:.+\n){1,50}?---\n", text)
    body_line = front_matter[0].count("\n") + 1 if front_matter else 1
    for number, line in enumerate(map(str.rstrip, lines(text)), 1):
        block = Block(line, "", "line", number)
        if fence:
            fence = "" if line.lstrip().startswith(fence) else fence
        elif opening := re.match(r"\s*(`{3,}+(?!.*`)|~{3,})", line):
            fence = opening[1]
        elif re.match(r" {0,3}#{1,6}(\s|[\u3400-\u9fff])", line):  # Chinese writers often leave the space out
            block = heading(re.sub(r" #+$", "", line.lstrip("# \t")))
        elif number > body_line and held.text and not held.heading and re.fullmatch(r"={2,}|-{2,}", line):
            held, block = heading(held.text), Block("")
        elif line.lstrip().startswith("|"):
            block = block._replace(unit="row")
        yield held
        held = block
    yield held


def _with_tables(blocks: Iterator[Block]) -> Iterator[Block]:
    for is_table, group in groupby(blocks, lambda block: block.unit == "row"):
        if is_table:
            rows = [block for block in group if block.text.strip("|-: ")]
            cells = (re.split(r"(?<!\\)\|", row.text.strip()[1:]) for row in rows)
            yield from (Block(row.text, "", "line", rows[row.number - 1].number) for row in table(cells))
        else:
            yield from group


def read_markdown(path: Path) -> Iterator[Block]:
    return in_sections(_with_tables(_markdown(read_text(path))))
