"""An agent's configuration, and the ways to start its loop."""

import logging
import os
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Mapping
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ..core.errors import UsageError
from ..core.events import Event, Notice
from ..core.model import Model
from ..core.run import Run
from ..core.threads import iterate, wait
from ..core.tools import Tool
from ..models import resolve_model
from ..strategies import find_strategy
from .loop import Loop
from .toolset import Toolset

Filter = Callable[[str], str | None]
Callback = Callable[[Event], object]


def _listed(functions: Any) -> list[Any]:
    return [functions] if callable(functions) else list(functions)


class Agent:
    """A model, its tools and its limits. It keeps no conversation: pass a run as `after=` to go on."""

    def __init__(
        self,
        model: str | os.PathLike[str] | Model | None = None,
        *,
        tools: Iterable[Any] = (),
        instructions: str = "",
        strategy: str = "functions",
        output: Any = None,
        max_steps: int = 10,
        max_seconds: float | None = None,
        max_tokens: int | None = None,
        max_retries: int = 2,
        max_result_tokens: int | None = None,
        tool_timeout: float | None = 120,
        on_question: Filter | Iterable[Filter] = (),
        on_answer: Filter | Iterable[Filter] = (),
        on_event: Callback | Iterable[Callback] = (),
    ) -> None:
        self.max_steps, self.max_seconds, self.max_tokens = max_steps, max_seconds, max_tokens
        self.max_retries, self.max_result_tokens, self.tool_timeout = (
            max_retries,
            max_result_tokens,
            tool_timeout,
        )
        for name in ("max_steps", "max_seconds", "max_tokens", "max_result_tokens", "tool_timeout"):
            if (limit := getattr(self, name)) is not None and not (isinstance(limit, int | float) and limit > 0):
                raise UsageError(f"{name} must be a number above 0, not {limit!r}.")
        self.instructions, self.output = instructions, output
        self.on_question, self.on_answer, self.on_event = map(_listed, (on_question, on_answer, on_event))
        self._strategy = find_strategy(strategy)
        self._toolset = Toolset(tools)
        self.model = resolve_model(model)

    @property
    def tools(self) -> list[Tool]:
        return list(self._toolset.tools.values())

    def astream(
        self,
        question: str,
        *,
        after: Run | None = None,
        output: Any = None,
        user: Any = None,
        deps: Any = None,
    ) -> AsyncGenerator[Event, None]:
        """The run's events. The last is `Ended`, which holds the run. `user` and `deps` reach tools."""
        if not isinstance(question, str) or not question.strip():
            raise UsageError(f"The question must be some text, not {question!r}.")
        if after is not None and not isinstance(after, Run):
            raise UsageError("after= takes the Run that an earlier question returned.")
        run = Run(after)
        if (output := output or self.output) is not None:
            from .output import Output

            output = Output(output)
        inherited = after._options if after else {}
        given = {name: value for name, value in (("user", user), ("deps", deps)) if value is not None}
        run._options = {"user": None, "deps": None} | inherited | given | {"output": output}
        return Loop(self, run, {}).events(question)

    def stream(self, question: str, **options: Any) -> Generator[Event, None, None]:
        return iterate(self.astream(question, **options))

    async def arun(self, question: str, **options: Any) -> Run:
        return await _drain(self.astream(question, **options))

    def run(self, question: str, **options: Any) -> Run:
        """Answer a question. It takes the options of `astream`."""
        return wait(self.arun(question, **options))

    async def aresume(self, run: Run, *, approve: bool | None = None, results: Mapping[str, Any] | None = None) -> Run:
        """Carry on a paused run: approve or reject its pending call, or give that call's result by id."""
        if not run.pending:
            raise UsageError(f"This run is {run.status}, not paused. To ask more, use run(..., after=run).")
        [call] = run.pending
        if call.name not in self._toolset.tools:
            raise UsageError(f"This agent has no tool {call.name!r}. Resume the run on the agent that began it.")
        decisions: dict[str, Any] = {}
        if results and call.id in results:
            decisions[call.id] = replace(call, result=results[call.id])
        elif approve is False or (approve is True and self._toolset.tools[call.name].function):
            decisions[call.id] = approve
        else:
            raise UsageError(f"{run.reason} Pass approve=True or False, or results={{{call.id!r}: value}}.")
        loop = Loop(self, run, decisions)
        loop._log(Notice(f"{call.name} was {'rejected' if approve is False else 'resumed'}."))  # no second resume
        return await _drain(loop.events(None))

    def resume(self, run: Run, **decision: Any) -> Run:
        return wait(self.aresume(run, **decision))


async def _drain(events: AsyncGenerator[Any, None]) -> Run:
    async with aclosing(events):
        async for event in events:
            last = event
    if last.status in ("failed", "exhausted"):  # an empty answer must not pass unnoticed
        logging.getLogger("surehand.run").warning("%s", last.reason)
    return last.run
