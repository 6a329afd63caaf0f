"""Solved cases with each technique switched off in turn.

Logits are kept on disk by the tokens before them, so a variant pays only for where it differs. It takes no times.
"""

import argparse
import array
import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from surehand import Agent
from surehand.evals.results import evaluate, sample
from surehand.evals.suites import find_families, make_tasks
from surehand.formats.profiles import PROMPTED, Profile
from surehand.models import EmbeddedModel
from surehand.models.embedded.switches import SWITCHES

OFF = Profile("off", review=False)
VARIANTS = {  # changes to the profile, then to the agent
    "all on": ({}, {}),
    **{name: ({name: getattr(OFF, name)}, {}) for name in SWITCHES},
    "all off": ({name: getattr(OFF, name) for name in SWITCHES}, {}),
    "excerpts": ({}, {"max_result_tokens": 10**6}),
    "own tool list": ({name: getattr(PROMPTED, name) for name in ("lists_tools", "result_role", "result_format")}, {}),
}


def remember_logits(engine, folder):
    folder.mkdir(parents=True, exist_ok=True)
    compute = engine.evaluate

    def recall(tokens, at=()):
        files = [folder / hashlib.md5(array.array("i", tokens[:n]).tobytes()).hexdigest() for n in at]
        if not (files and all(file.exists() for file in files)):
            for file, row in zip(files, compute(tokens, at), strict=True):
                if not file.exists():
                    (row - row.max()).astype(np.float16).tofile(file)
        return [np.fromfile(file, np.float16).astype(np.float32) for file in files]

    engine.evaluate = recall


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--out", required=True, type=Path, help="one folder for each model; it takes a few GB")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--only", help=f"some of: {','.join(VARIANTS)}")
    args = parser.parse_args()
    model = EmbeddedModel(args.model, threads=args.threads, cache_bytes=10**10)
    runner, families, solved = model._load(), find_families(args.cases), {}
    remember_logits(runner.engine, args.out / "logits")
    profile = runner.renderer.profile
    print("| Without | Solved | Lost / won |\n|---|---|---|")
    for name in ["all on", *(args.only.split(",") if args.only else list(VARIANTS)[1:])]:
        switches, options = VARIANTS[name]
        runner.renderer.profile = replace(profile, **switches)
        if name in SWITCHES and runner.renderer.profile == profile:
            continue

        def agent(file, instructions, options=options):
            return Agent(model, tools=[file], instructions=instructions, max_tokens=500, **options)

        tasks = sample(make_tasks(families, agent, args.model), args.sample)
        solved[name] = {result.id for result in evaluate(tasks, args.out / name) if result.solved}
        lost, won = solved["all on"] - solved[name], solved[name] - solved["all on"]
        print(f"| {name} | {len(solved[name])}/{len(tasks)} | {len(lost)} / {len(won)} |", flush=True)


if __name__ == "__main__":
    main()
