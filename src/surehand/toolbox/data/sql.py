"""The `sql` tool."""

import os
from contextlib import suppress

from ...core.context import Context
from ...core.messages import current_turn
from ...core.tools import Tool
from ...support.errors import ToolError, UsageError
from ..local.cells import unfence
from ..local.process import require_positive
from . import view
from .briefing import briefing
from .query import Query
from .rows import Rows
from .running import Runner
from .sources import Sources
from .survey import Survey

MAX_QUERY = 20_000  # characters
_LOADING = 120  # seconds that a call may take beyond its query


def _description(sources: Sources, write: bool) -> str:
    advice = "Let the query count and add up. Join tables to get names in place of ids."
    if not sources.is_named:
        return f"Run a SQL SELECT query on the attached CSV, Excel, Parquet or SQLite files. {advice}"
    lines = [f"Run a {sources.title} {'statement' if write else 'SELECT query'} on the database. {advice} Tables:"]
    with suppress(ToolError), sources.open(Context()) as [survey]:  # a call says why
        lines += view.overview(survey)
    return "\n".join(lines)


def _choose(surveys: list[Survey], query: str) -> Survey:
    """The database that has most of the query's tables."""
    usable = [survey for survey in surveys if survey.tables]
    if len(usable) > 1:
        return max(usable, key=lambda survey: len(Query(query, survey).tables))
    if usable:
        return usable[0]
    if problems := [problem for survey in surveys for problem in survey.database.problems]:
        raise ToolError(f"{' '.join(problems)} Tell the user.")
    if surveys:
        return surveys[0]
    raise ToolError("There is no database. Ask the user to attach a CSV, Excel, Parquet or SQLite file.")


def make_sql(
    database: str | os.PathLike[str] | None = None, write: bool = False, max_rows: int = 30, seconds: float = 10
) -> Tool:
    """It reads attached files, and `database` or else `SUREHAND_SQL`: a path or a Postgres address."""
    require_positive(max_rows=max_rows, seconds=seconds)
    sources = Sources(database or os.environ.get("SUREHAND_SQL"), write)
    description = _description(sources, write)

    def sql(query: str, context: Context) -> Rows:
        query = (unfence(query) if query.lstrip().startswith("```") else query).strip().rstrip("; \n")
        if len(query) > MAX_QUERY or "\0" in query:
            raise ToolError(f"A query is text of at most {MAX_QUERY:,} characters. Write a simpler one.")
        with sources.open(context) as surveys:
            survey = _choose(surveys, query)
            if not query:
                raise ToolError("\n".join(["Write a query. Tables:", *view.overview(survey)]))
            runner = Runner(survey, int(max_rows), seconds)
            may_write = write and survey is surveys[0]
            return runner.write(query) if may_write else runner.read(query)

    def brief(context: Context) -> str:
        question = current_turn(context.messages)[0].text
        seen = "\n".join([description, *(message.text for message in context.messages if message.role == "note")])
        try:
            with sources.open(context) as surveys:
                return "\n".join(line for survey in surveys for line in briefing(survey, question, seen))
        except (ToolError, UsageError, OSError):  # a call says why, and this question may need none
            return ""

    effects = "write" if write else "read"
    options = {"description": description, "effects": effects, "approval": write or None, "timeout": seconds + _LOADING}
    return Tool.from_function(sql, briefing=brief, **options)
