"""What bears on one question: its tables, and the stored values that resemble its words."""

import functools
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...support.words import terms
from . import view
from .schema import Column, Table, literal, written, written_table
from .survey import Survey

MAX_TABLES = 5  # that the question's words choose
MAX_MATCHES = 6
_QUESTION = 1000  # characters that are looked at
_terms = functools.lru_cache(50_000)(terms)


class Match(NamedTuple):
    score: float
    table: Table
    column: Column
    value: str


def _score(value: str, question: str) -> float:
    """Above 0 if the question holds the value, or more than half of its words. A longer match counts for more."""
    words = _terms(value)
    shared = words & _terms(question)
    if 2 * len(shared) <= len(words) or len(value) < 2:
        return 0
    length = sum(map(len, shared))
    is_code = length < 3 and value.isascii()  # 'IN' and 'NO' are countries only in capitals
    if value.isdigit() or (is_code and not re.search(rf"(?<![A-Za-z]){re.escape(value)}(?![A-Za-z])", question)):
        return 0
    return length * len(shared) / len(words)


def _matches(survey: Survey, tables: list[Table], question: str) -> list[Match]:
    found = []
    for table in tables:
        for column in table.columns:
            profile = survey.profile(table, column)
            if column.target or not profile.values:
                continue
            values = set(profile.values)
            if not profile.is_complete:
                values.update(survey.within(table, column, question))
            scored = [
                Match(score, table, column, value) for value in sorted(values) if (score := _score(value, question))
            ]
            whole = [match for match in scored if _terms(match.value) <= _terms(question)]
            found += sorted(whole or scored, key=lambda match: -match.score)[:MAX_MATCHES]
    return sorted(found, key=lambda match: -match.score)


def _ranked(tables: list[Table], question: str, matches: list[Match]) -> list[Table]:
    """Those that share words with the question, best first. A rare word counts for more, and so does a table's name."""
    wanted = _terms(question)
    hits = {
        table: wanted & terms(" ".join([table.name, *(column.name for column in table.columns)])) for table in tables
    }
    for match in matches:
        hits[match.table] |= wanted & _terms(match.value)
    seen_in = Counter(word for words in hits.values() for word in words)

    def score(table: Table) -> float:
        name = _terms(table.name)
        weights = {word: math.log(1 + len(tables) / seen_in[word]) for word in hits[table]}
        return sum(weights.values()) + 3 * sum(weights[word] for word in name & wanted) / max(1, len(name))

    return sorted((table for table in tables if hits[table]), key=score, reverse=True)


def _with_neighbours(survey: Survey, chosen: list[Table]) -> list[Table]:
    """Then come the tables that join two of them, and those that they point to."""

    def targets(table: Table) -> list[Table]:
        found = (survey.table(column.target[0], table.schema) for column in table.columns if column.target)
        return [target for target in found if target]

    bridges = [table for table in survey.tables if len(set(targets(table)) & set(chosen)) > 1]
    pointed_to = [target for table in chosen for target in targets(table)]
    return list(dict.fromkeys([*chosen, *bridges[:MAX_TABLES], *pointed_to]))


def _table_lines(survey: Survey, question: str, matches: list[Match]) -> Iterator[str]:
    overview = view.overview(survey)
    yield from overview
    if len(overview) < len(survey.tables):
        chosen = _ranked(survey.tables, question, matches)[:MAX_TABLES]
        yield from view.lines(survey, _with_neighbours(survey, chosen))


def _filter(survey: Survey, match: Match) -> str:
    table = written_table(match.table, survey.dialect)
    return f"{table}.{written(match.column.name, survey.dialect)} = {literal(match.value)}"


def briefing(survey: Survey, question: str, seen: str) -> list[str]:
    """The lines about tables that are not in `seen`, which the model has read already."""
    question = question[:_QUESTION].replace("\0", "")
    likely_first = list(dict.fromkeys([*_ranked(survey.tables, question, []), *survey.tables]))
    matches = _matches(survey, likely_first, question)
    lines = [line for line in _table_lines(survey, question, matches) if line not in seen]
    if lines:
        lines.insert(0, f"Tables for a {survey.database.title} query:")
    if matches:
        lines.append(f"Stored values: {', '.join(_filter(survey, match) for match in matches[:MAX_MATCHES])}")
    return lines + [problem for problem in survey.database.problems if problem not in seen]
