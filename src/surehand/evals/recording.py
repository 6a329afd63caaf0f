"""Cases that are made from runs, and that answer calls from the recorded results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pydantic

from ..core.messages import Call, Message, files_of, finished_calls
from ..core.openai import ERROR, new_call_id
from ..core.run_state import RunState
from ..core.signature import explain
from ..core.tools import Tool
from ..core.values import jsonable, result_text
from ..support.errors import ToolError
from .cases import Case, Recorded, dated

UNRECORDED = "This call has no recorded result."


def case_of(run: RunState) -> dict[str, Any]:
    """The conversation up to this run. It expects the calls that were made, for the user to correct."""
    questions = [message for message in run.messages if message.role == "user"]
    earlier = finished_calls(run.beginning().messages)
    calls = [*(call for call in earlier if call.error is None), *run.calls]
    settings = run.setup.get("choice") or run.setup.get("flags") or {}
    case = {
        "id": run.id,
        "ask": list(map(_as_typed, questions)),
        "instructions": settings.get("instructions"),
        "user": run.owner,
        "files": [str(file.path) for file in files_of(questions)],
    }
    given = {name: value for name, value in case.items() if value}
    expected = [{"name": call.name, "arguments": call.arguments} for call in calls]
    return jsonable(given | {"calls": expected, "answer": [], "results": list(map(_recorded, calls))})


def _as_typed(question: Message) -> str:
    """Without the lines that name its files, which attaching them adds again."""
    starts = [question.text.rfind(f"\n[{file.kind}: {file.handle}") for file in question.files]
    return question.text[: min((start for start in starts if start > 0), default=None)]


def _recorded(call: Call) -> dict[str, Any]:
    outcome = {"result": call.result} if call.error is None else {"error": call.error}
    return {"name": call.name, "arguments": call.arguments} | outcome


def conversation_of(data: Any) -> Iterator[Message]:
    """How a case should have gone, as far as its results reach. A `ValueError` says why it cannot tell."""
    try:
        case = Case.model_validate(data)
    except pydantic.ValidationError as error:
        raise ValueError(explain(error)) from error
    if len(case.ask) > 1:
        raise ValueError("a case teaches only if it has one question, since it does not say which call is for which")
    if case.instructions:
        yield Message("system", case.instructions)
    yield Message("user", case.ask[0])
    for expected in case.calls or ():
        call = Call(expected.name, {name: dated(value) for name, value in expected.arguments.items()}, new_call_id())
        yield Message("assistant", "", (call,))
        recorded = next((result for result in case.results or () if result.matches(call)), None)
        if recorded is None:
            return
        text = result_text(recorded.result) if recorded.error is None else ERROR + recorded.error
        yield Message("tool", text, (replace(call, result=recorded.result, error=recorded.error),))
    if case.reply:
        yield Message("assistant", case.reply)


def replaying(tool: Tool, results: Sequence[Recorded]) -> Tool:
    """The tool as the model sees it, with nothing behind it. Since nothing runs, only a doubt still pauses it."""
    unused = list(results)

    def answer(**arguments: Any) -> Any:
        call = Call(tool.name, jsonable(arguments))
        fitting = [result for result in unused if result.matches(call)]
        if not fitting:
            raise ToolError(UNRECORDED)
        first, *later = fitting
        if later:  # the same call may have had another result the next time
            unused.remove(first)
        if first.error is not None:
            raise ToolError(first.error)
        return first.result

    approval = None if tool.pauses_on_doubt else False
    return Tool(tool.name, tool.description, tool.parameters, answer, tool.effects, approval)
