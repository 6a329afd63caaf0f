"""The `terminal` tool."""

import functools
from collections.abc import Callable
from contextlib import closing
from typing import Literal

from ...core.context import Context
from ...core.tools import tool
from ...support.errors import ToolError, UsageError
from . import isolation as sandbox
from .cells import unfence
from .folder import Folder, Where
from .process import MAX_PRINTED, MAX_TASKS, Halt, Limits, Process, decode, shorten

KINDS = ("bubblewrap",)
MAX_LENGTH = 8000


def make_terminal(
    folder: Where = None,
    network: bool = False,
    isolation: Literal["auto", "bubblewrap", "none"] = "auto",
    seconds: float = 60,
    memory_mb: int = 2048,
    disk_mb: int = 512,
    max_output: int = 3000,
) -> Callable[..., str]:
    """[Confined](sandbox.md#terminal) to `folder` by bubblewrap. Without bubblewrap it only starts there."""
    place, limits = Folder(folder), Limits(seconds, memory_mb, disk_mb, max_output)
    kind = sandbox.choose(isolation, KINDS)
    rlimits = {"DATA": limits.memory, "FSIZE": limits.disk} | ({"NPROC": 2 * MAX_TASKS} if kind != "none" else {})
    description = "Run a shell command in the user's folder." + sandbox.UNISOLATED * (kind == "none")

    @tool(description=description, effects="write", approval=True, timeout=seconds + 30)
    def terminal(command: str, context: Context) -> str:
        command = (unfence(command) if command.lstrip().startswith("```") else command).strip().removeprefix("$ ")
        if not command or len(command) > MAX_LENGTH or "\0" in command:
            raise ToolError(f"Give one shell command, of at most {MAX_LENGTH:,} characters.")
        sandbox.check(kind)
        if kind != "none" and place.root == place.root.parent:
            raise UsageError("A shell cannot be confined to the root folder. Set folder= or SUREHAND_FOLDER.")
        options, printed = {"command": command, "limits": rlimits}, bytearray()
        start = functools.partial(
            sandbox.start, "shell", options, kind, place.root, limits.disk, network, place.own_data()
        )
        with closing(Process(start, limits)) as process:
            try:
                for chunk in process.read(seconds, context.cancelled):
                    printed += chunk
                    if len(printed) > MAX_PRINTED:
                        raise Halt("it printed too much")
                problem = f"The command ended with exit status {status}." if (status := process.status()) else ""
            except Halt as halt:
                problem = f"The command was stopped: {halt}."
        text = shorten(decode(printed), max_output)
        if problem:
            raise ToolError(f"{text}\n{problem}".strip())
        return text

    return terminal
