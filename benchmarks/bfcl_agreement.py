"""Count how often the verdicts of `surehand eval bfcl` agree with those of BFCL's own runner.

    python benchmarks/bfcl_agreement.py [RESULTS_FOLDER]

For every case outside the live sets, a scripted model gives the ground truth and seeded mutations of it.
Our verdict comes from the whole task. BFCL's comes from the functions with which its runner judges one
entry, given the calls in the task's transcript. Both end in the same checkers, so this tests all that we
put around them. Failing a call that breaks its schema is our own added rule, and is counted apart.

No model runs, and no case is printed. The multi-turn cases need `pip install mpmath`.
"""

import argparse
import ast
import copy
import itertools
import json
import random
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from surehand.core.messages import Call, current_turn
from surehand.core.model import Request
from surehand.evals.bfcl import CATEGORIES, make_tasks
from surehand.evals.bfcl.cases import Case, read_cases, read_lines
from surehand.evals.bfcl.package import SETS, download, load
from surehand.evals.results import read_results
from surehand.models.scripted import ScriptedModel

Turns = list[list[Call]]


class Runner:
    """BFCL's runner, less its imports, which need every vendor's SDK."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"json": json}
        self.serial = itertools.count()
        for module in (
            "constants.enums",
            "eval_checker.ast_eval.ast_checker",
            "eval_checker.multi_turn_eval.multi_turn_checker",
        ):
            self.names |= vars(load(module))
        with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(download(Path(scratch))) as wheel:
            for file in ("utils.py", "model_handler/utils.py", "eval_checker/eval_runner.py"):
                for node in ast.parse(wheel.read(f"bfcl_eval/{file}")).body:
                    if isinstance(node, ast.FunctionDef) and node.name.startswith(
                        ("_evaluate_single", "is_", "convert_to_function_call")
                    ):
                        exec(f"from __future__ import annotations\n{ast.unparse(node)}", self.names)
        self.handler = SimpleNamespace(
            decode_ast=lambda calls, *_, **__: calls,
            decode_execute=lambda calls, **_: self.names["convert_to_function_call"](calls),
        )

    def accepts(self, case: Case, turns: list[Any]) -> bool:
        names, start = self.names, (self.handler, case.id)
        end = (copy.deepcopy(case.entry), f"reference{next(self.serial)}", case.set)
        if case.set == "multi_turn_base":
            return names["_evaluate_single_multi_turn_entry"](*start, [[calls] for calls in turns], case.truth, *end)[
                "valid"
            ]
        if case.truth is None:
            return names["_evaluate_single_relevance_entry"](*start, turns[0], *end)["valid"]
        python = (names["Language"].PYTHON, names["ReturnFormat"].PYTHON)
        try:
            return names["_evaluate_single_ast_entry"](*start, turns[0], case.truth, *end, *python)["valid"]
        except (AttributeError, KeyError, TypeError):  # it trips over some values of the wrong shape
            return False


def functions(case: Case) -> list[Any]:
    files = load("constants.executable_backend_config").MULTI_TURN_FUNC_DOC_FILE_MAPPING
    docs = (read_lines(f"multi_turn_func_doc/{files[name]}") for name in case.entry.get("involved_classes", ()))
    return case.entry.get("function") or [function for doc in docs for function in doc]


def choose(value: Any) -> Any:
    """The ground truth lists the accepted values of each key, where "" allows leaving it out."""
    if isinstance(value, list):
        return [choose(item) for item in value]
    if not isinstance(value, dict):
        return value
    options = {key: [o for o in v if o != ""] if isinstance(v, list) else [v] for key, v in value.items()}
    return {key: choose(accepted[0]) for key, accepted in options.items() if accepted}


def ground_truth(case: Case) -> Turns:
    if case.set != "multi_turn_base":
        return [[Call(name, choose(values)) for call in case.truth or () for name, values in call.items()]]
    parameters = {function["name"]: function["parameters"]["properties"] for function in functions(case)}

    def parse(source: str) -> Call:
        node: Any = ast.parse(source, mode="eval").body
        pairs = [
            *zip(parameters[node.func.id], node.args, strict=False),
            *((k.arg, k.value) for k in node.keywords),
        ]
        return Call(node.func.id, {key: ast.literal_eval(value) for key, value in pairs})

    return [[parse(source) for source in turn] for turn in case.truth or ()]


def mutate(case: Case, truth: Turns, rng: random.Random) -> Turns:
    """Some mutations are harmless, such as another order or another letter case."""
    turns = copy.deepcopy(truth)
    calls, other = rng.choice(turns), rng.choice(functions(case))["name"]
    if not calls:
        calls += [Call(other)] * rng.randrange(3)
        return turns
    index = rng.randrange(len(calls))
    arguments = calls[index].arguments
    key = rng.choice([*arguments] or ["extra"])
    value = arguments.get(key)
    match rng.randrange(9):
        case 0:
            del calls[index]
        case 1:
            calls.append(calls[index])
        case 2:
            calls.reverse()
        case 3:
            calls[index] = Call(other, arguments)
        case 4:
            arguments.pop(key, None)
        case 5:
            arguments["extra"] = 1
        case 6:
            arguments[key] = value.upper() if isinstance(value, str) else str(value)
        case 7:
            arguments[key] = value * 2 if isinstance(value, str | int | float | list) else 0
        case _:
            arguments[key] = rng.choice([None, True, 1.5, "x", [], [1], {}])
    return turns


class Script:
    """Gives each turn's calls, all at once or else one in each reply, and then an answer."""

    def __init__(self) -> None:
        self.turns: Turns = []
        self.stepwise = False

    def __call__(self, request: Request) -> list[Call] | str:
        if not self.stepwise:
            return self.turns[0] or "No."
        calls = self.turns[sum(message.role == "user" for message in request.messages) - 1]
        step = sum(message.role == "assistant" for message in current_turn(request.messages))
        return calls[step : step + 1] or "Done."


def compare(runner: Runner, case: Case, problems: Sequence[str], transcript: Sequence[str]) -> Iterator[str]:
    """The columns that one output counts towards."""
    if any(problem.startswith(("not asked", "exhausted", "failed")) for problem in problems):
        yield "unfinished"
        return
    ours = all(problem.startswith("breaks schema") for problem in problems)
    theirs = runner.accepts(case, json.loads(transcript[-1])["calls"])
    yield "disagree" if ours != theirs else "both pass" if ours else "both fail"
    if ours and problems:
        yield "schema only"


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare our BFCL verdicts with those of BFCL's runner.")
    parser.add_argument("results", nargs="?", type=Path, help="also judge the calls recorded in this folder")
    parser.add_argument("--mutations", type=int, default=3, help="for each case (default: 3)")
    options = parser.parse_args()
    recorded = read_results(options.results) if options.results else []
    categories, script, runner = [name for name in CATEGORIES if name != "live"], Script(), Runner()
    cases = {case.id: case for category in categories for name in SETS[category] for case in read_cases(name)}
    model = ScriptedModel(script, context=1_000_000)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for task in make_tasks(model, categories, "all", ""):
        case, rng = cases[task.id], random.Random(task.id)
        truth, script.stepwise = ground_truth(case), task.kind == "multi-turn"
        for turns in [truth, *(mutate(case, truth, rng) for _ in range(options.mutations))]:
            script.turns = turns
            attempt, row = task.attempt(), f"{task.kind}, {'truth' if turns is truth else 'mutated'}"
            counts[row].update(compare(runner, case, attempt.problems, attempt.transcript))
            model.requests.clear()
    for result in recorded:
        if result.id in cases:
            counts[f"{result.kind}, recorded"].update(
                compare(runner, cases[result.id], result.problems, result.transcript)
            )
    counts["total"] = sum(counts.values(), Counter[str]())
    columns = ("both pass", "both fail", "disagree", "unfinished", "schema only")
    print(" " * 28 + "".join(f"{column:>13}" for column in columns))
    for row, count in counts.items():
        print(f"{row:28}" + "".join(f"{count[column]:13}" for column in columns))
    print('"schema only": those of "both pass" that we fail all the same, because a call breaks its schema.')
    return 1 if counts["total"]["disagree"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
