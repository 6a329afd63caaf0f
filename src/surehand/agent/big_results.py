"""A result that does not fit is shown in part, under what it comes to. The model can then work through all of it."""

import functools
from collections.abc import Sequence
from typing import Any

from ..core.context import Context
from ..core.messages import Call, Message
from ..core.tools import Tool
from ..core.values import as_text, jsonable
from ..support.errors import ToolError, suggest
from ..support.excerpt import TRUNCATED, excerpt
from ..support.records import Record, filtered, ordered, overview, records_of
from ..support.words import estimate_tokens

NAME = "read_result"
_HANDLE = f"{TRUNCATED}. For all of it, call {NAME}."
_MIN_BUDGET = 200  # tokens; below it, the heading would crowd out the result


def cut_down(call: Call, whole: str, budget: int, question: str) -> str:
    """`whole` itself if it fits."""
    text = excerpt(whole, budget, question)
    if text is whole or call.error is not None or call.name == NAME or budget < _MIN_BUDGET:
        return text
    has_own_view = hasattr(call.result, "for_model")  # which a stored result would have lost
    records = [] if has_own_view else records_of(jsonable(call.result))
    if len(records) < 2:
        return text
    heading = f"{_HANDLE} It has {len(records)} {_about(records, budget // 3)}]\n"
    _, _, excerpts = excerpt(whole, budget - estimate_tokens(heading), question).partition("\n")
    return heading + excerpts


def _about(records: Sequence[Record], budget: int) -> str:
    if records[0].keys() == {"line"}:
        return "lines."
    return f"records: {as_text(_overview(records, budget))}"


def _overview(records: Sequence[Record], budget: int) -> dict[str, Any]:
    fields = overview(records)
    while estimate_tokens(as_text(fields)) > budget:
        fields.popitem()
    return fields


def handles_in(messages: Sequence[Message]) -> dict[str, Call]:
    """Each tool's latest call whose result was cut. The latest of all comes first."""
    cut = (message for message in messages if message.role == "tool" and message.text.startswith(_HANDLE))
    latest: dict[str, Call] = {}
    for message in reversed(list(cut)):
        latest.setdefault(message.calls[0].name, message.calls[0])
    return latest


def _page(records: Sequence[Record], start: int, budget: int) -> list[Record]:
    page: list[Record] = []
    for record in records[start:]:
        budget -= estimate_tokens(as_text(record)) + 1
        if budget < 0 and page:
            break
        page.append(record)
    return page


@functools.cache
def reader(budget: int) -> Tool:
    """The tool that is offered once a result has been cut."""

    def read_result(
        context: Context,
        text: str = "",
        where: dict[str, str | float | bool] | None = None,
        sort_by: str = "",
        descending: bool = False,
        skip: int = 0,
        tool: str = "",
    ) -> dict[str, Any]:
        """Count, filter, sort or page through a result that was cut.

        Args:
            where: Fields and their values, as in {"state": "new", "size": ">10"}
            text: Words that a record must hold
            skip: Records to leave out, for the next page
            tool: Whose result, if not the latest
        """
        handles = handles_in(context.messages)
        tool = tool or next(iter(handles), "")
        if tool not in handles:
            raise ToolError(f"No result of {tool!r} was cut. {suggest(tool, handles)}")
        records = filtered(records_of(jsonable(handles[tool].result)), where or {}, text)
        if sort_by:
            records = ordered(records, sort_by, descending)
        start = max(skip, 0)
        page = _page(records, start, budget // 2)
        found = {"count": len(records), "of_all": _overview(records, budget // 4), "records": page}
        end = start + len(page)
        return found | ({"next_skip": end} if end < len(records) else {})

    return Tool.from_function(read_result, effects="read", is_late=True)
