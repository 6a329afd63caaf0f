"""Find the dates in a column of text."""

import re
from typing import Any

from ..schema import Column, literal, quoted
from .numbers import is_missing

_DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/]\d\d?[-/](\d\d){1,2}|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ](\d\d){1,2}|[A-Za-z]{3,9} \d\d?, \d{4})([ T]\d\d?:\d\d.*)?"
)
# A short year comes first, since %Y would read 24 as the year 24.
_CLEAR = ("%d.%m.%y", "%d.%m.%Y", "%Y.%m.%d", "%Y年%m月%d日", "%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y")
_NAMED_FIRST = ("%b %d, %Y", "%B %d, %Y")
_DAY_FIRST = ("%d/%m/%y", "%d/%m/%Y", "%d-%m-%y", "%d-%m-%Y")
_MONTH_FIRST = ("%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y")
_TIMES = (" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def are_dates(examples: list[str]) -> bool:
    cells = [cell for cell in examples if not is_missing(cell)]
    dates = sum(1 for cell in cells if _DATE.fullmatch(cell))
    return 2 * dates > len(cells)


def _reading(cell: str, order: tuple[str, ...], has_time: bool) -> str:
    times = ("", *_TIMES) if has_time else ("",)
    formats = ", ".join(literal(day + time) for day in (*order, *_CLEAR, *_NAMED_FIRST) for time in times)
    iso = f"TRY_CAST({cell} AS TIMESTAMP)"
    return f"CASE WHEN regexp_matches({cell}, '^[0-9]{{4}}[-/]') THEN {iso} ELSE try_strptime({cell}, [{formats}]) END"


def convert(database: Any, table: str, name: str, examples: list[str]) -> tuple[Column, str]:
    """The column, and the expression that gives its values."""
    cell = quoted(name)
    has_time = any(":" in example for example in examples)
    day_first, month_first = (_reading(cell, order, has_time) for order in (_DAY_FIRST, _MONTH_FIRST))
    missing = [example for example in examples if is_missing(example)]
    cells = f"SELECT DISTINCT {cell} FROM {table} WHERE NOT list_contains(?::TEXT[], {cell})"
    not_day_first, not_month_first, differs, times = database.execute(
        "SELECT min(c) FILTER (d IS NULL), min(c) FILTER (m IS NULL), min(c) FILTER (d != m),"
        " count(*) FILTER (coalesce(d, m)::TIME != '00:00')"
        f" FROM (SELECT {cell}, {day_first}, {month_first} FROM ({cells})) AS readings(c, d, m)",
        [missing],
    ).fetchall()[0]
    if not_day_first and not_month_first:
        odd = " and ".join(map(repr, dict.fromkeys([not_day_first[:30], not_month_first[:30]])))
        return Column(name, "TEXT", remark=f"dates as text, because no one format also fits {odd}"), cell
    if differs and not (not_day_first or not_month_first):
        remark = f"in {differs!r} the day or the month may come first. Ask the user to save its dates as YYYY-MM-DD"
        return Column(name, "TEXT", remark=remark, is_ambiguous=True), cell
    kind = "TIMESTAMP" if times else "DATE"
    return Column(name, kind), f"({month_first if not_day_first else day_first})::{kind}"
