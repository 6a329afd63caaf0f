"""Find tools by name, through the entry points of the group `surehand.tools`, or in a file.

An entry point is a `@tool` function, or a factory that takes options and returns one.
"""

import functools
import inspect
import sys
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .errors import UsageError, suggest
from .files import read_text
from .toolkits import offered
from .tools import MARK, Tool


@functools.cache
def _entries() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group="surehand.tools")}


def tool_names() -> list[str]:
    return sorted(_entries())


def load_tool(name: str, **options: Any) -> Tool:
    """A built-in tool, callable directly or by an agent."""
    if name not in _entries():
        raise UsageError(f"There is no tool named {name!r}. {suggest(name, _entries())}")
    found = _entries()[name].load()
    known = () if hasattr(found, MARK) else inspect.signature(found).parameters
    if unknown := [option for option in options if option not in known]:
        raise UsageError(f"Tool {name!r} has no option {unknown[0]!r}. {suggest(unknown[0], known)}")
    return Tool.from_function(found if hasattr(found, MARK) else found(**options), name=name)


def load_tools(names: Iterable[str]) -> list[Tool]:
    return [load_tool(name) for name in ([names] if isinstance(names, str) else names)]


def load_file(path: Path) -> list[Callable[..., Any]]:
    """Run a Python file, and return its `@tool` functions or, if it has none, its public functions."""
    from types import ModuleType

    if not path.is_file():
        raise UsageError(f"There is no tools file at {path}. Check the path.")
    path = path.resolve()
    module = ModuleType(f"surehand_tools_{zlib.crc32(bytes(path)):08x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import its neighbours
    source = read_text(path)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        import traceback

        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f", line {lines[-1]}" if lines else ""
        raise UsageError(f"Cannot load {path}{where}: {type(error).__name__}: {error}") from error
    found = offered(
        {
            name: value
            for name, value in vars(module).items()
            if callable(value) and not inspect.isclass(value)
            if hasattr(value, MARK) or (inspect.isroutine(value) and value.__module__ == module.__name__)
        }
    )
    if not found:
        raise UsageError(f"{path} offers no tools. Define a function in it.")
    return list(dict.fromkeys(found.values()))
