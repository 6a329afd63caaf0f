"""Serve cells until the parent goes away.

A request is a line of JSON, followed by the bytes of the files that it lists. The answer is whatever the cell prints,
then the request's marker and a line of JSON.
"""

import base64
import json
import os
import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from .folder import Folder
from .limits import abandon, restrict

MAX_TEXT = 4 << 20  # characters of a value or an error
Engine = Callable[[str, str], tuple[str, str]]  # imports and code in, value and error out


def _listen(pipe: BinaryIO, folder: Folder, requests: "queue.SimpleQueue[dict[str, Any]]") -> None:
    """On a thread of its own, so that the parent's end is noticed while a cell runs."""
    try:
        for line in pipe:
            request = json.loads(line)
            request["unplaced"] = [name for name, size in request["files"] if not folder.place(name, size, pipe)]
            requests.put(request)
    finally:
        abandon()


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with suppress(Exception):  # the cell may have closed or replaced it
            stream.flush()  # type: ignore[union-attr]


def main(monty: bool, limits: dict[str, int]) -> None:
    incoming, outgoing = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    folder = Folder(Path.cwd())
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, folder, requests), daemon=True).start()
    if monty:
        from .monty import Monty  # noqa: PLC0415 - optional: pydantic-monty

        engine: Engine = Monty(folder, limits["AS"], limits["FSIZE"])
    else:
        from .cpython import CPython  # noqa: PLC0415 - slow, and Monty has no use for it

        restrict(**limits)
        engine = CPython(folder)
    while request := requests.get():
        for descriptor in (1, 2):
            os.dup2(outgoing.fileno(), descriptor)
        value, error = engine(request["imports"], request["code"])
        _flush()
        for descriptor in (1, 2):  # a thread that still prints must not break into the answer
            os.dup2(nowhere, descriptor)
        made, left = folder.changes() if request["code"] and not error else ({}, 0)
        answer = {"value": value[:MAX_TEXT], "error": error[:MAX_TEXT], "unplaced": request["unplaced"], "left": left}
        files = {name: base64.b64encode(content).decode() for name, content in made.items()}
        text = json.dumps(answer | {"files": files}, ensure_ascii=False)
        outgoing.write(f"{request['marker']}{text}\n".encode(errors="replace"))
        outgoing.flush()
