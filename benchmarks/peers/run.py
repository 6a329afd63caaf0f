"""Run Surehand and its peers on the same cases and the same GGUF, and compare them."""

import argparse
import functools
import hashlib
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from unittest import mock

import figures
from command import make_parser, run_command
from peers import CRASHED, PEERS, TIMED_OUT, Adapter
from server import CONTEXT, MAX_TOKENS, STEPS, check, gateway, serve

import surehand
from surehand.agent import Agent
from surehand.core.model import Request
from surehand.evals.results import Attempt, Result, Task, evaluate, read_results, sample
from surehand.evals.suites import find_families, make_tasks
from surehand.models import EmbeddedModel
from surehand.models.embedded import prefixes
from surehand.models.embedded.llama import library_path
from surehand.models.weights.adapters import training_of
from surehand.models.weights.library import fetch
from surehand.support.errors import UsageError
from surehand.support.threads import wait

VIA, ADAPTED = " via gateway", " with our adapter"
NAMES = [*PEERS, "surehand"]
ROWS = [*(name + via for name in PEERS for via in ("", ADAPTED, VIA)), "surehand"]


class CappedModel(EmbeddedModel):
    """Its replies are no longer than the peers' may be."""

    def generate(self, request: Request):
        return super().generate(replace(request, max_tokens=min(request.max_tokens, MAX_TOKENS)))


def within(timeout: float, attempt: Callable[[], Attempt]) -> Attempt:
    """Surehand's attempt, under the peers' rules for crashes and time-outs."""
    started = time.monotonic()
    try:
        done = attempt()
    except Exception as error:
        return Attempt([f"{CRASHED}: {type(error).__name__}"], [str(error)])
    return replace(done, problems=[TIMED_OUT, *done.problems]) if time.monotonic() - started > timeout else done


def record(name: str, tasks: list[Task], out: Path, prepare: Callable[[], None]) -> list[Result]:
    results = []
    prepare()
    for result in evaluate(tasks, out / name):
        results.append(result)
        verdict = "solved" if result.solved else "failed"
        print(
            f"{name} [{len(results)}/{len(tasks)}] {result.id} {result.seconds:.1f} s {verdict}",
            file=sys.stderr,
        )
        prepare()
    return results


def stamp(path: Path) -> tuple[str, int]:
    return str(path.resolve()), path.stat().st_size


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def own_source() -> str:
    package = Path(surehand.__file__).parent
    return digest(*sorted(package.rglob("*.py")), *sorted(package.rglob("*.gguf"))) + repr(stamp(library_path()))


def compare(args: argparse.Namespace) -> None:
    families, gguf = find_families(args.cases), fetch(args.model)
    model = CappedModel(gguf, context=CONTEXT, threads=args.threads)

    @functools.cache
    def agent(tools: Path | None, instructions: str) -> Agent:
        limits = {"max_steps": STEPS, "max_seconds": args.timeout}
        return Agent(model, tools=[tools] if tools else [], instructions=instructions, **limits)

    setup = repr((stamp(gguf), args.threads, args.timeout, CONTEXT, MAX_TOKENS, STEPS))
    tasks = sample(make_tasks(families, agent, setup), args.sample)
    cases = {case.id: case for family in families for case in family.cases}
    tools = {c.id: agent(family.tools, c.instructions).tools for family in families for c in family.cases}
    args.out.mkdir(parents=True, exist_ok=True)
    if (note := args.out / "model.txt").exists() and note.read_text("utf-8") != str(gguf.resolve()):
        raise UsageError(f"{args.out} holds results for {note.read_text('utf-8')}. Use another folder.")
    note.write_text(str(gguf.resolve()), "utf-8")

    results = {}
    lora = training_of(gguf, "auto").adapter if args.adapted else None
    if args.adapted and not lora:
        raise UsageError(f"No adapter ships for {args.model}. Leave --adapted out.")
    if peers := {name: PEERS[name] for name in args.peers if name in PEERS}:
        start = functools.partial(serve, args.server, gguf, args.template, args.threads, lora)
        if args.gateway:
            start = functools.partial(gateway, gguf, args.threads)
        else:
            with start() as server:
                check(server)
        for peer in peers.values():
            peer.install()
    for name, peer in peers.items():
        served = own_source() if args.gateway else stamp(args.server)
        depends = repr((peer, peer.source(), served, args.template and args.template.read_bytes()))
        depends += digest(lora) if lora else ""
        name += VIA * args.gateway + ADAPTED * args.adapted
        with start() as server:  # a new one for each peer, so that none inherits a prefix cache
            adapter = Adapter(peer, server, args.out / name, args.timeout)
            attempts = {t.id: functools.partial(adapter.attempt, tools[t.id], cases[t.id]) for t in tasks}
            own = [replace(task, attempt=attempts[task.id], setup=task.setup + depends) for task in tasks]
            try:
                results[name] = record(name, own, args.out, adapter.prepare)
            finally:
                adapter.stop()
    if "surehand" in args.peers:
        if peers and library_path().resolve().parent != args.server.resolve().parent:
            print(
                f"Times may not compare: Surehand's engine, {library_path()}, is not beside the server.",
                file=sys.stderr,
            )
        depends = own_source()
        own = [
            replace(t, attempt=functools.partial(within, args.timeout, t.attempt), setup=t.setup + depends)
            for t in tasks
        ]
        with (
            tempfile.TemporaryDirectory() as empty,
            mock.patch.object(prefixes, "folder", lambda: Path(empty)),
        ):
            results["surehand"] = record("surehand", own, args.out, lambda: wait(model.load()))

    for name in ROWS:  # those of earlier runs: the newest result for each of this run's cases
        if name not in results and (args.out / name / "results.jsonl").exists():
            newest = {result.id: result for result in read_results(args.out / name)}
            results[name] = [newest[task.id] for task in tasks if task.id in newest]
    results = {name: results[name] for name in ROWS if results.get(name)}
    (args.out / "chart.svg").write_text(figures.chart(results), "utf-8")
    print(figures.table(results, cases))


def main() -> None:
    parser = make_parser(__doc__, NAMES, timeout=60)
    parser.add_argument("cases", nargs="+", type=Path, help="files of cases, or folders with cases.jsonl and tools.py")
    served = parser.add_mutually_exclusive_group().add_argument
    served("--gateway", action="store_true", help="the peers talk to `surehand serve` in place of llama-server")
    served("--adapted", action="store_true", help="llama-server applies Surehand's adapter for the peers")
    run_command(parser, compare)


if __name__ == "__main__":
    main()
