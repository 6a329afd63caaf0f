"""Tell a model what is nearest to the name or the value that it got wrong."""

import difflib
from collections.abc import Iterable

from ...support.words import terms
from . import view
from .query import Filter, Query
from .schema import folded, literal, written, written_table
from .survey import Survey

_ALL_VALUES = 30  # of a column with no more, a hint lists every one


def _nearest(wrong: str, known: Iterable[str], count: int, cutoff: float = 0.6) -> list[str]:
    """By spelling. One that holds the other, or shares a word with it, gets a lead."""
    target = folded(wrong)
    words = terms(wrong)

    def likeness(name: str) -> float:
        own = folded(name)
        is_part = min(len(own), len(target)) > 1 and (own in target or target in own)
        lead = 0.4 if is_part or words & terms(name) else 0
        return difflib.SequenceMatcher(None, target, own).ratio() + lead

    scores = {name: likeness(name) for name in known}
    return sorted((name for name in scores if scores[name] >= cutoff), key=lambda name: -scores[name])[:count]


def _about_table(survey: Survey, wrong: str) -> Iterable[str]:
    tables = {table.name: table for table in survey.tables}
    near = [tables[name] for name in _nearest(wrong, tables, 2)]
    if near:
        yield f"Use {written_table(near[0], survey.dialect)} in place of {wrong}."
    yield from view.lines(survey, near) or view.overview(survey)


def _about_column(survey: Survey, query: Query, wrong: str) -> str:
    own = {column.name: table for table in query.tables for column in table.columns}
    near = _nearest(wrong, own, 1)
    is_misplaced = bool(near) and folded(near[0]) == folded(wrong)
    owners = [table for table in survey.tables if table.column(wrong)]
    if is_misplaced:
        return f"{wrong} is a column of {written_table(own[near[0]], survey.dialect)}."
    advice = [f"The nearest column to {wrong} is {written(name, survey.dialect)}." for name in near]
    if owners:
        advice.append(f"For {wrong} itself, join {view.line(survey, owners[0])}.")
    return " ".join(advice)


def explain(error: str, query: Query, survey: Survey) -> str:
    lines = [f"{error.rstrip('.')[:300]}."]
    if query.unknown_tables:
        lines += _about_table(survey, query.unknown_tables[0])
    elif query.tables:
        lines += [_about_column(survey, query, wrong) for wrong in query.unknown_columns[:2]]
        lines += view.lines(survey, query.tables)
    elif not query.is_select:
        named = [table for table in survey.tables if table.name.casefold() in query.text.casefold()]
        lines += view.lines(survey, named) or view.overview(survey)
    else:
        lines += view.overview(survey)
    lines += survey.database.problems
    return "\n".join([*filter(None, lines), "Correct the query, and run it again as one SELECT."])


def unmatched(survey: Survey, missed: Filter) -> str:
    """For a filter that no stored value matches."""
    table, column = missed.table, missed.column
    text = f"No row has {written(column.name, survey.dialect)} {missed.operator} {literal(missed.value)}."
    profile = survey.profile(table, column)
    if profile.span:
        return f"{text} Its values run from {literal(profile.span[0])} to {literal(profile.span[1])}."
    if profile.is_complete and len(profile.values) <= _ALL_VALUES:
        text += f" Its values are {view.listed(profile.values)}."
    else:
        wanted = missed.value.strip("%")
        values = [*profile.values, *survey.spellings(table, column, "LIKE", f"%{wanted}%")]
        if near := _nearest(wanted, values, 5):
            text += f" The nearest values are {view.listed(near)}."
        elif values:
            text += f" Its values look like {view.listed(_nearest(wanted, values, 5, cutoff=0))}."
    for other in table.columns:
        if other is not column and missed.value.casefold() in map(str.casefold, survey.profile(table, other).values):
            return f"{text} The column {written(other.name, survey.dialect)} has that value."
    return text


def spans(survey: Survey, query: Query) -> list[str]:
    """For an empty result, since the model may have asked for a time that the data does not cover."""
    used = query.columns
    found = []
    for table in query.tables:
        for column in table.columns:
            if column in used and (span := survey.profile(table, column).span):
                found.append(
                    f"{written(column.name, survey.dialect)} runs from {literal(span[0])} to {literal(span[1])}."
                )
    return found
