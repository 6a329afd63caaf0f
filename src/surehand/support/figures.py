"""The figures in a text."""

import re

FIGURE = re.compile(r"\d{1,3}(?:,\d{3}){1,9}(?!\d)(?:\.\d{1,30})?|\d{1,30}(?:\.\d{1,30})?")
NO_CLAIM = re.compile(r"^\s*\d+[.)、](?!\d)|```.*?(?:```|\Z)", re.MULTILINE | re.DOTALL)  # list numbers, and code


def number(figure: str) -> float:
    return float(figure.replace(",", ""))
