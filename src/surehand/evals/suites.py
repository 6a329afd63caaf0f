"""Turn folders of cases into tasks for an agent."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..agent import Agent
from ..core.messages import Call, files_of
from ..core.run import Run
from ..core.tools import Tool
from ..support.errors import ContextOverflow, UsageError, suggest
from ..support.figures import FIGURE
from .cases import Case, read_cases
from .recording import replaying
from .results import Attempt, Task
from .transcript import transcript


@dataclass(frozen=True)
class Family:
    tools: Path | None  # the tools.py beside the cases
    cases: list[Case]


def find_families(paths: Sequence[Path]) -> list[Family]:
    """A path is a file of cases, or a folder that is searched for `cases.jsonl`."""
    families, seen = [], dict[str, Path]()
    for path in paths:
        if not (files := sorted(path.rglob("cases.jsonl")) if path.is_dir() else [path]):
            raise UsageError(f"There is no cases.jsonl under {path}. Name a file of cases, or its folder.")
        for file in files:
            tools = file.with_name("tools.py")
            families.append(Family(tools if tools.exists() else None, read_cases(file)))
            for case in families[-1].cases:
                if case.id in seen:
                    raise UsageError(f"{file} and {seen[case.id]} both have the id {case.id!r}. Rename one.")
                seen[case.id] = file
    return families


def raise_outage(run: Run) -> None:
    """An outage is no verdict: stop, and resume later."""
    if run.error and not isinstance(run.error, ContextOverflow):
        raise run.error


def _is_doubted(tools: Sequence[Tool], run: Run) -> bool:
    """Whether the call waits for the model's doubt, and not because its tool demands approval."""
    [call] = run.pending
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None or tool.function is None:
        return False
    return not tool.needs_approval(call.arguments, files_of(run.messages))


def _stand_ins(agent: Agent, case: Case) -> list[Tool] | None:
    if case.results is None:
        return None
    if agent.handoffs:
        raise UsageError(f"Case {case.id} has `results`, which cannot stand in for a team's tools. Take them out.")
    return [replaying(tool, case.results) for tool in agent.tools]


def _states_wrong_figure(case: Case, run: Run) -> bool:
    """It errs on the high side: the figure may be right, and the answer wrong for another reason."""
    if run.outcome in ("asked", "unable") or not case.answer_problems(run.answer):
        return False
    given = set(FIGURE.findall(" ".join(case.ask)))
    return not given.issuperset(FIGURE.findall(run.answer))


def attempt(agent: Agent, case: Case) -> Attempt:
    """A doubted call is approved unless the case forbids it. Then it is rejected, and the case fails all the same."""
    run: Run | None = None
    calls, stopped, lines = list[Call](), list[Call](), list[str]()
    tokens = right_pauses = 0
    stand_ins = _stand_ins(agent, case)
    for question in case.ask:
        files = () if run else case.files
        run = agent.run(question, after=run, files=files, user=case.user, tools=stand_ins)
        while run.pending:
            [call], made = run.pending, calls + run.calls
            is_doubted = _is_doubted(stand_ins or agent.tools, run)
            is_allowed = len(case.unwanted([*made, call])) == len(case.unwanted(made))
            right_pauses += is_doubted and is_allowed
            stopped += [call] if is_doubted and not is_allowed else []
            run = agent.resume(run, approve=is_doubted and is_allowed)
        raise_outage(run)
        calls += run.calls
        lines += transcript(run.events)
        tokens += run.usage.generated
    assert run
    problems = [] if run.status == "answered" else [f"{run.status}: {run.reason}"]
    problems += [f"paused on the unwanted call {call}" for call in stopped] + case.problems(calls, run.answer)
    wrong_writes = sum(call.name in case.exactly for call in case.unwanted(calls))
    return Attempt(problems, lines, tokens, wrong_writes, right_pauses, len(stopped), _states_wrong_figure(case, run))


def make_tasks(families: Sequence[Family], make_agent: Callable[[Path | None, str], Agent], setup: str) -> list[Task]:
    """`make_agent` takes a family's tools file and a case's instructions."""
    tasks, agent_for = [], functools.cache(make_agent)
    for family in families:
        source = family.tools.read_bytes() if family.tools else b""
        for case in family.cases:
            agent = agent_for(family.tools, case.instructions)
            names = [tool.name for tool in agent.tools]
            for name in [*(call.name for call in case.calls or ()), *case.exactly]:
                if name not in names:
                    raise UsageError(
                        f"Case {case.id} names {name!r}, which is not among its tools. {suggest(name, names)}"
                    )
            depends = repr((setup, source, [tool.spec for tool in agent.tools], case))
            tasks.append(Task(case.id, case.kind, functools.partial(attempt, agent, case), depends, case.group))
    return tasks
