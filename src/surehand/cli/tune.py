"""`surehand tune`."""

import argparse
import os
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ..support.errors import UsageError
from .options import own_stdout, tool_sources
from .trace import printable, say

if TYPE_CHECKING:
    from ..tuning.steps import Tuning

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
    add("--conversations", type=_above_zero, default=7, help="whole ones of a world in a step (default: 7)")
    add("--batch", type=_above_zero, default=1, metavar="TOKENS", help="put as many worlds in a step as fit in this")
    add("--own-mistakes", action="store_true", help="sample the model first, and teach it against its wrong writes")
    add = parser.add_argument_group("ship and prove").add_argument
    add("--quant", type=str.upper, choices=["Q4_0", "Q4_K", "Q8_0", "F16"], help="default: Q8_0 below 1B, else Q4_0")
    add("--cases", type=Path, metavar="FILE", help="your cases, never trained on; their tools really run")
    add("--sample", type=_above_zero, metavar="N", help="prove on only N of the unseen rows and general cases")
    parser.set_defaults(command=_tune)


def _tune(args: argparse.Namespace) -> int:
    _check_flags(args)
    tuning = _tuning(args)
    if args.general:
        steps = [_general]
    elif args.step:
        tuning.check_cases()
        steps = [_STEPS[args.step]]
    else:
        tuning.check_trainer()
        tuning.check_cases()
        steps = [_data, _train, _ship, _prove]
    with own_stdout() as out:
        for step in steps:
            step(tuning, out)
    return 0


def _check_flags(args: argparse.Namespace) -> None:
    if not 0 < args.learning_rate < 1:
        raise UsageError("--learning-rate takes a number between 0 and 1, such as 0.0004.")
    if args.general:
        if args.step or args.tools:
            raise UsageError("--general trains on the written worlds alone. Name neither a step nor --tools.")
        return
    needs_tools = args.step in (None, "data") or args.cases
    if needs_tools and not args.tools:
        raise UsageError("Name the tools, as in: surehand tune --tools my_tools.py")
    if args.step is None and int(os.environ.get("WORLD_SIZE") or 1) > 1:
        raise UsageError("Only training runs on several devices. Launch `surehand tune train`.")


def _tuning(args: argparse.Namespace) -> "Tuning":
    from ..tuning.steps import Tuning  # noqa: PLC0415 (loads numpy and pydantic)

    options = {field.name: getattr(args, field.name) for field in fields(Tuning)}
    options["tools"] = tool_sources(args.tools)
    options["execute"] = tool_sources(args.execute)
    return Tuning(**options)


def _data(tuning: "Tuning", out: TextIO) -> None:
    made = tuning.make_data(notify=say)
    folder = tuning.data_folder
    if made is None:
        say(f"Keeping the rows in {folder}.", width=2000)
        return
    if made.unused:
        say(f"No row calls {', '.join(made.unused)}. Give some with --examples.", "33", 2000)
    if made.made_up:
        say(f"Results are made up for {', '.join(made.made_up)}. Real ones teach better: see --execute.", "33", 2000)
    print(f"{made.training} rows for training and {made.testing} for testing are in {folder}.", file=out, flush=True)


def _convert(tuning: "Tuning", out: TextIO) -> None:
    if not tuning.to:
        raise UsageError(f"Name a format with --to: {', '.join(_FORMATS)}.")
    count = tuning.convert(tuning.to)
    print(f"{count} rows are in {tuning.out / tuning.to}.", file=out)


def _train(tuning: "Tuning", out: TextIO) -> None:
    print(f"The adapter is in {tuning.train()}.", file=out, flush=True)


def _general(tuning: "Tuning", out: TextIO) -> None:
    if adapter := tuning.train_general():
        print(f"The adapter is {adapter}. Use it with: --model {tuning.model} --adapter {adapter}", file=out)


def _ship(tuning: "Tuning", out: TextIO) -> None:
    gguf = tuning.ship()
    print(f"The model is {gguf}. Use it with: --model {tuning.out.resolve()}", file=out, flush=True)


def _prove(tuning: "Tuning", out: TextIO) -> None:
    print(printable(tuning.prove()), file=out)
    say(f"Report: {tuning.out / 'after' / 'report.html'}", width=2000)


_STEPS = {"data": _data, "convert": _convert, "train": _train, "ship": _ship, "prove": _prove}
