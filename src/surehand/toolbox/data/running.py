"""Run a model's query: mend its slips, and check its filters against the stored values."""

from contextlib import suppress
from dataclasses import replace

from ...support.errors import ToolError
from . import hints
from .engines.base import BadQuery
from .query import Filter, Query
from .rows import Rows, cell, is_empty
from .schema import literal
from .survey import SECONDS, Survey

_CHECKED = 10  # filters of one query


class Runner:
    def __init__(self, survey: Survey, max_rows: int, seconds: float) -> None:
        self._survey = survey
        self._max_rows = max_rows
        self._seconds = seconds

    def write(self, text: str) -> Rows:
        """Exactly as the user approved it."""
        try:
            return self._fetch(text)
        except BadQuery as error:
            raise self._explained(error, text) from None

    def read(self, text: str) -> Rows:
        result = self._with_lenient_patterns(self._fetch_or_mend(text))
        query = Query(result.query, self._survey)
        for column in query.columns:
            if column.is_ambiguous:
                raise ToolError(f"The column {column.name} cannot be used: {column.remark}.")
        respelled, missed = self._check_filters(query)
        notes = [f"{literal(each.value)} was read as {literal(value)}." for each, value in respelled]
        if respelled:
            result = self._fetch_or_mend(query.respelled(respelled))
        notes += [f"{column.name}: {column.remark}." for column in query.remarked_columns]
        notes += [hints.unmatched(self._survey, each) for each in missed[:3]]
        found_nothing = is_empty(result.rows)
        if missed:
            notes.append("If a stored value means the same, run the query again with it. Otherwise there is none.")
        elif found_nothing:
            notes += hints.spans(self._survey, query)
        total = self._count(result.query) if result.more else len(result.rows)
        return replace(result, total=total, note=" ".join(notes), doubtful=found_nothing and bool(missed))

    def _fetch(self, text: str) -> Rows:
        connection = self._survey.connection
        connection.check(text)
        columns, rows = connection.fetch(text, self._max_rows + 1, self._seconds)
        kept = [list(map(cell, row)) for row in rows[: self._max_rows]]
        return Rows(columns, kept, len(rows) > self._max_rows, text)

    def _fetch_or_mend(self, text: str) -> Rows:
        try:
            return self._fetch(text)
        except BadQuery as error:
            mended = Query(text, self._survey).mend()
            if mended == text:
                raise self._explained(error, text) from None
        try:
            return self._fetch(mended)
        except BadQuery as error:
            raise self._explained(error, mended) from None

    def _with_lenient_patterns(self, result: Rows) -> Rows:
        """Models expect LIKE to ignore case, as it does only in SQLite."""
        if self._survey.dialect == "sqlite":
            return result
        query = Query(result.query, self._survey)
        patterns = [each for each in query.filters() if each.operator == "LIKE"][:_CHECKED]
        too_strict = [each for each in patterns if self._fails_by_case(each)]
        return self._fetch_or_mend(query.ignoring_case(too_strict)) if too_strict else result

    def _fails_by_case(self, pattern: Filter) -> bool:
        condition = (pattern.table, pattern.column, pattern.operator, pattern.value)
        return self._survey.lacks(*condition) and not self._survey.lacks(*condition[:2], "ILIKE", pattern.value)

    def _explained(self, error: BadQuery, text: str) -> ToolError:
        return ToolError(hints.explain(str(error), Query(text, self._survey), self._survey))

    def _check_filters(self, query: Query) -> tuple[list[tuple[Filter, str]], list[Filter]]:
        """Of those that match nothing: the ones whose value is stored in one other spelling, and the rest."""
        respelled = []
        missed = []
        for each in list(query.filters())[:_CHECKED]:
            condition = (each.table, each.column, each.operator, each.value)
            if not self._survey.lacks(*condition):
                continue
            spellings = self._survey.spellings(*condition) if each.operator == "=" else []
            if len(spellings) == 1 and "start" in each.node.meta:
                respelled.append((each, spellings[0]))
            else:
                missed.append(each)
        return respelled, missed

    def _count(self, text: str) -> int | None:
        counting = f"SELECT count(*) FROM ({text}\n) AS counted"
        with suppress(ToolError):
            self._survey.connection.check(counting)
            return self._survey.connection.fetch(counting, 1, min(self._seconds, SECONDS / 2)).rows[0][0]
        return None
