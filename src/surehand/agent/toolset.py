"""The tools of one agent, and the running of one call."""

import asyncio
import copy
import functools
import inspect
import logging
import os
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..bridges.foreign import adapter
from ..bridges.registry import load_tools
from ..bridges.secrets import hide_environment_keys
from ..bridges.toolfile import load_file
from ..core.context import Context
from ..core.messages import Call
from ..core.openai import new_call_id
from ..core.toolkits import Instance, invoke, methods
from ..core.tools import Tool
from ..support.errors import ToolError, UsageError, suggest
from ..support.threads import Worker, interrupting
from .writes import GRACE, Write

TIMED_OUT = "Timed out"
REPEATABLE = ("read", "idempotent")
Bound = tuple[list[Any], dict[str, Any]]  # a function's arguments
log = logging.getLogger("surehand.tools")
_abandoned: set["asyncio.Task[Any]"] = set()  # the event loop keeps only weak references


def _flat(sources: Iterable[Any]) -> Iterator[Any]:
    """Lists and Python files give way to what they hold."""
    for source in sources:
        names_a_file = isinstance(source, str) and source.endswith(".py")
        if names_a_file or isinstance(source, os.PathLike):
            yield from load_file(Path(source).expanduser(), adapter)
        elif isinstance(source, list | tuple):
            yield from _flat(source)
        else:
            yield source


def is_one_source(sources: Any) -> bool:
    if isinstance(sources, str | dict):
        return True
    return not isinstance(sources, Iterable) or bool(adapter(sources))


class Toolset:
    def __init__(self, sources: Iterable[Any]) -> None:
        self.tools: dict[str, Tool] = {}
        self.loaded_as: dict[str, str] = {}  # tool name -> the built-in name or alias that was asked for
        self.toolkits: dict[str, tuple[object, str]] = {}  # tool name -> toolkit, method name
        self._idle: list[Worker] = []
        sources = list(_flat([sources] if is_one_source(sources) else sources))
        names = dict.fromkeys(source for source in sources if isinstance(source, str))
        named = dict(zip(names, load_tools(names), strict=True))  # together, so that aliases do not clash
        for source in sources:
            if isinstance(source, str):
                self.loaded_as[self.add(named[source]).name] = source
            else:
                self._take(source)

    def _take(self, source: Any) -> None:
        if isinstance(source, Tool):
            self.add(source)
        elif isinstance(source, dict):
            self.add(Tool.from_schema(source))
        elif adopt := adapter(source):
            for tool in adopt():
                self.add(tool)
        elif hasattr(type(source), "as_tool"):  # another agent
            self.add(source.as_tool())
        elif inspect.isclass(source):
            raise UsageError(f"{source.__name__} is a class. To use it as a toolkit, pass {source.__name__}().")
        elif callable(source):
            self.add(Tool.from_function(source))
        elif found := methods(source):
            for attribute, method in found.items():
                self.toolkits[self.add(Tool.from_function(method)).name] = (source, attribute)
        else:
            raise UsageError(f"{source!r} is no tool. Pass a function, a toolkit object, a schema or a name.")

    def add(self, tool: Tool) -> Tool:
        if tool.name in self.tools:
            raise UsageError(f"Two tools are named {tool.name!r}. Rename one with tool(function, name=...).")
        self.tools[tool.name] = tool
        return tool

    def only(self, names: Iterable[str]) -> "Toolset":
        """A copy with just these tools, in this order."""
        chosen = copy.copy(self)
        chosen.tools = {name: self.tools[name] for name in names}
        chosen.toolkits = {name: owner for name, owner in self.toolkits.items() if name in chosen.tools}
        return chosen

    def __or__(self, other: "Toolset") -> "Toolset":
        both = self.only(self.tools)
        both.loaded_as = self.loaded_as | other.loaded_as
        both.toolkits = self.toolkits | other.toolkits
        for tool in other.tools.values():
            both.add(tool)
        return both

    def mend(self, call: Call) -> Call:
        """The call under an id of our own, since models and servers reuse theirs."""
        tool = self.tools.get(call.name)
        arguments = tool.mend(call.arguments) if tool else call.arguments
        return replace(call, arguments=arguments, id=new_call_id())

    def bind(self, call: Call, context: Context) -> Bound:
        if call.name not in self.tools:
            raise ToolError(f"There is no tool named {call.name!r}. {suggest(call.name, self.tools)}")
        try:
            return self.tools[call.name].bind(call.arguments, context)
        except Exception as error:  # a validator of the user's may raise anything
            raise ToolError(f"Invalid arguments for {call.name}: {error}") from error

    async def execute(
        self, call: Call, bound: Bound, context: Context, timeout: float | None, write: Write | None = None
    ) -> tuple[Call, float]:
        """The finished call and its seconds. Whatever goes wrong becomes the call's `error`."""
        tool = self.tools[call.name]
        started = time.perf_counter()
        timeout = tool.timeout or timeout
        task = asyncio.create_task(self._invoke(tool, bound, context.state, write))
        # Cancelling a coroutine would cut its write in half. A thread goes on whatever we do.
        is_async_write = write is not None and inspect.iscoroutinefunction(tool.function)
        try:
            await asyncio.wait([task], timeout=timeout)
        except asyncio.CancelledError:
            may_be_stuck_look_up = tool.effects is None
            _abandon(task, context, write, cancel=may_be_stuck_look_up or not is_async_write)
            if write and may_be_stuck_look_up and interrupting.is_set():
                write.deadline = time.monotonic() + GRACE
            raise
        if not task.done():
            _abandon(task, context, write, cancel=not is_async_write)
            warning = "" if tool.effects in REPEATABLE else " It may have taken effect."
            call = replace(call, error=f"{TIMED_OUT} after {timeout:g} s.{warning}")
        elif isinstance(error := task.exception(), Exception):
            _log_fault(call, error)
            call = replace(call, error=hide_environment_keys(_explain(error)))
        else:
            call = replace(call, result=task.result())
        return call, time.perf_counter() - started

    async def _invoke(self, tool: Tool, bound: Bound, state: dict[Any, Any], write: Write | None) -> Any:
        function: Any = tool.function
        is_async = inspect.iscoroutinefunction(function)
        held = write.held if write else nullcontext
        args, kwargs = bound
        with held():
            if tool.name in self.toolkits:
                toolkit, attribute = self.toolkits[tool.name]
                if id(toolkit) not in state:
                    state[id(toolkit)] = Instance(toolkit)
                instance = state[id(toolkit)]
                await instance.set_up()
                function = functools.partial(getattr(instance.object, attribute), *args, **kwargs)
                return await invoke(instance.worker, function, is_async, held)
            worker = self._idle.pop() if self._idle else Worker()
            result = await invoke(worker, functools.partial(function, *args, **kwargs), is_async, held)
            self._idle.append(worker)  # not after a time-out, when it may be stuck
            return result


def _abandon(task: "asyncio.Task[Any]", context: Context, write: Write | None, cancel: bool) -> None:
    context.cancelled.set()
    if write:
        write.abandoned = True
    if cancel:
        task.cancel()
    _abandoned.add(task)
    task.add_done_callback(_forget)


def _forget(task: "asyncio.Task[Any]") -> None:
    _abandoned.discard(task)
    if not task.cancelled():
        task.exception()  # nobody is left to hear of it


def _is_for_the_model(error: Exception) -> bool:
    return isinstance(error, ToolError | ValueError) or type(error) is LookupError


def _log_fault(call: Call, error: Exception) -> None:
    """The traceback goes as text, so that keys can be taken out of it."""
    level = logging.INFO if _is_for_the_model(error) else logging.ERROR
    if log.isEnabledFor(level):
        trace = "".join(traceback.format_exception(error)).rstrip()
        log.log(level, "The tool %s raised:\n%s", call.name, hide_environment_keys(trace))


def _explain(error: Exception) -> str:
    if not str(error):
        return type(error).__name__
    if _is_for_the_model(error):
        return str(error)
    return " ".join(f"{type(error).__name__}: {error}".split())
