"""Every error that Surehand raises on purpose. Each message names the cause and the fix."""

import difflib
from collections.abc import Iterable


class SurehandError(Exception):
    """Base class."""


class UsageError(SurehandError, ValueError):
    """An argument, a tool definition or a file is wrong."""


class ModelError(SurehandError):
    """The model could not be fetched, loaded or reached."""


class ContextOverflow(ModelError):
    """The prompt does not fit the model's context."""


class StoreError(SurehandError):
    """The store cannot be opened or written, or another process has taken a run over."""


class StaleDecision(UsageError, StoreError):
    """A decision or a resumption comes too late: its call was decided or cancelled, or the run has gone on."""


class ToolError(SurehandError):
    """Raised by a tool or a check to tell the model what went wrong."""


def suggest(name: str, known: Iterable[str]) -> str:
    """One sentence that points from a mistyped name to the right one."""
    names = sorted(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return f"Did you mean {close[0]!r}?"
    if not names:
        return "There are none."
    return f"Choose from: {', '.join(names[:30])}."
