"""How often the tools that a case needs are on the shortlist among 200. It runs no language model."""

import argparse
from pathlib import Path

from catalogue import among, distractors

from surehand import Agent, Call, Message
from surehand.evals.suites import find_families
from surehand.formats.compact import signature
from surehand.models import ScriptedModel
from surehand.models.embedding.likeness import likeness
from surehand.policy.shortlist import shortlist

BUDGET = 4096  # tokens: half of the default context


def trial(case, tools, meaning):
    """Whether each needed tool is shown by the time of its call, if the calls before it succeed; and how many are."""
    messages = [Message("system", case.instructions)] * bool(case.instructions)
    messages += [Message("user", question) for question in case.ask]
    for expected in case.calls:
        shown = shortlist(messages, tools, BUDGET, signature, meaning)[2]
        if expected.name not in {tool.name for tool in shown}:
            return False, len(shown)
        call = Call(expected.name, expected.arguments, result="ok")
        messages += [Message("assistant", "", (call,)), Message("tool", "ok", (call,))]
    return True, len(shown)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    args = parser.parse_args()
    others = distractors()
    families = [(Agent(ScriptedModel([]), tools=[each.tools]).tools, each.cases) for each in find_families(args.cases)]
    print("| Tools | By | All needed tools shown | Tools shown, mean |\n|---|---|---|---|")
    for layout in ("file by file", "shuffled"):
        catalogues = [(among(own, others, 200, layout), cases) for own, cases in families]
        for name, meaning in (("words", None), ("words and meaning", likeness)):
            trials = [trial(case, tools, meaning) for tools, cases in catalogues for case in cases if case.calls]
            found, shown = map(sum, zip(*trials, strict=True))
            print(f"| {layout} | {name} | {found}/{len(trials)} | {shown / len(trials):.0f} |", flush=True)


if __name__ == "__main__":
    main()
