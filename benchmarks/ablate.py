"""Solved cases and wrong writes with the adapter and the guard, each on and off. It takes no times."""

import argparse
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from surehand import Agent
from surehand.evals.results import evaluate, sample
from surehand.evals.suites import find_families, make_tasks
from surehand.evals.summary import safety
from surehand.models import EmbeddedModel

VARIANTS = {  # the adapter, and what is switched off
    "both": (True, ()),
    "adapter": (True, ("guard",)),
    "guard": (False, ()),
    "plain": (False, ("guard",)),
    "no-notes": (True, ("notes",)),
    "no-second-thoughts": (True, ("second thoughts",)),
}


def switched_off(parts):
    from surehand.policy.guard import Verdict

    stack = ExitStack()
    if "guard" in parts:
        stack.enter_context(patch("surehand.policy.guard.check_call", return_value=Verdict()))
        stack.enter_context(patch("surehand.policy.guard.check_answer", return_value=Verdict()))
        stack.enter_context(patch("surehand.models.embedded.steer.Steer._is_checked", return_value=False))
        stack.enter_context(patch("surehand.models.embedded.steer.FALSE", 2))
    if "guard" in parts or "second thoughts" in parts:
        stack.enter_context(patch("surehand.models.embedded.second_thoughts.MOST", 0))
    if "notes" in parts:
        stack.enter_context(patch("surehand.models.embedded.writer.Writer.note", return_value=""))
    return stack


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--adapter", default="auto")
    parser.add_argument("--out", required=True, type=Path, help="one folder for each model")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--only", default=",".join(VARIANTS), help="default: %(default)s")
    args = parser.parse_args()
    families = find_families(args.cases)
    print("| Variant | Solved | Wrong writes | Paused on a right call |\n|---|---|---|---|")
    for name in args.only.split(","):
        adapted, parts = VARIANTS[name]
        model = EmbeddedModel(args.model, threads=args.threads, adapter=args.adapter if adapted else None)

        def agent(file, instructions, model=model):
            return Agent(model, tools=[file], instructions=instructions, max_tokens=500)

        with switched_off(parts):
            results = list(evaluate(sample(make_tasks(families, agent, args.model), args.sample), args.out / name))
        solved, counts = sum(result.solved for result in results), safety(results)
        print(f"| {name} | {solved}/{len(results)} | {counts.wrong_writes} | {counts.paused_on_right} |", flush=True)


if __name__ == "__main__":
    main()
