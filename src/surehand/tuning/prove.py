"""Hold the tuned model against its base. Test rows replay their own results, so no tool of the user's runs."""

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..agent import Agent
from ..core.messages import Call, Message, current_turn, finished_calls
from ..core.model import Model
from ..core.tools import Tool
from ..core.values import as_text
from ..evals.cases import Case, Expected
from ..evals.report import write_report
from ..evals.results import Attempt, Result, Task, evaluate
from ..evals.suites import raise_outage
from ..evals.summary import compare
from ..evals.transcript import transcript
from ..support.errors import ToolError
from ..support.words import terms
from .cards import required_parameters
from .data import one_parameter_tool
from .progress import counter
from .rows import Row, to_dict
from .values import is_code, leaves, pattern
from .wording import GENERAL

GROUPS = {"unseen": "Unseen rows", "general": "General cases", "": "Your cases"}
_NOT_DONE = ("error", "missing")  # kinds of row whose request cannot be carried out


def _is_prose(value: Any) -> bool:
    if not isinstance(value, str) or is_code(value):
        return False
    return sum(term.isalpha() for term in terms(value)) > 2


def _expected(tool: Tool, call: Call) -> Expected:
    """A query or a message may be worded in many ways."""
    closed = {parameter.name for parameter in required_parameters(tool) if parameter.closed}
    exact = {name: value for name, value in call.arguments.items() if name in closed or not _is_prose(value)}
    return Expected(name=call.name, arguments=exact)


def case_of(row: Row, id: str) -> Case:
    """The last turn's calls, and the values of its results that the row's own answer gives."""
    turn, tools = current_turn(row.messages), {tool.name: tool for tool in row.tools}
    calls = [call for message in turn if message.role == "assistant" for call in message.calls]
    passed = [value for call in calls for value in call.arguments.values()]
    facts = [value for call in finished_calls(turn) for _, value in leaves(call.result) if value not in passed]
    said = turn[-1].text if turn[-1].role == "assistant" else ""
    patterns = [pattern(v) for v in facts if len(as_text(v)) <= 60 and re.search(pattern(v), said, re.IGNORECASE)]
    return Case(
        id=id,
        ask=[turn[0].text],
        calls=[_expected(tools[call.name], call) for call in calls],
        exactly=[tool.name for tool in row.tools if tool.effects != "read"],
        answer=patterns[:1],
    )


def _attempt(model: Model, row: Row, case: Case) -> Attempt:
    results = finished_calls(current_turn(row.messages))

    def replay(tool: Tool, /, **arguments: Any) -> Any:
        found = [done for done in results if _expected(tool, done).matches(Call(tool.name, arguments))]
        if len(found) > 1:
            results.remove(found[0])
        if not found or found[0].error:
            raise ToolError(found[0].error if found else "Not found.")
        return found[0].result

    tools = [
        Tool(t.name, t.description, t.parameters, functools.partial(replay, t), t.effects, approval=False)
        for t in row.tools
    ]
    earlier = row.messages[: -len(current_turn(row.messages))]
    instructions = "\n".join(message.text for message in earlier if message.role == "system")
    agent = Agent(model, tools=tools, instructions=instructions, max_tokens=400)
    run = agent.run(case.ask[0], after=[message for message in earlier if message.role != "system"])
    raise_outage(run)
    problems = case.problems(run.calls, run.answer)
    if run.status != "answered":
        problems.insert(0, f"{run.status}: {run.reason}")
    if row.kind in _NOT_DONE and run.outcome == "done":
        problems.append("the answer says that it is done")
    return Attempt(problems, list(transcript(run.events)), run.usage.generated)


def make_tasks(model: Model, rows: Sequence[Row], setup: str) -> list[Task]:
    """The unseen rows, then the general cases."""
    cases = [(row, case_of(row, f"unseen/{i}"), f"unseen: {row.kind}") for i, row in enumerate(rows, 1)]
    tools = {about["name"]: one_parameter_tool(about) for about in GENERAL["tools"]}
    for i, about in enumerate(GENERAL["rows"], 1):
        messages = [Message("user", about["ask"])]
        for name, value, result in about.get("calls", ()):
            call = Call(name, {tools[name].parameters["required"][0]: value})
            messages += [Message("assistant", "", (call,)), Message("tool", "", (replace(call, result=result),))]
        row = Row(tuple(messages), tuple(tools.values()))
        cases.append((row, case_of(row, f"general/{i}").model_copy(update={"answer": [about["answer"]]}), "general"))
    return [
        Task(
            case.id, kind, functools.partial(_attempt, model, row, case), json.dumps([setup, to_dict(row), repr(case)])
        )
        for row, case, kind in cases
    ]


def measure(tasks: Sequence[Task], folder: Path) -> list[Result]:
    results = []
    with counter(f"Testing {folder.name}", len(tasks), "case") as bar:
        for result in evaluate(tasks, folder):
            results.append(result)
            bar.update()
    return results


def _group(result: Result) -> str:
    return name if (name := result.id.partition("/")[0]) in GROUPS else ""


def verdict(before: Sequence[Result], after: Sequence[Result]) -> list[str]:
    """A line for each group of cases, and the conclusion."""
    lines, worse = [], []
    for name, title in GROUPS.items():
        if (old := [r for r in before if _group(r) == name]) and (new := [r for r in after if _group(r) == name]):
            solved = [sum(result.solved for result in results) for results in (old, new)]
            seconds = [sum(result.seconds for result in results) / len(results) for results in (old, new)]
            lines.append(
                f"{title}: {solved[0]} of {len(old)} solved before, {solved[1]} after; "
                f"{seconds[0]:.1f} s a case before, {seconds[1]:.1f} s after."
            )
            worse += [title.lower()] * (solved[1] < solved[0])
    change = compare(after, before)
    if len(change.won) < len(change.lost):
        return [*lines, "The tuned model is WORSE than its base. Keep using the base."]
    if len(change.won) == len(change.lost):
        conclusion = "The tuned model solves no more than its base"
    else:
        conclusion = "The tuned model is better" + ", though chance could explain the gain" * (change.p_value > 0.05)
    return [*lines, conclusion + (f". It is WORSE on {' and '.join(worse)}." if worse else ".")]


def report(folder: Path, before: Sequence[Result], after: Sequence[Result], losses: Sequence[float]) -> list[str]:
    lines = verdict(before, after)
    write_report(folder / "before", "Before tuning", before, None)
    write_report(folder / "after", "After tuning", after, compare(after, before), notes=lines, losses=losses)
    return lines
