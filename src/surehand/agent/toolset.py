"""The tools of one agent, and the running of one call."""

import asyncio
import functools
import inspect
import os
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..bridges.foreign import adopt
from ..core.errors import ToolError, UsageError, suggest
from ..core.messages import Call
from ..core.openai import new_call_id
from ..core.registry import load_tools
from ..core.threads import Worker
from ..core.toolfile import load_file
from ..core.toolkits import Instance, invoke, methods
from ..core.tools import Context, Tool

TIMED_OUT = "Timed out"


def _is_foreign(value: Any) -> bool:
    return not inspect.isclass(value) and adopt(value) is not None


class Toolset:
    def __init__(self, sources: Iterable[Any]) -> None:
        self.tools: dict[str, Tool] = {}
        self._owners: dict[str, tuple[object, str]] = {}  # tool name -> toolkit, method name
        self._idle: list[Worker] = []
        alone = isinstance(sources, str | dict) or not isinstance(sources, Iterable) or adopt(sources) is not None
        sources = [sources] if alone else list(sources)
        names = [source for source in sources if isinstance(source, str) and not source.endswith(".py")]
        self._named = dict(zip(dict.fromkeys(names), load_tools(names), strict=True))
        for source in sources:
            self._take(source)

    def _take(self, source: Any) -> None:
        if isinstance(source, Tool):
            self.add(source)
        elif isinstance(source, os.PathLike) or (isinstance(source, str) and source.endswith(".py")):
            for function in load_file(Path(source).expanduser(), _is_foreign):
                self._take(function)
        elif isinstance(source, str):
            self.add(self._named.get(source) or load_tools(source)[0])
        elif isinstance(source, dict):
            self.add(Tool.from_schema(source))
        elif isinstance(source, list | tuple):
            for item in source:
                self._take(item)
        elif (adopted := adopt(source)) is not None:
            self._take(adopted)
        elif hasattr(type(source), "as_tool"):  # another agent
            self.add(source.as_tool())
        elif inspect.isclass(source):
            raise UsageError(f"{source.__name__} is a class. To use it as a toolkit, pass {source.__name__}().")
        elif callable(source):
            self.add(Tool.from_function(source))
        elif found := methods(source):
            for attribute, method in found.items():
                self._owners[self.add(Tool.from_function(method)).name] = (source, attribute)
        else:
            raise UsageError(f"{source!r} is no tool. Pass a function, a toolkit object, a schema or a name.")

    def add(self, tool: Tool) -> Tool:
        if tool.name in self.tools:
            raise UsageError(f"Two tools are named {tool.name!r}. Rename one with tool(function, name=...).")
        self.tools[tool.name] = tool
        return tool

    def mend(self, call: Call) -> Call:
        """The call under an id of our own, since models and servers reuse theirs."""
        tool = self.tools.get(call.name)
        arguments = tool.mend(call.arguments) if tool else call.arguments
        return replace(call, arguments=arguments, id=new_call_id(call.towards))

    def bind(self, call: Call, context: Context) -> tuple[list[Any], dict[str, Any]]:
        if call.name not in self.tools:
            raise ToolError(f"There is no tool named {call.name!r}. {suggest(call.name, self.tools)}")
        try:
            return self.tools[call.name].bind(call.arguments, context)
        except Exception as error:  # a validator of the user's may raise anything
            raise ToolError(f"Invalid arguments for {call.name}: {error}") from error

    async def execute(
        self,
        call: Call,
        bound: tuple[list[Any], dict[str, Any]],
        context: Context,
        timeout: float | None,
    ) -> tuple[Call, float]:
        """The finished call and its seconds. Whatever goes wrong becomes the call's `error`."""
        tool, started = self.tools[call.name], time.perf_counter()
        timeout = tool.timeout or timeout
        try:
            async with asyncio.timeout(timeout) as deadline:
                call = replace(call, result=await self._invoke(tool, bound, context.state))
        except asyncio.CancelledError:
            context.cancelled.set()
            raise
        except Exception as error:
            text = str(error) or type(error).__name__
            if deadline.expired():
                context.cancelled.set()
                text = f"{TIMED_OUT} after {timeout:g} s."
                text += "" if tool.effects in ("read", "idempotent") else " It may have taken effect."
            elif not isinstance(error, ToolError | ValueError) and type(error) is not LookupError and str(error):
                text = f"{type(error).__name__}: {error}"
            call = replace(call, error=text)
        return call, time.perf_counter() - started

    async def _invoke(self, tool: Tool, bound: tuple[list[Any], dict[str, Any]], state: dict[Any, Any]) -> Any:
        function: Any = tool.function
        is_async = inspect.iscoroutinefunction(function)
        if tool.name in self._owners:
            toolkit, attribute = self._owners[tool.name]
            instance = state.get(id(toolkit)) or state.setdefault(id(toolkit), Instance(toolkit))
            await instance.set_up()
            function, worker = getattr(instance.object, attribute), instance.worker
            return await invoke(worker, functools.partial(function, *bound[0], **bound[1]), is_async)
        worker = self._idle.pop() if self._idle else Worker()
        result = await invoke(worker, functools.partial(function, *bound[0], **bound[1]), is_async)
        self._idle.append(worker)  # not after a time-out, when it may be stuck
        return result
