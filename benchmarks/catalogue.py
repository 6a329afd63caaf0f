"""The same cases with their own tools, and with those hidden among 200.

The other tools are the other families' and the functions of BFCL's even-numbered cases. They come file by file,
in one file, or shuffled in one file, which hides what belongs together. Each row starts with no saved prefix.
"""

import argparse
import functools
import os
import random
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

from surehand import Agent, ToolError
from surehand.evals.bfcl.cases import make_tools, read_cases
from surehand.evals.results import evaluate, sample
from surehand.evals.suites import find_families, make_tasks
from surehand.evals.summary import summarise
from surehand.models import EmbeddedModel, ScriptedModel
from surehand.models.embedded import prefixes
from surehand.support.threads import wait

DEV = Path(__file__).parent / "tasks" / "dev"


def unavailable(**_):
    raise ToolError("This service is not available.")


def distractors():
    own = [tool for family in find_families([DEV]) for tool in Agent(ScriptedModel([]), tools=[family.tools]).tools]
    cases = [case for case in read_cases("simple_python") if case.id[-1] in "02468"]
    return own + [replace(tool, function=unavailable) for case in cases for tool in make_tools(case.entry["function"])]


def among(tools, others, count, layout):
    chosen = {tool.name: tool for tool in tools}
    for tool in others:
        if len(chosen) < count:
            chosen.setdefault(tool.name, tool)
    listed = list(chosen.values())[::-1]
    if layout != "file by file":  # a partial object belongs to no module of the tool's
        listed = [replace(tool, function=functools.partial(tool.function)) for tool in listed]
    return random.Random(0).sample(listed, len(listed)) if layout == "shuffled" else listed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--out", required=True, type=Path, help="folder for results; a run resumes from it")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--tools", type=int, default=200)
    parser.add_argument("--layouts", default="their own,file by file,one file,shuffled")
    args = parser.parse_args()
    model, others = EmbeddedModel(args.model), distractors()
    wait(model.load())
    print("| Tools | Solved | Seconds for all cases |\n|---|---|---|")
    for name in args.layouts.split(","):

        def agent(file, instructions, name=name):
            tools = Agent(model, tools=[file]).tools
            tools = tools if name == "their own" else among(tools, others, args.tools, name)
            return Agent(model, tools=tools, instructions=instructions)

        tasks = sample(make_tasks(find_families(args.cases), agent, os.fspath(args.model)), args.sample)
        with tempfile.TemporaryDirectory() as empty, mock.patch.object(prefixes, "folder", lambda: Path(empty)):
            results = list(evaluate(tasks, args.out / name))
        total = summarise(results)[-1]
        print(f"| {name} | {total.share:.0%} of {len(results)} | {sum(r.seconds for r in results):.0f} |")


if __name__ == "__main__":
    main()
