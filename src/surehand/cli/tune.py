"""`surehand tune`."""

import argparse
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from .. import __version__
from ..agent import Agent
from ..agent.toolset import Toolset
from ..models import EmbeddedModel, Model, RemoteModel
from ..support.errors import UsageError
from ..support.extras import require
from ..support.threads import wait
from ..support.words import is_chinese
from .options import own_stdout, tool_sources
from .trace import printable, say

if TYPE_CHECKING:
    from ..evals.results import Task
    from ..tuning.packs import Pack
    from ..tuning.rows import Row
    from ..tuning.tokens import Encoder

_FORMATS = ("openai", "xtuner", "llama-factory")


def _above_zero(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("takes a whole number above 0")
    return int(text)


def register(commands: Any) -> None:
    parser = commands.add_parser("tune", help="make a small model expert in your tools")
    add = parser.add_argument
    add("step", nargs="?", choices=list(_STEPS), help="one step alone (default: all but convert)")
    add("--tools", "-t", action="append", default=[], metavar="NAME,FILE.py", help="built-in names and Python files")
    add("--general", action="store_true", help="make an adapter for tool use in general, from the written worlds")
    add("--out", type=Path, default=Path("tuned"), help="the folder for everything; a run resumes from it")
    add("--instructions", "-i", default="", help="those that the agent will have")
    add("--threads", type=_above_zero, help="CPU threads (default: the usable physical cores)")
    add("--seed", type=int, default=0)
    add = parser.add_argument_group("data").add_argument
    add("--teacher", metavar="MODEL", help="a preset, repository, path or URL (default: the default model)")
    add("--execute", action="append", default=[], metavar="TOOL,…", help="tools to really run, beside marked reads")
    add(
        "--examples",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="your rows: OpenAI's format or xLAM's",
    )
    add("--runs", nargs="?", const="", metavar="STORE", help="also learn from stored runs that are good or corrected")
    add("--language", action="append", choices=["en", "zh"], help="may be given twice (default: as the tools have)")
    add("--rows", type=_above_zero, default=600, help="rows to make (default: 600)")
    add("--wordings", type=_above_zero, default=5, help="of each request, by the teacher (default: 5)")
    add = parser.add_argument_group("convert and train").add_argument
    add("--data", type=Path, metavar="FILE", help="rows to use in place of data/train.jsonl")
    add("--to", choices=_FORMATS, help="the format for convert")
    add(
        "--model",
        "-m",
        default="granite-350m",
        help="a preset, repository or checkpoint folder (default: granite-350m)",
    )
    add(
        "--start",
        metavar="FILE",
        help="the adapter to begin with, or `none` (default: the one that ships for the model)",
    )
    add("--epochs", type=_above_zero, default=1)
    add("--steps", type=_above_zero, help="at most")
    add("--learning-rate", type=float, default=4e-4)
    add("--rank", type=_above_zero, default=16)
    add("--layers", type=_above_zero, help="how many of the top layers learn (default: all)")
    add = parser.add_argument_group("with --general").add_argument
    add("--worlds", nargs="+", type=Path, metavar="FILE", help="written worlds (default: those that ship)")
    add("--conversations", type=_above_zero, default=7, help="of one world in a step (default: 7)")
    add = parser.add_argument_group("ship and prove").add_argument
    add("--quant", type=str.upper, choices=["Q4_0", "Q4_K", "Q8_0", "F16"], help="default: Q8_0 below 1B, else Q4_0")
    add("--cases", type=Path, metavar="FILE", help="your cases, never trained on; their tools really run")
    add("--sample", type=_above_zero, metavar="N", help="prove on only N of the unseen rows and general cases")
    parser.set_defaults(command=_tune)


def _tune(args: argparse.Namespace) -> int:
    from ..evals.cases import read_cases
    from ..models.weights.library import check_name

    if not 0 < args.learning_rate < 1:
        raise UsageError("--learning-rate takes a number between 0 and 1, such as 0.0004.")
    if args.general and (args.step or args.tools):
        raise UsageError("--general trains on the written worlds alone. Name neither a step nor --tools.")
    if args.general:
        with own_stdout() as out:
            _general(args, out)
        return 0
    if not args.tools and (args.step in (None, "data") or args.cases):
        raise UsageError("Name the tools, as in: surehand tune --tools my_tools.py")
    if args.step is None and int(os.environ.get("WORLD_SIZE") or 1) > 1:
        raise UsageError("Only training runs on several devices. Launch `surehand tune train`.")
    if args.step is None:  # what would otherwise fail after the teacher's work
        check_name(args.model)
        require("peft", "tune")
    if args.cases:
        read_cases(args.cases)
    with own_stdout() as out:
        for step in [args.step] if args.step else ["data", "train", "ship", "prove"]:
            _STEPS[step](args, out)
    return 0


def _given_rows(args: argparse.Namespace, toolset: Toolset) -> list["Row"]:
    from ..store.runs import Store, default_store
    from ..tuning.rows import read_rows, stored_rows

    tools = list(toolset.tools.values())
    rows = [row for path in args.examples for row in read_rows(path, tools)]
    if args.runs is not None:
        if "://" not in (location := args.runs or default_store()) and not os.path.isfile(location):
            raise UsageError(f"There is no store at {location}. Check the path.")
        stored = list(stored_rows(Store(location), tools))
        say(f"{len(stored)} stored runs are good or corrected, and fit these tools.")
        rows += stored
    return rows


def _data(args: argparse.Namespace, out: TextIO) -> None:
    from ..tuning.data import Order, make_rows
    from ..tuning.rows import to_dict, write_lines, write_text
    from ..tuning.tables import table_entries
    from ..tuning.teacher import Teacher
    from ..tuning.world import World

    sources, folder = tool_sources(args.tools), args.out / "data"
    toolset, files = Toolset(sources), [Path(name).expanduser() for name in sources if name.endswith(".py")]
    tools, world = list(toolset.tools.values()), World(toolset, tool_sources(args.execute))
    given = _given_rows(args, toolset)
    said = [(message.text, *map(str, message.calls)) for row in given for message in row.messages]
    chinese = is_chinese(repr([args.instructions, said, [tool.spec for tool in tools]]))
    languages = tuple(dict.fromkeys(args.language or ["en", *["zh"] * chinese]))
    order = Order(args.rows, args.wordings, languages, args.instructions, args.seed)
    setup = [__version__, order, args.teacher, world.runnable, said, [tool.spec for tool in tools]]
    stamp, mark = hashlib.sha256(ascii([*setup, *map(Path.read_bytes, files)]).encode()).hexdigest(), folder / "stamp"
    if mark.exists() and mark.read_text() == stamp and (folder / "train.jsonl").exists():
        say(f"Keeping the rows in {folder}.", width=2000)
        return
    name = args.teacher or os.environ.get("SUREHAND_MODEL", "")
    remote = name.startswith(("http://", "https://"))
    model = RemoteModel(name) if remote else EmbeddedModel(name, threads=args.threads, context=2048, cache_bytes=0)
    teacher = Teacher(model, folder / "teacher.jsonl")
    with teacher.bar:
        world.explore(teacher, given, [entry for file in files for entry in table_entries(file)])
        train, test = make_rows(world, tools, teacher, order)
    for part, rows in (("train", train + given), ("test", test)):
        write_lines(folder / f"{part}.jsonl", (to_dict(row) | {"kind": row.kind} for row in rows))
    write_text(mark, stamp)
    used = {call.name for row in train + given for message in row.messages for call in message.calls}
    if unused := [tool.name for tool in tools if tool.name not in used]:
        say(f"No row calls {', '.join(unused)}. Give some with --examples.", "33", 2000)
    if world.made_up:
        say(f"Results are made up for {', '.join(world.made_up)}. Real ones teach better: see --execute.", "33", 2000)
    print(f"{len(train + given)} rows for training and {len(test)} for testing are in {folder}.", file=out, flush=True)


def _training_rows(args: argparse.Namespace) -> list["Row"]:
    from ..tuning.rows import read_rows

    if not (args.data or (args.out / "data" / "train.jsonl").exists()):
        raise UsageError(f"{args.out} holds no rows. Run `surehand tune data` first, or name a file with --data.")
    tools = list(Toolset(tool_sources(args.tools)).tools.values()) if args.data else []
    return read_rows(args.data or args.out / "data" / "train.jsonl", tools)


def _convert(args: argparse.Namespace, out: TextIO) -> None:
    from ..tuning.exports import WRITERS

    if not args.to:
        raise UsageError(f"Name a format with --to: {', '.join(_FORMATS)}.")
    WRITERS[args.to](rows := _training_rows(args), args.out / args.to)
    print(f"{len(rows)} rows are in {args.out / args.to}.", file=out)


def _run_training(args: argparse.Namespace, course: "Callable[[Encoder, bool], list[Pack]]") -> Path:
    """`course` is told whether the adapter to begin with knows the checks. Returns the checkpoint's folder."""
    from ..models.embedded.machine import default_threads
    from ..models.weights.adapters import training_of
    from ..models.weights.library import fetch, fetch_checkpoint
    from ..tuning.tokens import Encoder
    from ..tuning.train import Recipe, train

    require("peft", "tune")
    checkpoint = fetch_checkpoint(args.model)
    gguf = fetch(str(checkpoint))
    start = training_of(gguf, None if args.start == "none" else args.start or "auto")
    recipe = Recipe(args.epochs, args.steps, args.learning_rate, args.rank, args.layers, args.seed)
    packs = course(Encoder(gguf), start.checked)
    threads = args.threads or default_threads()
    train(checkpoint, packs, args.out, recipe, threads, start.adapter, checked=start.checked or args.general)
    return checkpoint


def _train(args: argparse.Namespace, out: TextIO) -> None:
    from ..tuning.specific import course

    rows = _training_rows(args)
    _run_training(args, lambda encoder, checked: course(encoder, rows, args.epochs, args.seed, review=checked))
    print(f"The adapter is in {args.out / 'adapter'}.", file=out, flush=True)


def _general(args: argparse.Namespace, out: TextIO) -> None:
    from ..tuning.general import course
    from ..tuning.lora import read_peft, write_gguf
    from ..tuning.written import read_worlds, shipped_worlds

    worlds = [world for path in args.worlds for world in read_worlds(path)] if args.worlds else shipped_worlds()
    if not any(world.rows for world in worlds):
        raise UsageError("Those files hold no world. Each begins with a line like `=== name`.")
    checkpoint = _run_training(
        args, lambda encoder, _: course(encoder, worlds, args.epochs, args.conversations, args.seed)[: args.steps]
    )
    if int(os.environ.get("RANK") or 0) == 0:  # of several processes, the first writes
        write_gguf(read_peft(args.out / "adapter"), checkpoint, target := args.out / "adapter.gguf")
        print(f"The adapter is {target}. Use it with: --model {args.model} --adapter {target}", file=out)


def _ship(args: argparse.Namespace, out: TextIO) -> None:
    from ..tuning.ship import ship

    gguf = ship(args.out, args.quant)
    print(f"The model is {gguf}. Use it with: --model {args.out.resolve()}", file=out, flush=True)


def _tasks(args: argparse.Namespace, gguf: Path) -> list["Task"]:
    from ..evals import suites
    from ..evals.cases import read_cases
    from ..evals.results import sample
    from ..tuning.prove import make_tasks
    from ..tuning.rows import read_rows

    model: Model = EmbeddedModel(gguf, threads=args.threads)
    wait(model.load())
    sources, unseen = tool_sources(args.tools), args.out / "data" / "test.jsonl"
    setup = repr((__version__, gguf.resolve(), gguf.stat().st_mtime_ns))
    tasks = sample(
        make_tasks(model, read_rows(unseen) if unseen.exists() and unseen.stat().st_size else [], setup), args.sample
    )

    def agent(_: Path | None, instructions: str) -> Agent:
        return Agent(model, tools=sources, instructions="\n".join(filter(None, [args.instructions, instructions])))

    if args.cases:
        files = [Path(source).read_bytes() for source in sources if Path(source).is_file()]
        family = suites.Family(None, read_cases(args.cases))
        tasks += suites.make_tasks([family], agent, repr((setup, files, args.instructions)))
    return tasks


def _prove(args: argparse.Namespace, out: TextIO) -> None:
    from ..models.weights.library import fetch
    from ..tuning.prove import measure, report
    from ..tuning.ship import GGUF, is_shipped
    from ..tuning.train import read_training

    training = read_training(args.out)
    if not is_shipped(args.out):
        raise UsageError(f"{args.out} holds no model of its latest training. Run `surehand tune ship` first.")
    before = measure(_tasks(args, fetch(training["model"])), args.out / "before")
    after = measure(_tasks(args, args.out / GGUF), args.out / "after")
    print(printable("\n".join(report(args.out, before, after, training["losses"]))), file=out)
    say(f"Report: {args.out / 'after' / 'report.html'}", width=2000)


_STEPS = {"data": _data, "convert": _convert, "train": _train, "ship": _ship, "prove": _prove}
