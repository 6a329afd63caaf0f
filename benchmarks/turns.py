"""A conversation of 200 turns: the time of a turn and the size of its prompt, as it goes on."""

import argparse
import statistics
import time

from surehand import Agent
from surehand.events import Compacted, Said
from surehand.models import EmbeddedModel


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="granite-350m")
    parser.add_argument("--context", type=int, default=2048)
    parser.add_argument("--memory", default="window")
    parser.add_argument("--turns", type=int, default=200)
    args = parser.parse_args()
    agent = Agent(EmbeddedModel(args.model, context=args.context), tools=["calculator"], memory=args.memory)
    agent.run("What is 2 + 2?")
    run, rows = None, []
    print("| Turns | Mean seconds | Largest prompt | Compactions | Right |\n|---|---|---|---|---|")
    for turn in range(1, args.turns + 1):
        started = time.perf_counter()
        run = agent.run(f"What is {turn + 100} times 7?", after=run)
        prompt = max(event.usage.prompt for event in run.events if isinstance(event, Said))
        right = str((turn + 100) * 7) in run.answer.replace(",", "")
        rows.append((time.perf_counter() - started, prompt, sum(isinstance(e, Compacted) for e in run.events), right))
        if len(rows) == args.turns // 4:
            seconds, prompts, compactions, rights = zip(*rows, strict=True)
            figures = f"{statistics.mean(seconds):.2f} | {max(prompts)} | {sum(compactions)} | {sum(rights)}"
            print(f"| {turn - len(rows) + 1} to {turn} | {figures} |", flush=True)
            rows = []


if __name__ == "__main__":
    main()
