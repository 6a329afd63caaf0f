"""A toolkit is an object whose methods are tools. Each conversation works on its own copy."""

import asyncio
import copy
import inspect
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from ..support.threads import Worker, resolved
from .tools import MARK


def offered(members: dict[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    """The members marked with `@tool` or, if there are none, the public ones."""
    marked = {name: member for name, member in members.items() if hasattr(member, MARK)}
    return marked or {name: member for name, member in members.items() if not name.startswith("_")}


def methods(toolkit: object) -> dict[str, Callable[..., Any]]:
    found = {}
    for kind in reversed(type(toolkit).__mro__):
        if kind.__module__.partition(".")[0] in ("builtins", "pydantic", "typing"):
            continue
        for name, member in vars(kind).items():
            is_method = inspect.isfunction(member) or isinstance(member, staticmethod | classmethod)
            if is_method and name != "setup":
                found[name] = getattr(toolkit, name)
    return offered(found)


async def invoke(
    worker: Worker, function: Callable[[], Any], is_async: bool, around: Callable[[], Any] = nullcontext
) -> Any:
    """Call a function without blocking the loop, and finish whatever it hands back.

    A blocking one runs inside the context manager that `around` makes.
    """

    def blocking() -> Any:
        with around():
            result = function()
            return list(result) if inspect.isgenerator(result) else result

    result = function() if is_async else await worker.call(blocking)
    if inspect.isasyncgen(result):
        return [item async for item in result]
    return await resolved(result)


class Instance:
    """One conversation's copy of a toolkit.

    Its blocking methods share one thread, so its state needs no locks and may hold a SQLite connection.
    """

    def __init__(self, toolkit: object) -> None:
        self.object = copy.copy(toolkit)
        self._original = toolkit  # instances are kept by its `id`, which no other object must get
        self.worker = Worker()
        self._ready = not hasattr(toolkit, "setup")
        self._lock = asyncio.Lock()
        for name, value in getattr(toolkit, "__dict__", {}).items():
            try:
                vars(self.object)[name] = copy.deepcopy(value, {id(toolkit): self.object})
            except Exception:  # a connection, a lock or a client stays shared
                continue

    async def set_up(self) -> None:
        async with self._lock:
            if not self._ready:
                setup = self.object.setup  # type: ignore[attr-defined]
                await invoke(self.worker, setup, inspect.iscoroutinefunction(setup))
                self._ready = True
