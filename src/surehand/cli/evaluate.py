"""`surehand eval`."""

import argparse
import hashlib
import json
from pathlib import Path
from typing import Any

from .. import __version__
from ..agent import Agent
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


def _evaluate(args: argparse.Namespace) -> int:
    from ..evals import bfcl
    from ..evals.report import write_report
    from ..evals.results import evaluate, read_results, sample
    from ..evals.suites import find_families, make_tasks
    from ..evals.summary import compare, safety, summarise, table

    if args.sample is not None and args.sample < 1:
        raise UsageError("--sample takes a number above 0.")
    if args.fail_under is not None and not (args.fail_under == 0 or 1 < args.fail_under <= 100):
        raise UsageError("--fail-under takes a percentage, such as 80.")
    baseline, model = read_results(args.compare) if args.compare else None, make_model(args)

    def agent(beside: Path | None, instructions: str) -> Agent:
        given = agent_options(args)
        tools = given["tools"] or ([str(beside)] if beside else [])
        instructions = "\n".join(filter(None, [given.get("instructions"), instructions]))
        return make_agent(args, model, tools=tools, instructions=instructions, store=None)

    with own_stdout() as out:
        families = None if args.cases == ["bfcl"] else find_families([Path(path) for path in args.cases])
        wait(model.load())
        name = getattr(model, "name", None) or "the default model"
        sources = [*tool_sources(args.tools), args.agent or "", args.adapter or ""]
        files = [hashlib.sha256(Path(source).read_bytes()).hexdigest() for source in sources if Path(source).is_file()]
        setup = repr((__version__, name, model.context, files, flags(args)))
        if families is None:
            categories = args.categories.split(",") if args.categories else bfcl.DEFAULT_CATEGORIES
            tasks = bfcl.make_tasks(model, categories, args.half, setup)
        else:
            tasks = make_tasks(families, agent, setup)
        tasks, results = sample(tasks, args.sample), []
        for result in evaluate(tasks, args.out):
            results.append(result)
            verdict = "solved" if result.solved else f"FAILED: {result.problems[0]}"
            say(
                f"[{len(results)}/{len(tasks)}] {result.id} {result.seconds:.1f} s {verdict}",
                "2" if result.solved else "31",
            )
        comparison = compare(results, baseline) if baseline is not None else None
        report = write_report(args.out, f"{' '.join(args.cases)} on {name}", results, comparison)
        lines = [table(results), None if families is None else safety(results), comparison]
        print(json.dumps(report) if args.json else "\n".join(map(str, filter(None, lines))), file=out)
    say(f"Report: {args.out / 'report.html'}", width=2000)
    return int(100 * summarise(results)[-1].share < (args.fail_under or 0))
