"""One conversation's Python: a child process that is started when needed, and the files that it works on."""

import functools
import json
import os
import re
import shutil
import tempfile
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pydantic

from ...core.media import File, attach
from ...support.errors import ToolError
from . import isolation as sandbox
from .cells import Cell, prepare
from .guest.folder import MAX_BYTES, MAX_FILES
from .process import MAX_PRINTED, MAX_TASKS, Halt, Limits, Process, decode, shorten

MAX_ALIVE = 16  # beyond that many, the interpreter that has been idle longest is ended
START_SECONDS = 60
_alive: "weakref.WeakSet[Interpreter]" = weakref.WeakSet()
_alive_lock = threading.Lock()


@dataclass(frozen=True)
class Output:
    text: str
    files: tuple[File, ...] = ()

    def __str__(self) -> str:
        return self.text

    def for_model(self) -> str:
        made = [f"The user has been given {file.name} ({file.handle})." for file in self.files]
        return "\n".join(filter(None, [self.text, *made])) or "The code ran and showed nothing. Use print() for that."


class _Answer(pydantic.BaseModel):
    """The code can write this itself, so it is checked like any other input."""

    value: str
    error: str
    files: dict[str, pydantic.Base64Bytes] = pydantic.Field(max_length=MAX_FILES)
    left: int
    unplaced: list[str]


def _relative(name: str) -> str:
    parts = re.split(r"[/\\]", re.sub(r'[\x00-\x1f:"]', "_", name))
    return "/".join(part for part in parts if part.strip(". "))[-200:].lstrip("/.") or "file"


def _contents(path: Path, size: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        for start in range(0, size, 1 << 20):
            count = min(1 << 20, size - start)
            yield file.read(count).ljust(count)  # the size is promised, even if the file shrinks


def _end(process: Process, folder: Path | None) -> None:
    process.close()
    if folder and process.ended:
        shutil.rmtree(folder, ignore_errors=True)


class Interpreter:
    def __init__(self, isolation: str, limits: Limits) -> None:
        self._isolation, self._limits = isolation, limits
        self._process: Process | None = None
        self._files: dict[str, File] = {}  # what the work folder should hold
        self._seen: set[tuple[Path, str]] = set()
        self._unsent: set[str] = set()
        self._busy = threading.Lock()
        self.used = time.monotonic()

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def run(self, code: str, files: Iterable[File], cancelled: threading.Event) -> Output:
        with self._busy:
            for file in files:
                self._receive(file)
            names = {key: name for name, file in self._files.items() for key in (file.handle, name)}
            cell, printed = prepare(code, names), bytearray()
            try:
                notes = self._ready(printed, cancelled)
                answer = self._exchange(cell, {}, printed, self._limits.seconds, cancelled)
            except Halt as halt:
                self.close()
                advice = f"The code was stopped: {halt}. All variables are lost. Send code that does less."
                raise ToolError(f"{shorten(decode(printed), 500)}\n{advice}".strip()) from None
            except BaseException:  # Ctrl-C in a direct call
                self.close()
                raise
            self.used = time.monotonic()
            return self._output(cell, decode(printed), answer, notes)

    def close(self) -> None:
        if self._process:
            self._process = None
            self._finalizer()

    def close_if_idle(self) -> None:
        if self._busy.acquire(blocking=False):
            self.close()
            self._busy.release()

    def _receive(self, file: File) -> None:
        if (file.path, file.name) not in self._seen and file.path.is_file():
            self._seen.add((file.path, file.name))
            name = _relative(file.name)
            arrived = {name: file}
            if earlier := self._files.get(name):  # it stays within reach, by its handle
                arrived[earlier.handle + earlier.path.suffix] = earlier
            self._files |= arrived
            self._unsent |= arrived.keys()

    def _start(self) -> None:
        sandbox.check(self._isolation)
        with _alive_lock:
            others = sorted((other for other in _alive if other.is_running), key=lambda other: -other.used)
            _alive.add(self)
        for other in others[MAX_ALIVE - 1 :]:
            other.close_if_idle()
        confined, limits = self._isolation == "bubblewrap", self._limits
        folder = None if confined else Path(tempfile.mkdtemp(prefix="surehand-"))
        rlimits = {"AS": limits.memory, "FSIZE": limits.disk} | (
            {"NPROC": MAX_TASKS, "NOFILE": 256} if confined else {}
        )
        options = {"monty": self._isolation == "monty", "limits": rlimits}
        start = functools.partial(sandbox.start, "repl", options, self._isolation, folder, limits.disk)
        self._process = Process(start, limits)
        self._finalizer = weakref.finalize(self, _end, self._process, folder)
        self._unsent = set(self._files)

    def _ready(self, printed: bytearray, cancelled: threading.Event) -> list[str]:
        """Start the process and fill its folder, on a clock other than the code's."""
        if fresh := self._process is None:
            self._start()
        paths = {name: self._files[name].path for name in self._unsent}
        sizes = {name: path.stat().st_size for name, path in paths.items() if os.access(path, os.R_OK)}
        fitting = {name: size for name, size in sizes.items() if size <= self._limits.disk}
        unplaced, self._unsent = sorted(sizes.keys() - fitting.keys()), set()
        if fresh or fitting:
            unplaced += self._exchange(Cell(), fitting, printed, START_SECONDS, cancelled).unplaced
        return [f"{name} does not fit the work folder (disk_mb={self._limits.disk_mb:g})." for name in unplaced]

    def _exchange(
        self, cell: Cell, sizes: dict[str, int], printed: bytearray, seconds: float, cancelled: threading.Event
    ) -> _Answer:
        assert self._process
        marker, paths = os.urandom(16).hex().encode(), {name: self._files[name].path for name in sizes}
        request = {"code": cell.code, "imports": cell.imports, "marker": marker.decode(), "files": [*sizes.items()]}

        def chunks() -> Iterator[bytes]:
            yield json.dumps(request).encode() + b"\n"
            for name, size in sizes.items():
                yield from _contents(paths[name], size)

        self._process.send(chunks())
        reply = None
        for chunk in self._process.read(seconds, cancelled):
            if reply is not None:
                reply += chunk
            else:
                printed += chunk
                if (at := printed.find(marker, -len(chunk) - len(marker))) >= 0:
                    reply = printed[at + len(marker) :]
                    del printed[at:]
            if len(printed) > MAX_PRINTED or len(reply or b"") > 2 * MAX_BYTES:
                raise Halt("it printed too much")
            if reply and reply.endswith(b"\n"):
                if self._isolation == "bubblewrap":
                    self._process.freeze()
                try:
                    return _Answer.model_validate_json(reply)
                except pydantic.ValidationError:
                    break
        raise Halt("the interpreter ended or crashed, perhaps for want of memory")

    def _output(self, cell: Cell, printed: str, answer: _Answer, notes: list[str]) -> Output:
        size, value = self._limits.max_output, answer.value
        if answer.error:
            raise ToolError("\n".join(filter(None, [shorten(printed, size // 2), *notes, answer.error[:2000]])))
        made = {(name := _relative(said)): attach(content, name) for said, content in answer.files.items()}
        self._files |= made
        self._seen |= {(file.path, file.name) for file in made.values()}
        if cell.assigned and value:
            value = "" if printed else f"{cell.assigned} = {shorten(value, 600)}"
        if answer.left:
            notes.append(f"{answer.left} files were not returned: the limit is {MAX_FILES}, of {MAX_BYTES >> 20} MB.")
        text = shorten("\n".join(filter(None, [printed, value])), size)
        return Output("\n".join(filter(None, [text, *notes])), tuple(made.values()))
