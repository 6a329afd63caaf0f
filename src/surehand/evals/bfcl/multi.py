"""A multi-turn case: an agent works BFCL's simulated APIs, and BFCL's checker replays its calls."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ...agent import Agent
from ...core.messages import Call
from ...core.model import Model
from ...core.run import Run
from ...core.tools import Tool
from ..results import Attempt
from ..suites import raise_outage
from ..transcript import transcript
from .cases import Case, make_tools, read_lines, record
from .package import load

MAX_STEPS = 21  # BFCL allows 20 replies with calls in a turn, and then the answer
_BACKENDS = "constants.executable_backend_config"
_EXECUTOR = "eval_checker.multi_turn_eval.multi_turn_utils"


def require_apis(cases: Sequence[Case]) -> None:
    """Import the simulated APIs now, so that a missing package is reported before a model runs."""
    for name in {name for case in cases for name in case.entry["involved_classes"]}:
        load(load(_BACKENDS).CLASS_FILE_PATH_MAPPING[name].removeprefix("bfcl_eval."))


@contextmanager
def _world() -> Iterator[str]:
    """A fresh "model name". BFCL keeps the APIs' state for ever, in globals that start with it."""
    name, state = f"surehand{os.urandom(8).hex()}", vars(load(_EXECUTOR))
    try:
        yield name
    finally:
        for key in [key for key in state if key.startswith(name)]:
            del state[key]


def _source(call: Call) -> str:
    """BFCL evaluates this. The name is a tool's, and all that the model wrote stays inside a literal."""
    return f"{call.name}(**{call.arguments!r})"


def judge(case: Case, turns: Sequence[Sequence[Call]]) -> list[str]:
    """After each turn, the APIs' state must be the expected one, and the expected results must have come."""
    check = load("eval_checker.multi_turn_eval.multi_turn_checker").multi_turn_checker
    steps = [[[_source(call)] for call in calls] for calls in turns]
    with _world() as world:
        verdict = check(steps, case.truth, case.entry, case.set, world)
    return [] if verdict["valid"] else [verdict["error_message"]]


def _tools(case: Case, world: str, turns: list[list[Call]]) -> list[Tool]:
    """Tools that act on `world`, and add each call to the last of `turns`."""
    execute, files = (
        load(_EXECUTOR).execute_multi_turn_func_call,
        load(_BACKENDS).MULTI_TURN_FUNC_DOC_FILE_MAPPING,
    )
    classes = case.entry["involved_classes"]

    def connect(tool: Tool) -> Tool:
        def function(**arguments: Any) -> str:
            turns[-1].append(call := Call(tool.name, arguments))
            [result], _ = execute([_source(call)], case.entry["initial_config"], classes, world, case.id)
            return result

        return replace(tool, function=function, approval=False)  # BFCL has nobody to ask

    functions = [function for name in classes for function in read_lines(f"multi_turn_func_doc/{files[name]}")]
    return [connect(tool) for tool in make_tools(functions)]


def attempt(model: Model, case: Case) -> Attempt:
    """As in BFCL, running out of steps fails the case, while a turn without a usable answer does not."""
    run: Run | None = None
    turns, lines, tokens = list[list[Call]](), list[str](), 0
    with _world() as world:
        agent = Agent(model, tools=_tools(case, world, turns), max_steps=MAX_STEPS)
        for messages in case.entry["question"]:
            turns.append([])
            run = agent.run("\n\n".join(message["content"] for message in messages), after=run)
            raise_outage(run)
            lines, tokens = [*lines, *transcript(run.events)], tokens + run.usage.generated
            if run.error or run.status == "exhausted":
                return Attempt([f"{run.status}: {run.reason}"], [*lines, record(turns)], tokens)
    return Attempt(judge(case, turns), [*lines, record(turns)], tokens)
