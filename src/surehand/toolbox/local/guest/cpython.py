"""Run cells as a notebook does."""

import ast
import itertools
import linecache
import logging
import os
import sys
import types
import warnings
from typing import Any

from .folder import Folder
from .hints import CELL, explain
from .reading import Reader
from .tables import doubts


def _is_drawing(value: Any, depth: int = 2) -> bool:
    """What a plotting call returns says nothing."""
    if type(value).__module__.startswith(("matplotlib", "seaborn")):
        return True
    if isinstance(value, list | tuple) or (type(value).__name__ == "ndarray" and value.dtype == object and value.ndim):
        return depth > 0 and any(_is_drawing(item, depth - 1) for item in value[:5])
    return False


class CPython:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._cells = folder, itertools.count(1)
        sys.modules["__main__"] = module = types.ModuleType("__main__")  # where pickle and dataclasses look
        self._names = vars(module)
        self._reader = Reader()
        sys.meta_path.insert(0, self._reader)
        sys.path.append(str(folder.path))
        warnings.simplefilter("ignore")
        logging.getLogger("matplotlib").setLevel(logging.ERROR)  # a line for each missing font
        os.environ["MPLBACKEND"] = f"module://{__package__}.plots"

    def __call__(self, imports: str, code: str) -> tuple[str, str]:
        self._reader.start_cell(code)
        try:
            exec(imports, self._names)
            value = self._run(code)
            shown = "" if value is None or _is_drawing(value) else str(value)
            self._finish_plots(keep=True)
            for doubt in dict.fromkeys([*self._reader.notes, *doubts(code, self._names, self._reader.tables)]):
                print(doubt)
        except BaseException as error:
            self._finish_plots(keep=False)  # the corrected cell would draw over them
            for note in dict.fromkeys(self._reader.notes):
                print(note)
            return "", explain(error, self._names, self._folder)
        return shown, ""

    def _run(self, code: str) -> Any:
        name = f"{CELL}{next(self._cells)}>"
        linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
        tree = ast.parse(code, name)
        last = tree.body[-1] if tree.body else None
        try:
            if not isinstance(last, ast.Expr):
                return exec(compile(tree, name, "exec"), self._names)
            tree.body.pop()
            exec(compile(tree, name, "exec"), self._names)
            return eval(compile(ast.Expression(last.value), name, "eval"), self._names)
        except SystemExit as end:
            if end.code:
                raise
            return None

    def _finish_plots(self, keep: bool) -> None:
        if "matplotlib.pyplot" in sys.modules:
            from . import plots  # noqa: PLC0415 - optional: matplotlib

            figures = plots.take_all()
            plots.save(figures if keep else [], self._folder.path)
