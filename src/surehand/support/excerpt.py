"""Fit a bulky result to a budget, keeping the parts that bear on the request."""

import math
import re
from collections import Counter

from .words import estimate_tokens, terms

TRUNCATED = "[Result truncated"
_SEARCHED = 2_000_000  # characters; the rest of a larger result is not looked at
_PART = 400  # characters
_BOUNDARY = re.compile(r"(?<=\}, )(?=[{\"])|(?<=\n)|(?<=[.!?] )|(?<=[。！？])")


def _parts(text: str, size: int) -> list[str]:
    """Records, lines or sentences: short ones joined, long ones cut."""
    parts = [""]
    for unit in _BOUNDARY.split(text):
        for i in range(0, len(unit), size):
            if len(parts[-1]) > size // 8:
                parts.append("")
            parts[-1] += unit[i : i + size]
    return parts


def result_budget(context: int) -> int:
    return min(8192, context // 8)


def _fits(text: str, tokens: int) -> bool:
    if len(text) <= tokens:
        return True
    return len(text) < 8 * tokens and estimate_tokens(text) <= tokens


def _matches(parts: list[str], query: str) -> list[int]:
    """The indexes of the parts that bear on the query, best first. A rare term counts for more."""
    wanted = terms(query)
    hits = [terms(part) & wanted for part in parts]
    seen_in = Counter(term for hit in hits for term in hit)
    scores = [sum(math.log(len(parts) / seen_in[term]) for term in hit) for hit in hits]
    best = max(scores)
    good = [i for i, score in enumerate(scores) if score > best / 2]
    return sorted(good, key=lambda i: -scores[i])


def _by_priority(parts: list[str], query: str) -> list[int]:
    """The indexes of the parts worth keeping: the best match, both ends, the other matches, then some neighbours."""
    matches = _matches(parts, query)
    neighbours = [neighbour for i in matches[:3] for neighbour in (i - 1, i + 1)]
    # Reading is slow on a CPU: once a few parts match, the budget is not filled with the others.
    rest = neighbours or range(len(parts))
    order = dict.fromkeys([*matches[:1], 0, len(parts) - 1, *matches, *rest])
    return [i for i in order if 0 <= i < len(parts)]


def _choose(parts: list[str], tokens: int, query: str) -> set[int]:
    kept: set[int] = set()
    left = tokens - 30  # the heading takes the rest
    for i in _by_priority(parts, query):
        left -= estimate_tokens(parts[i]) + 2
        if left < 0 and kept:
            break
        kept.add(i)
    return kept


def excerpt(text: str, tokens: int, query: str) -> str:
    """`text` itself if it fits. Otherwise its best parts in their order, under a line that says so."""
    if _fits(text, tokens):
        return text
    heading, _, rest = text.partition("\n")
    was_cut_before = text.startswith(TRUNCATED) and _fits(heading, tokens * 2 // 3)
    if was_cut_before:  # its heading tells of the whole
        return f"{heading}\n{_best_parts(rest, tokens - estimate_tokens(heading), query)}"
    heading = f"{TRUNCATED}: it has {len(text):,} characters, and only excerpts follow.]"
    return f"{heading}\n{_best_parts(text, tokens, query)}"


def _best_parts(text: str, tokens: int, query: str) -> str:
    size = max(16, min(_PART, tokens // 2))
    parts = _parts(text[:_SEARCHED], size)
    kept = _choose(parts, tokens, query)
    body = ""
    for i in sorted(kept):
        if i > 0 and i - 1 not in kept:
            body += " … "
        body += parts[i]
    reaches_the_end = len(parts) - 1 in kept and len(text) <= _SEARCHED
    if not reaches_the_end:
        body += " …"
    return body
