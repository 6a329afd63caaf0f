"""Load a user's Python file of tools."""

import inspect
import sys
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
    found |= {name: value for name, value in vars(module).items() if name[0] != "_" and is_tool(value)}
    if not found:
        raise UsageError(f"{path} offers no tools. Define a function in it.")
    return list({id(value): value for value in found.values()}.values())
