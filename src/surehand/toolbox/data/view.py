"""Tables in as few words as let a model write a query."""

import re
from collections.abc import Iterable

from .schema import Column, Table, literal, written, written_table
from .survey import MAX_VALUES, Survey

MAX_LENGTH = 3000  # characters
FEW = 12  # values
_LISTED = 200  # characters of one column's values


def listed(values: Iterable[str]) -> str:
    return "|".join(map(literal, values))


def _repeat(survey: Survey, table: Table, values: tuple[str, ...]) -> bool:
    """Values that belong to one row each may be addresses or passwords, and are not shown unasked."""
    return len(values) <= min(MAX_VALUES, survey.size(table) * 2 // 3)


def _contents(survey: Survey, table: Table, column: Column) -> str:
    """A model cannot guess how categories and dates are spelled."""
    profile = survey.profile(table, column)
    if profile.span:
        return " to ".join(map(literal, profile.span))
    values = profile.values
    if not values or not (column.is_enum or _repeat(survey, table, values)):
        return ""
    are_few = len(values) <= FEW and len(listed(values)) <= _LISTED
    if are_few and profile.is_complete:
        return listed(values)
    if are_few:
        return f"e.g. {listed(values)}"
    middle = values[len(values) // 2]
    return f"e.g. {literal(middle)}" if len(middle) <= 30 else ""


def _column(survey: Survey, table: Table, column: Column) -> str:
    parts = [written(column.name, survey.dialect), re.sub(r"\(.*", "", column.type).upper()]
    if column.target:
        parts += ["->", ".".join(written(part, survey.dialect) for part in column.target if part)]
    elif column.is_key:
        parts.append("PRIMARY KEY")
    if not column.target:
        parts.append(_contents(survey, table, column))
    if column.remark:
        parts.append(f"/* {column.remark} */")
    return " ".join(filter(None, parts))


def outline(survey: Survey, table: Table) -> str:
    """Only the names."""
    names = ", ".join(written(column.name, survey.dialect) for column in table.columns)
    return f"{written_table(table, survey.dialect)}({names})"[:MAX_LENGTH]


def line(survey: Survey, table: Table) -> str:
    columns = ", ".join(_column(survey, table, column) for column in table.columns)
    text = f"{written_table(table, survey.dialect)}({columns})"
    if len(text) > MAX_LENGTH:
        text = outline(survey, table)
    return f"{text} /* {table.remark} */" if table.remark else text


def lines(survey: Survey, tables: Iterable[Table]) -> list[str]:
    """Those of the first tables, as many as fit."""
    found: list[str] = []
    for table in tables:
        text = line(survey, table)
        if found and sum(map(len, found)) + len(text) > MAX_LENGTH:
            break
        found.append(text)
    return found


def names(survey: Survey, tables: Iterable[Table], length: int = MAX_LENGTH) -> str:
    every = [written_table(table, survey.dialect) for table in tables]
    text = ", ".join(every)
    if len(text) <= length:
        return text
    return f"{text[:length].rpartition(', ')[0]}, … ({len(every)} in all)"


def overview(survey: Survey) -> list[str]:
    """Every table, or only their names if they do not fit."""
    if not survey.tables:
        return []
    found = lines(survey, survey.tables)
    return found if len(found) == len(survey.tables) else [names(survey, survey.tables)]
