"""The `python` tool."""

import threading
from collections.abc import Callable
from itertools import takewhile
from typing import Annotated

from ...core.context import Context
from ...core.messages import open_calls
from ...core.tools import tool
from .interpreter import Interpreter, Output
from .isolation import UNISOLATED, Isolation, choose
from .process import Limits

KINDS = ("bubblewrap", "monty")
_FULL = "Run Python code to calculate, to analyse attached files with pandas, or to plot with matplotlib."
_DESCRIPTIONS = {
    "bubblewrap": _FULL,
    "monty": "Run plain Python code, with no packages or plots, to calculate or to read attached files.",
    "none": _FULL + UNISOLATED,
}


class _Conversation:
    """Reads of one step start together, but cells build on each other: this puts them back in order."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._turn = interpreter, threading.Condition()
        self._come: set[str] = set()
        self._done: set[str] = set()

    def run(self, code: str, context: Context) -> Output:
        calls = open_calls(context.messages)
        name = next((call.name for call in calls if call.id == context.call_id), None)
        earlier = {call.id for call in takewhile(lambda call: call.id != context.call_id, calls) if call.name == name}
        self._come.add(context.call_id)
        with self._turn:
            self._turn.wait_for(lambda: earlier <= self._done, 1)  # one with bad arguments never comes
            self._turn.wait_for(lambda: earlier & self._come <= self._done)
            try:
                return self._interpreter.run(code, context.files, context.cancelled)
            finally:
                self._done.add(context.call_id)
                self._turn.notify_all()


def make_python(
    isolation: Isolation = "auto",
    seconds: float = 30,
    memory_mb: int = 2048,
    disk_mb: int = 512,
    max_output: int = 3000,
) -> Callable[..., Output]:
    """One interpreter for each conversation, in a [sandbox](sandbox.md). Where there is none, it needs approval."""
    kind, limits, key = choose(isolation, KINDS), Limits(seconds, memory_mb, disk_mb, max_output), object()

    @tool(
        description=_DESCRIPTIONS[kind],
        effects="write" if kind == "none" else "read",
        approval=kind == "none",
        timeout=seconds + 120,
    )
    def python(code: Annotated[str, "Opens files by name and prints the result."], context: Context) -> Output:
        return context.state.setdefault(key, _Conversation(Interpreter(kind, limits))).run(code, context)

    return python
