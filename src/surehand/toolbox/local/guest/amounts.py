"""Numbers as spreadsheets show them: 1.234,50, 1,234.50, 1 234,50 €, (12.00)."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

MARKS = frozenset(".,")
BLANKS = ("", "-", "–", "—")  # accounting formats show a dash for nothing
_CURRENCY = re.compile(r"(?:US|R|A|C|HK|NT)?[$€£¥￥₹₽₩]|元|zł|Kč|kr\.?|\b(?:EUR|USD|GBP|CHF|CNY|RMB|JPY)\b")
_GAP = "[ '’]"
_SHAPES = {  # by the decimal mark; groups of two digits are Indian
    ".": re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:,\d\d\d?)*,\d{{3}}|(?:{_GAP}\d{{3}})+))(?:\.\d+)?(?:[eE][-+]?\d+)?"),
    ",": re.compile(rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:\.\d{{3}})+|(?:{_GAP}\d{{3}})+))(?:,\d+)?(?:[eE][-+]?\d+)?"),
}
_LONGEST = 60


class Amount(NamedTuple):
    digits: str
    is_negative: bool
    currency: str
    marks: frozenset[str]  # the decimal marks with which it is a number

    @property
    def is_ambiguous(self) -> bool:
        """Such as 1.234, which is a number with either mark, and not the same one."""
        return self.marks == MARKS and not MARKS.isdisjoint(self.digits)

    def value(self, mark: str) -> int | float:
        plain = re.sub(rf"[^\deE+\-{mark}]", "", self.digits).replace(mark, ".")
        number = int(plain) if plain.isdigit() else float(plain)
        return -number if self.is_negative else number


def _without_currency(cell: str) -> str:
    return _CURRENCY.sub("", cell, count=1).strip()


def is_blank(cell: str) -> bool:
    return len(cell) <= _LONGEST and _without_currency(cell) in BLANKS


def parse(cell: str) -> Amount | None:
    if len(cell) > _LONGEST:
        return None
    cell = unicodedata.normalize("NFKC", cell)  # full-width digits, and every kind of space
    currency = _CURRENCY.search(cell)
    text = _without_currency(cell).replace("−", "-")
    is_negative = True
    if text.startswith("(") and text.endswith(")"):
        digits = text[1:-1]
    elif text.startswith("-"):
        digits = text[1:]
    elif text.endswith(",-"):  # a whole price
        digits = text[:-1] + "0"
        is_negative = False
    elif text.endswith("-"):
        digits = text[:-1]
    else:
        digits = text.removeprefix("+")
        is_negative = False
    digits = digits.strip()
    marks = frozenset(mark for mark, shape in _SHAPES.items() if shape.fullmatch(digits))
    if not (marks and re.match(r"\.?\d", digits)):
        return None
    return Amount(digits, is_negative, currency[0] if currency else "", marks)


def is_amount(cell: str) -> bool:
    return parse(cell) is not None


def parse_column(cells: Iterable[str]) -> dict[str, Amount]:
    """Each cell's amount. Empty for a column of something else, or of several currencies. Words may stand between."""
    amounts: dict[str, Amount] = {}
    words = 0
    for cell in cells:
        if amount := parse(cell):
            amounts[cell] = amount
        elif re.search(r"\d", cell) and not cell.startswith("#"):  # such as #DIV/0!
            return {}
        elif not is_blank(cell):
            words += 1
    currencies = {amount.currency for amount in amounts.values()} - {""}
    is_codes = words and all(cell.strip().isdigit() for cell in amounts)
    if words > len(amounts) or is_codes or len(currencies) > 1:
        return {}
    return amounts
