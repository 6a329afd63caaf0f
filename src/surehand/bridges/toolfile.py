"""Load a user's Python file of tools."""

import inspect
import sys
import traceback
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core.toolkits import offered
from ..core.tools import MARK
from ..support.errors import UsageError
from ..support.files import read_text


def load_file(path: Path, is_tool: Callable[[Any], object] = lambda _: False) -> list[Any]:
    """Run a Python file, and return its `@tool` functions or, if it has none, its public functions.

    The public objects that `is_tool` recognises come too.
    """
    if not path.is_file():
        raise UsageError(f"There is no tools file at {path}. Check the path.")
    path = path.resolve()
    module = _run(path)
    members = vars(module)
    found = offered({name: value for name, value in members.items() if _may_be_tool(value, module)})
    found |= {name: value for name, value in members.items() if not name.startswith("_") and is_tool(value)}
    if not found:
        raise UsageError(f"{path} offers no tools. Define a function in it.")
    distinct = {id(value): value for value in found.values()}  # one function may have two names
    return list(distinct.values())


def _may_be_tool(value: Any, module: ModuleType) -> bool:
    """A function that the file only imports counts if it is marked."""
    if not callable(value) or inspect.isclass(value):
        return False
    if hasattr(value, MARK):
        return True
    return inspect.isroutine(value) and value.__module__ == module.__name__


def _run(path: Path) -> ModuleType:
    module = ModuleType(f"surehand_tools_{zlib.crc32(bytes(path)):08x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import its neighbours
    source = read_text(path)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f", line {lines[-1]}" if lines else ""
        raise UsageError(f"Cannot load {path}{where}: {type(error).__name__}: {error}") from error
    return module
