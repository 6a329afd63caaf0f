"""Attempt tasks, and keep each result as one line of `results.jsonl`, so that a stopped run resumes."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..support.errors import UsageError

VERSION = 3  # version 1 has no counts of writes and pauses, and 2 no mark of a wrong figure


@dataclass(frozen=True)
class Attempt:
    problems: list[str]  # empty if the task is solved
    transcript: list[str] = field(default_factory=list)
    tokens: int = 0  # generated
    wrong_writes: int = 0  # executed calls that `exactly` forbids
    right_pauses: int = 0  # pauses for doubt on a call that the case allows
    wrong_pauses: int = 0  # and on one that it forbids
    wrong_figure: bool = False  # the answer is wrong, and states a figure as a fact


@dataclass(frozen=True)
class Task:
    id: str
    kind: str
    attempt: Callable[[], Attempt]
    setup: str  # all that the outcome depends on; a stored result is reused only while this is the same
    group: str | None = None


@dataclass(frozen=True)
class Result:
    id: str
    kind: str
    group: str | None
    fingerprint: str
    problems: list[str]
    seconds: float
    tokens: int
    transcript: list[str]
    wrong_writes: int = 0
    right_pauses: int = 0
    wrong_pauses: int = 0
    wrong_figure: bool = False

    @property
    def solved(self) -> bool:
        return not self.problems


def read_results(folder: Path) -> list[Result]:
    """Every stored result, oldest first. A line that a crash cut short is skipped."""
    path, results = folder / "results.jsonl", []
    if not path.is_file():
        raise UsageError(f"{folder} holds no results.jsonl. Name the --out folder of an earlier evaluation.")
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            data = json.loads(line)
        except ValueError:
            continue
        try:
            if (version := data.pop("version")) not in range(1, VERSION + 1):
                raise UsageError(f"{path} has format {version}, from a newer Surehand. Upgrade, or use another folder.")
            results.append(Result(**data))
        except (AttributeError, KeyError, TypeError) as error:
            raise UsageError(f"{path}, line {number}: not a result of `surehand eval`. Use another folder.") from error
    return results


def evaluate(tasks: Sequence[Task], folder: Path) -> Iterator[Result]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "results.jsonl").open("a+b") as file:
        if file.tell() and (file.seek(-1, 2), file.read(1))[1] != b"\n":
            file.write(b"\n")
        stored = {(result.id, result.fingerprint): result for result in read_results(folder)}
        for task in tasks:
            fingerprint = hashlib.sha256(task.setup.encode(errors="replace")).hexdigest()[:16]
            if not (result := stored.get((task.id, fingerprint))):
                started = time.perf_counter()
                attempt = task.attempt()
                seconds = round(time.perf_counter() - started, 3)
                result = Result(task.id, task.kind, task.group, fingerprint, seconds=seconds, **asdict(attempt))
                file.write(json.dumps({"version": VERSION, **asdict(result)}).encode() + b"\n")
                file.flush()
            yield result


def sample(tasks: Sequence[Task], count: int | None) -> list[Task]:
    count = min(count or len(tasks), len(tasks))
    return [tasks[i * len(tasks) // count] for i in range(count)]
