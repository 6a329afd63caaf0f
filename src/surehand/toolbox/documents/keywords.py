"""The terms that a text is found by: word stems and, where words have no spaces, characters and their pairs."""

import functools
import re
import unicodedata

from ...support.extras import require

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
_WORD = re.compile(rf"[{_UNSPACED}]+(?:\n[{_UNSPACED}]+)*|\d+(?:,\d\d\d)+(?!\d)|\d+|[^\W\d_{_UNSPACED}]+")
_FILLER = re.compile(
    "an?|and|are|as|at|be|by|did|do|does|for|from|how|in|is|of|on|or|s|that|the|this|to|was|were|what|when|where|which"
    "|who|why|with|[的了是吗呢]|什么|多少|怎么|请问"
)


@functools.lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if _FILLER.fullmatch(word):
        return ""
    plain = re.sub("[\u0300-\u036f,]", "", unicodedata.normalize("NFD", word))
    return require("snowballstemmer", "documents").stemmer("english").stemWord(plain)  # a stemmer is not thread-safe


def terms(text: str) -> list[str]:
    found: list[str] = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word[0] >= "\u3040":
            run = word.replace("\n", "")  # a line may end inside a word
            found += [term for term in (*run, *map(str.__add__, run, run[1:])) if not _FILLER.fullmatch(term)]
        elif stem := _stem(word[:40]):
            found.append(stem)
    return found
