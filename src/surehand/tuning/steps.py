"""The steps of tuning. Each finds the work of the last in one folder, so that it can run alone.

Importing this must not need torch: making and converting rows work without it.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from .. import __version__
from ..agent import Agent
from ..agent.toolset import Toolset
from ..core.tools import Tool
from ..evals import suites
from ..evals.cases import read_cases
from ..evals.results import Task, sample
from ..models import EmbeddedModel, Model, RemoteModel
from ..models.embedded.machine import default_threads
from ..models.weights.adapters import Training, training_of
from ..models.weights.library import check_name, fetch, fetch_checkpoint
from ..store.runs import Store, default_store
from ..support.errors import UsageError
from ..support.extras import require
from ..support.files import is_url
from ..support.threads import wait
from ..support.words import is_chinese
from .data import Order, make_rows
from .exports import WRITERS
from .general import course as general_course
from .lora import read_peft, write_gguf
from .packs import Pack, batched
from .prove import make_tasks, measure, report
from .rows import Row, read_rows, stored_rows, to_dict, write_lines, write_text
from .sampled import Sampler
from .ship import GGUF, is_shipped, ship
from .specific import course as specific_course
from .tables import table_entries
from .teacher import Teacher
from .tokens import Encoder
from .train import Recipe, read_training, train
from .world import World
from .written import read_worlds, shipped_worlds


@dataclass(frozen=True)
class DataSummary:
    training: int  # rows
    testing: int
    unused: list[str]  # tools that no row calls
    made_up: list[str]  # tools whose results the teacher invented


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The fields are the flags of `surehand tune`, whose help describes them."""

    tools: list[str]
    general: bool
    out: Path
    instructions: str
    threads: int | None
    seed: int
    teacher: str | None
    execute: list[str]
    examples: list[Path]
    runs: str | None  # "" for the default store
    language: list[str] | None
    rows: int
    wordings: int
    data: Path | None
    to: str | None
    model: str
    start: str | None
    epochs: int
    steps: int | None
    learning_rate: float
    rank: int
    layers: int | None
    worlds: list[Path] | None
    conversations: int
    batch: int
    own_mistakes: bool
    quant: str | None
    cases: Path | None
    sample: int | None

    @property
    def data_folder(self) -> Path:
        return self.out / "data"

    def check_trainer(self) -> None:
        """Raise now what would otherwise fail after the teacher's work."""
        check_name(self.model)
        require("peft", "tune")

    def check_cases(self) -> None:
        if self.cases:
            read_cases(self.cases)

    def make_data(self, notify: Callable[[str], None]) -> DataSummary | None:
        """Write the rows. Returns None if those in the folder were made from the same inputs, and stay."""
        toolset = Toolset(self.tools)
        tools = list(toolset.tools.values())
        world = World(toolset, self.execute)
        files = [Path(name).expanduser() for name in self.tools if name.endswith(".py")]
        given = self._given_rows(tools, notify)
        said = [(message.text, *map(str, message.calls)) for row in given for message in row.messages]
        specs = [tool.spec for tool in tools]
        languages = self._languages(repr([self.instructions, said, specs]))
        order = Order(self.rows, self.wordings, languages, self.instructions, self.seed)
        inputs = [__version__, order, self.teacher, world.runnable, said, specs, *map(Path.read_bytes, files)]
        stamp = hashlib.sha256(ascii(inputs).encode()).hexdigest()
        if self._has_rows(stamp):
            return None

        teacher = Teacher(self._teacher_model(), self.data_folder / "teacher.jsonl")
        with teacher.bar:
            entries = [entry for file in files for entry in table_entries(file)]
            world.explore(teacher, given, entries)
            made, testing = make_rows(world, tools, teacher, order)
        training = made + given
        self._write_rows("train.jsonl", training)
        self._write_rows("test.jsonl", testing)
        write_text(self.data_folder / "stamp", stamp)
        used = {call.name for row in training for message in row.messages for call in message.calls}
        unused = [tool.name for tool in tools if tool.name not in used]
        return DataSummary(len(training), len(testing), unused, list(world.made_up))

    def _given_rows(self, tools: list[Tool], notify: Callable[[str], None]) -> list[Row]:
        rows = [row for path in self.examples for row in read_rows(path, tools)]
        if self.runs is None:
            return rows
        location = self.runs or default_store()
        if "://" not in location and not os.path.isfile(location):
            raise UsageError(f"There is no store at {location}. Check the path.")
        stored = list(stored_rows(Store(location), tools))
        notify(f"{len(stored)} stored runs are good or corrected, and fit these tools.")
        return rows + stored

    def _languages(self, text: str) -> tuple[str, ...]:
        if self.language:
            return tuple(dict.fromkeys(self.language))
        return ("en", "zh") if is_chinese(text) else ("en",)

    def _has_rows(self, stamp: str) -> bool:
        mark = self.data_folder / "stamp"
        if not mark.exists() or mark.read_text() != stamp:
            return False
        return (self.data_folder / "train.jsonl").exists()

    def _teacher_model(self) -> Model:
        name = self.teacher or os.environ.get("SUREHAND_MODEL", "")
        if is_url(name):
            return RemoteModel(name)
        return EmbeddedModel(name, threads=self.threads, context=2048, cache_bytes=0)

    def _write_rows(self, name: str, rows: list[Row]) -> None:
        write_lines(self.data_folder / name, (to_dict(row) | {"kind": row.kind} for row in rows))

    def _training_rows(self) -> list[Row]:
        if self.data:
            return read_rows(self.data, list(Toolset(self.tools).tools.values()))
        path = self.data_folder / "train.jsonl"
        if not path.exists():
            raise UsageError(f"{self.out} holds no rows. Run `surehand tune data` first, or name a file with --data.")
        return read_rows(path)

    def convert(self, form: str) -> int:
        """Write the rows for another trainer, to a folder named after its format. Returns how many there are."""
        rows = self._training_rows()
        WRITERS[form](rows, self.out / form)
        return len(rows)

    def train(self) -> Path:
        """Train on the rows. Returns the adapter's folder."""
        rows = self._training_rows()

        def course(gguf: Path, start: Training) -> list[Pack]:
            return specific_course(Encoder(gguf), rows, self.epochs, self.seed, review=start.checked)

        self._run_training(course)
        return self.out / "adapter"

    def train_general(self) -> Path | None:
        """Train on the written worlds. Of several processes, only the first writes and returns the adapter's file."""
        worlds = [world for path in self.worlds for world in read_worlds(path)] if self.worlds else shipped_worlds()
        if not any(world.rows for world in worlds):
            raise UsageError("Those files hold no world. Each begins with a line like `=== name`.")

        def course(gguf: Path, start: Training) -> list[Pack]:
            sampler = self._sampler(gguf, start.adapter) if self.own_mistakes else None
            packs = general_course(Encoder(gguf), worlds, self.epochs, self.conversations, self.seed, sampler)
            with sampler.bar if sampler else nullcontext():
                return list(islice(batched(packs, self.batch), self.steps))

        checkpoint = self._run_training(course)
        if int(os.environ.get("RANK") or 0) != 0:
            return None
        target = self.out / "adapter.gguf"
        write_gguf(read_peft(self.out / "adapter"), checkpoint, target)
        return target

    def _sampler(self, gguf: Path, adapter: Path | None) -> Sampler:
        model = EmbeddedModel(gguf, adapter=adapter, threads=self.threads, cache_bytes=0)
        digest = adapter and hashlib.sha256(adapter.read_bytes()).hexdigest()
        return Sampler(model, f"{gguf} {digest}", self.out / "samples.jsonl")

    def _run_training(self, course: Callable[[Path, Training], list[Pack]]) -> Path:
        """`course` gets the weights, and the training to begin with. Returns the checkpoint's folder."""
        require("peft", "tune")
        checkpoint = fetch_checkpoint(self.model)
        gguf = fetch(str(checkpoint))
        choice = self.start or "auto"
        start = training_of(gguf, None if choice == "none" else choice)
        recipe = Recipe(self.epochs, self.steps, self.learning_rate, self.rank, self.layers, self.seed)
        packs = course(gguf, start)
        threads = self.threads or default_threads()
        goes_further = self.general and start.adapter is not None
        checked = start.checked or self.general
        train(checkpoint, packs, self.out, recipe, threads, start.adapter, checked=checked, whitened=goes_further)
        return checkpoint

    def ship(self) -> Path:
        """Merge and export. Returns the GGUF file."""
        return ship(self.out, self.quant)

    def prove(self) -> str:
        """Measure the model before and after. Returns the comparison as text."""
        training = read_training(self.out)
        if not is_shipped(self.out):
            raise UsageError(f"{self.out} holds no model of its latest training. Run `surehand tune ship` first.")
        before = measure(self._tasks(fetch(training["model"])), self.out / "before")
        after = measure(self._tasks(self.out / GGUF), self.out / "after")
        return "\n".join(report(self.out, before, after, training["losses"]))

    def _tasks(self, gguf: Path) -> list[Task]:
        model = EmbeddedModel(gguf, threads=self.threads)
        wait(model.load())
        setup = repr((__version__, gguf.resolve(), gguf.stat().st_mtime_ns))
        tasks = sample(make_tasks(model, self._unseen_rows(), setup), self.sample)
        if self.cases:
            tasks += self._case_tasks(self.cases, model, setup)
        return tasks

    def _unseen_rows(self) -> list[Row]:
        path = self.data_folder / "test.jsonl"
        if not path.exists() or not path.stat().st_size:
            return []
        return read_rows(path)

    def _case_tasks(self, cases: Path, model: Model, setup: str) -> list[Task]:
        def agent(_: Path | None, case_instructions: str) -> Agent:
            instructions = "\n".join(filter(None, [self.instructions, case_instructions]))
            return Agent(model, tools=self.tools, instructions=instructions)

        files = [Path(source).read_bytes() for source in self.tools if Path(source).is_file()]
        family = suites.Family(None, read_cases(cases))
        return suites.make_tasks([family], agent, repr((setup, files, self.instructions)))
