"""Run a model's code in the Monty sandbox, giving it the results of the calls that it has already made.

The code has no clock, no files and a fixed seed. Running it again therefore reaches the same point, so a pause in the
middle of it needs no state beside the run's log.
"""

import functools
import os
from collections.abc import Sequence
from typing import Any

from ..core.messages import Call
from ..core.tools import Tool
from ..core.values import jsonable
from ..support.extras import require

LIMITS = {"max_feed_duration_secs": 5, "max_memory": 256_000_000}
MAX_OUTPUT = 100_000  # characters
_PURE = {"datetime": "call_host", "sleep": "zero", "random_start": {"seed": 0}}


@functools.cache
def _pool(process: int) -> Any:
    return require("pydantic_monty", "code").Monty(request_timeout=30).__enter__()


def python_name(tool: Tool) -> str:
    return "".join(c if c.isalnum() else "_" for c in tool.name)


def parameter_order(tool: Tool) -> list[str]:
    required = tool.parameters.get("required", ())
    return sorted(tool.parameters.get("properties", {}), key=lambda name: name not in required)


def replay(blocks: Sequence[tuple[str, Sequence[Call]]], tools: Sequence[Tool]) -> Call | str:
    """Each block comes with its finished calls. The last block's next call, or else its output."""
    monty, named = require("pydantic_monty", "code"), {python_name(tool): tool for tool in tools}
    outcome: Call | str = ""
    with _pool(os.getpid()).checkout(limits=LIMITS, os_policy=_PURE) as session:
        for source, calls in blocks:
            printed = monty.CollectString(max_bytes=MAX_OUTPUT)
            try:
                outcome = _block(monty, session.feed_start(source, print_callback=printed), list(calls), named)
            except monty.MontyError as error:
                outcome = f"Error: {error}"
            outcome = printed.output + outcome if isinstance(outcome, str) else outcome
    return outcome


def _block(monty: Any, state: Any, finished: list[Call], tools: dict[str, Tool]) -> Call | str:
    while not isinstance(state, monty.MontyComplete):
        if not isinstance(state, monty.FunctionSnapshot) or state.is_os_function:
            state = state.resume_auto()  # with nothing to resolve it from, the code gets an error
        elif not (tool := tools.get(state.function_name)):
            state = state.resume({"exception": NameError(f"name {state.function_name!r} is not defined")})
        elif len(state.args) > len(names := parameter_order(tool)):
            state = state.resume({"exception": TypeError(f"{state.function_name} takes: {', '.join(names)}")})
        elif not finished:
            return Call(tool.name, jsonable(dict(zip(names, state.args, strict=False)) | state.kwargs))
        elif (done := finished.pop(0)).error is not None:
            state = state.resume({"exception": RuntimeError(done.error)})
        else:
            state = state.resume({"return_value": jsonable(done.result)})
    return "" if state.output is None else str(state.output)
