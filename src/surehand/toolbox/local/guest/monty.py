"""Run cells in Monty, an interpreter of a subset of Python that can reach only what it is given."""

import sys

import pydantic_monty as monty

from .folder import Folder
from .hints import MEMORY, report

_MODULES = "math, statistics, decimal, datetime, re, json, csv, collections, itertools and random"


class Monty:
    def __init__(self, folder: Folder, memory: int, disk: int) -> None:
        self._folder = folder
        self._mount = monty.MountDir(
            host_path=folder.path, virtual_path="/sandbox", mode="read-write", write_bytes_limit=disk
        )
        # Neither is ever left: they end with this process.
        self._pool = monty.Monty(max_processes=1).__enter__()
        self._session = self._pool.checkout(limits={"max_memory": memory, "max_suspensions": 10**9}).__enter__()

    def __call__(self, imports: str, code: str) -> tuple[str, str]:
        try:
            for source in (imports, code):
                value = self._session.feed_run(source, mount=self._mount, print_callback=_print)
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            frames, cause = error.traceback(), error.exception()
            return "", report(frames[-1].source_line if frames else "", error.display("type-msg"), self._advice(cause))
        except monty.MontyCrashedError:
            sys.exit(1)
        return "" if value is None else str(value), ""

    def _advice(self, error: BaseException) -> str:
        if isinstance(error, MemoryError):
            return MEMORY
        if isinstance(error, ImportError):
            return f"This Python has no packages, plots or network. Use {_MODULES}."
        return f"Only the work folder can be used. {self._folder.listing()}" if isinstance(error, OSError) else ""


def _print(_: str, text: str) -> None:
    sys.stdout.write(text)
