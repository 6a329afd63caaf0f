"""How each family marks what it thinks before it replies."""

from typing import NamedTuple


class Marks(NamedTuple):
    opening: str
    closing: str
    after: str = ""  # stands between the closing and the reply


_MARKS = (
    Marks("<think>", "</think>", "\n\n"),
    Marks("<|channel>thought", "<channel|>"),
    Marks("[THINK]", "[/THINK]"),
    Marks("<|channel|>analysis<|message|>", "<|end|>", "<|start|>assistant"),
)


def find_marks(template: str) -> Marks | None:
    return next((marks for marks in _MARKS if marks.opening in template), None)
