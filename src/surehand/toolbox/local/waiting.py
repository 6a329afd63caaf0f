"""Tools that wait: for a person, or for time to pass."""

import sys
from collections.abc import Callable
from dataclasses import replace

from ...core.context import Context
from ...core.tools import Tool, tool
from ...support.errors import ToolError, UsageError
from .process import require_positive


def _ask_in_terminal(question: str) -> str:
    shown = "".join(c for c in question if c.isprintable() or c == "\n")  # a model must not steer the terminal
    print(f"{shown}\n> ", end="", file=sys.stderr, flush=True)
    try:
        return input()
    except (EOFError, OSError, RuntimeError):
        raise ToolError("Nobody is at the terminal. Put the question in your answer instead.") from None


def make_human(ask: Callable[[str], str] | None = None, pause: bool = False) -> Tool:
    """It asks on the terminal, or calls `ask`. With `pause`, the run pauses until `resume` is given the reply."""
    if ask and pause:
        raise UsageError("With pause=True the reply comes through resume, and ask is never called. Give one of them.")

    def human(question: str) -> str:
        """Ask the user a question and wait for the reply."""
        return (ask or _ask_in_terminal)(question).strip() or "The user gave no reply."

    made = Tool.from_function(human, timeout=24 * 3600)
    return replace(made, function=None) if pause else made


def make_sleep(max_seconds: float = 300) -> Callable[..., str]:
    require_positive(max_seconds=max_seconds)

    @tool(effects="idempotent", timeout=max_seconds + 30)
    def sleep(seconds: float, context: Context) -> str:
        """Wait for some seconds."""
        if not 0 <= seconds <= max_seconds:
            raise ToolError(f"Wait between 0 and {max_seconds:g} seconds.")
        return "The wait was cancelled." if context.cancelled.wait(seconds) else f"Waited {seconds:g} seconds."

    return sleep
