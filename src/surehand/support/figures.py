"""The figures in a text."""

import re

FIGURE = re.compile(r"\d{1,3}(?:,\d{3}){1,9}(?!\d)(?:\.\d{1,30})?|\d{1,30}(?:\.\d{1,30})?")
_LIST_NUMBER = r"^\s*\d+[.)、](?!\d)(?=[ \t]*\S)"  # with nothing after it, it is an answer
NO_CLAIM = re.compile(rf"{_LIST_NUMBER}|```.*?(?:```|\Z)", re.MULTILINE | re.DOTALL)  # and code


def number(figure: str) -> float:
    return float(figure.replace(",", ""))
