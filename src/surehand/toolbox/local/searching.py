"""Find files by their name, and lines by their text."""

import fnmatch
import heapq
import time
from collections.abc import Iterable, Iterator

from ...support.words import terms

MAX_HITS = 20
MAX_NEAR = 5  # lines that are shown when none has the whole text
SECONDS = 10
_STOPPED = "[The search stopped early, and there may be more.]"


def _hit(name: str, number: int, line: str, found: str) -> str:
    at = line.casefold().find(found)
    return f"{name}:{number}: {line[max(0, at - 60) : at + 120].strip()}"


def _exact(name: str, content: str, wanted: str) -> Iterator[str]:
    folded = name.casefold()
    if wanted in folded or any(fnmatch.fnmatch(each, wanted) for each in (folded, folded.rpartition("/")[2])):
        yield name
    for number, line in enumerate(content.split("\n"), 1):
        if wanted in line.casefold():
            yield _hit(name, number, line, wanted)


def _near(name: str, content: str, words: list[str]) -> Iterator[tuple[int, str]]:
    """The name and the lines that have at least half of the words, each with the length of those that it has."""
    for number, line in enumerate([name, *content.split("\n")]):
        held = list(filter(line.casefold().__contains__, words))
        if held and 2 * len(held) >= len(words):
            yield sum(map(len, held)), _hit(name, number, line, held[0]) if number else name


def _keywords(wanted: str) -> list[str]:
    """The longest first. A pattern has none, and a lone letter, as in `B999`, is in nearly every line."""
    if "*" in wanted:
        return []
    words = sorted(word for word in terms(wanted) if len(word) > 1 or not word.isascii())
    return sorted(words, key=len, reverse=True)[:20]


def search(files: Iterable[tuple[str, str]], text: str) -> str:
    """`files` are names with their content. A model often writes keywords, where no line has them as a phrase."""
    wanted = text.strip().casefold()
    words = _keywords(wanted)
    hits: list[str] = []
    near: list[tuple[int, str]] = []
    ending = []
    deadline = time.monotonic() + SECONDS
    for name, content in files:
        hits += _exact(name, content, wanted)
        if not hits:
            near = heapq.nlargest(MAX_NEAR, [*near, *_near(name, content, words)], key=lambda each: each[0])
        if len(hits) > MAX_HITS or time.monotonic() > deadline:
            ending = [_STOPPED]
            break
    if hits:
        return "\n".join([*hits[:MAX_HITS], *ending])
    if near:
        heading = f"No file matches {text!r} exactly. These have some of its words:"
        return "\n".join([heading, *(line for _, line in near), *ending])
    hint = " Try a single word." if len(words) > 2 else ""  # one of two would have been a near match
    return "\n".join([f"No file matches {text!r}.{hint}", *ending])
