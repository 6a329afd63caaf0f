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


def excerpt(text: str, tokens: int, query: str) -> str:
    """`text` itself if it fits. Otherwise its best parts in their order, under a line that says so."""
    if len(text) <= tokens or (len(text) < 8 * tokens and estimate_tokens(text) <= tokens):
        return text
    parts = _parts(text[:_SEARCHED], max(16, min(_PART, tokens // 2)))
    wanted = terms(query)
    hits = [terms(part) & wanted for part in parts]
    seen_in = Counter(term for hit in hits for term in hit)
    scores = [sum(math.log(len(parts) / seen_in[term]) for term in hit) for hit in hits]
    best = max(scores)
    ranked = sorted((i for i, score in enumerate(scores) if score > best / 2), key=lambda i: -scores[i])
    # Reading is slow on a CPU: once a few parts match, the budget is not filled with the others.
    rest = range(len(parts)) if not ranked else [j for i in ranked[:3] for j in (i - 1, i + 1)]
    kept: set[int] = set()
    left = tokens - 30
    for i in dict.fromkeys([*ranked[:1], 0, len(parts) - 1, *ranked, *rest]):
        if 0 <= i < len(parts):
            left -= estimate_tokens(parts[i]) + 2
            if left < 0 and kept:
                break
            kept.add(i)
    body = "".join(("" if i == 0 or i - 1 in kept else " … ") + parts[i] for i in sorted(kept))
    tail = "" if len(parts) - 1 in kept and len(text) <= _SEARCHED else " …"
    return f"{TRUNCATED}: it has {len(text):,} characters, and only excerpts follow.]\n{body}{tail}"
