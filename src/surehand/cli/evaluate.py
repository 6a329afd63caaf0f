"""`surehand eval`."""

import argparse
import functools
import hashlib
import json
from pathlib import Path
from typing import Any

from .. import __version__
from ..agent import Agent
from ..models import Model
from ..support.errors import UsageError
from ..support.threads import wait
from .options import add_agent_flags, agent_options, flags, make_agent, make_model, own_stdout, tool_sources
from .trace import say


def register(commands: Any) -> None:
    parser = commands.add_parser("eval", help="measure how many of your cases an agent solves")
    add = parser.add_argument
    add("cases", nargs="+", help="files of cases, or folders that hold cases.jsonl and tools.py; or `bfcl`")
    add_agent_flags(parser)
    add(
        "--out",
        type=Path,
        default=Path("surehand-eval"),
        help="folder for results and reports; a run resumes from it",
    )
    add("--sample", type=int, metavar="N", help="run only N cases, spread evenly")
    add("--compare", type=Path, metavar="FOLDER", help="compare case by case with an earlier --out folder")
    add("--fail-under", type=float, metavar="PERCENT", help="exit with 1 if a smaller share is solved")
    add("--json", action="store_true", help="print the report as JSON")
    add(
        "--categories", metavar="A,B", help="for bfcl: which to run (default: the five that are not live or multi-turn)"
    )
    add("--half", choices=["odd", "even", "all"], default="all", help="for bfcl: which cases, by their number")
    parser.set_defaults(command=_evaluate)


def _check_flags(args: argparse.Namespace) -> None:
    if args.sample is not None and args.sample < 1:
        raise UsageError("--sample takes a number above 0.")
    if args.fail_under and not 1 < args.fail_under <= 100:
        raise UsageError("--fail-under takes a percentage, such as 80.")


def _agent(args: argparse.Namespace, model: Model, tools_beside: Path | None, case_instructions: str) -> Agent:
    given = agent_options(args)
    tools = given["tools"]
    if not tools and tools_beside:
        tools = [str(tools_beside)]
    instructions = "\n".join(filter(None, [given.get("instructions"), case_instructions]))
    return make_agent(args, model, tools=tools, instructions=instructions, store=None)


def _setup(args: argparse.Namespace, model: Model, name: str) -> str:
    """All that the results depend on. Stored ones are reused only while it is the same."""
    paths = [Path(source) for source in (*tool_sources(args.tools), args.agent, args.adapter) if source]
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()]
    return repr((__version__, name, model.context, digests, flags(args)))


def _evaluate(args: argparse.Namespace) -> int:
    from ..evals.evaluation import Evaluation  # noqa: PLC0415 (loads pydantic and jinja2)

    _check_flags(args)
    categories = args.categories.split(",") if args.categories else []
    evaluation = Evaluation(args.cases, args.out, args.compare, categories, args.half)
    model = make_model(args)
    with own_stdout() as out:
        wait(model.load())
        name = getattr(model, "name", None) or "the default model"
        agent = functools.partial(_agent, args, model)
        tasks = evaluation.make_tasks(model, agent, _setup(args, model, name), args.sample)
        for number, result in enumerate(evaluation.run(tasks), 1):
            progress = f"[{number}/{len(tasks)}] {result.id} {result.seconds:.1f} s"
            if result.solved:
                say(f"{progress} solved")
            else:
                say(f"{progress} FAILED: {result.problems[0]}", "31")
        report = evaluation.report(f"{' '.join(args.cases)} on {name}")
        print(json.dumps(report.data) if args.json else report.text, file=out)
    say(f"Report: {args.out / 'report.html'}", width=2000)
    return int(report.percent_solved < (args.fail_under or 0))
