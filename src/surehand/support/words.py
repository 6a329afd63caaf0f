"""Rough word and token counts that work for English and Chinese alike."""

import re

_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[\u3400-\u9fff]+|[^\W\d_a-zA-Z\u3400-\u9fff]+"  # slow to compile
_PIECE = re.compile(r" ?[A-Za-z]{1,6}|\d{1,2}|\s+|[!-/:-@\[-`{-~]{1,2}|.", re.DOTALL)
_ENDING = re.compile(r"(?<=[a-z]{3})(ing|ed|es|e|(?<!s)s)$")


def terms(text: str) -> set[str]:
    """Lower-case word stems, and pairs of Chinese characters."""
    found = set()
    for word in re.findall(_WORD, text):
        if "\u3400" <= word[0] <= "\u9fff":
            found |= {word[i : i + 2] for i in range(max(1, len(word) - 1))}
        else:
            found.add(_ENDING.sub("", word.lower()))
    return found


def is_chinese(text: str) -> bool:
    return bool(re.search("[\u4e00-\u9fff]", text))


def estimate_tokens(text: str) -> int:
    """Errs on the high side."""
    return len(_PIECE.findall(text))
