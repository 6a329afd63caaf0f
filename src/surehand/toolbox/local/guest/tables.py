"""What a model should know about the pandas tables that it cannot see."""

import difflib
import itertools
import re
from collections.abc import Iterator
from typing import Any

from .amounts import is_amount

TOTAL = re.compile(r"(grand )?totals?|sum|合计|总计|合計|總計", re.IGNORECASE)
_AMOUNT = re.compile(r"[-+(]?[$€£¥￥]? ?(0|[1-9][\d, ]{0,14})([.,]\d+)? ?[%€元)]?")


def _tables(names: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in names.items() if type(value).__name__ == "DataFrame"]


def advice(error: BaseException, line: str, names: dict[str, Any]) -> str:
    tables = ([(name, table) for name, table in _tables(names) if name in line] or _tables(names))[-2:]
    lines = [_columns(name, table) for name, table in tables]
    if isinstance(error, KeyError) and error.args:
        wrong = str(error.args[0]).removeprefix("Column not found: ")
        real = {str(column).strip().casefold(): column for _, table in tables for column in table.columns[:1000]}
        if (near := difflib.get_close_matches(wrong.casefold(), real, 1, 0.7)) and real[near[0]] != wrong:
            lines.append(f"Run the code again with {real[near[0]]!r} in place of {wrong!r}.")
    return "\n".join(lines)


def doubts(code: str, names: dict[str, Any], read: list[Any]) -> Iterator[str]:
    """What makes the sums of a table that was just read wrong, without any error. One in `read` may have no name."""
    named = [pair for pair in _tables(names) if re.search(rf"\b{re.escape(pair[0])}\s*=\s*\w+\.read_", code)]
    for name, table in named or [("table", table) for table in read[-3:]]:
        if len(table) and _ends_in_total(table):
            yield f"Note: the last row of {name} is a total. Leave it out with {name}.iloc[:-1]."
        for column, cells in table.iloc[:50, :40].items():
            texts = [cell for cell in cells if isinstance(cell, str)]
            amounts = [text for text in texts if _AMOUNT.fullmatch(text.strip()) or is_amount(text)]
            if len(amounts) > 0.5 * len(texts):
                yield f"Note: {name}[{column!r}] is text, such as {texts[0][:30]!r}. Convert it before any sum."


def _ends_in_total(table: Any) -> bool:
    if any(isinstance(cell, str) and TOTAL.fullmatch(cell.strip(" :：")) for cell in table.iloc[-1, :2]):
        return True
    numbers = table.select_dtypes("number")
    if len(numbers) < 4 or numbers.empty:  # in fewer rows it happens by chance
        return False
    last = numbers.iloc[-1].dropna()
    above = numbers.iloc[:-1].sum()[last.index]
    return bool(last.any() and ((above - last).abs() <= 1e-9 * last.abs()).all())


def _columns(name: str, table: Any) -> str:
    columns = list(itertools.islice(table.columns, 40))
    first = table.iloc[0, :40].tolist() if len(table) else []
    examples = [repr(value[:30]) if isinstance(value, str) else str(value)[:30] for value in first]
    text = f"The columns of {name} are {columns}." + (f" Its first row is [{', '.join(examples)}]." if first else "")
    if separators := [mark for mark in ";\t|" if len(columns) == 1 and mark in str(columns[0])]:
        return f"{text} Read the file again with sep={separators[0]!r}."
    if len(columns) == 1 or all(str(column).startswith("Unnamed: ") for column in columns[1:]):
        return f"{text} If the file has a title above its header, read it with skiprows=."
    return text
