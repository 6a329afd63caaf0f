"""`surehand run`, `chat` and `resume`."""

import argparse
import functools
import importlib
import json
import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..agent import Agent
from ..agent.admission import INTERRUPTED, OVERTAKES
from ..agent.decisions import check_is_current, needs_result
from ..core.media import attach
from ..core.run import Run, state_of
from ..store.runs import default_store
from ..support.errors import UsageError
from .options import add_agent_flags, agent_of, agent_options, flags, make_agent, make_model, own_stdout
from .runs import add_store_flag, open_store
from .trace import Trace, printable, say

EXIT_CODES = {"answered": 0, "failed": 1, "paused": 3, "exhausted": 4, "cancelled": 130}


def register(commands: Any) -> None:
    run = commands.add_parser("run", help="answer one question")
    run.add_argument("question", help="the question, or - to read it from stdin")
    chat = commands.add_parser("chat", help="hold a conversation")
    for parser in (run, chat):
        add_agent_flags(parser)
        parser.add_argument("--file", "-f", action="append", default=[], metavar="PATH", help="attach a file")
        parser.add_argument("--after", metavar="ID", help="go on from a stored run")
        parser.add_argument("--no-store", action="store_true", help="keep no record of the conversation")
    resume = commands.add_parser("resume", help="carry on a run that was paused or interrupted")
    resume.add_argument("id")
    resume.add_argument("--call", metavar="ID", help="the call that is decided; needed after a run's first decision")
    verdict = resume.add_mutually_exclusive_group().add_argument
    verdict("--approve", action="store_const", const=True, help="run the pending call")
    verdict("--reject", action="store_const", const=False, dest="approve", help="do not run it")
    verdict("--arguments", metavar="JSON", help="run it with these arguments changed")
    verdict("--result", metavar="TEXT", help="do not run it, and give the model this result")
    for parser, command in ((run, _run), (chat, _chat), (resume, _resume)):
        add_store_flag(parser)
        parser.add_argument("--yes", "-y", action="store_true", help="approve calls, except repeats and overlaps")
        parser.add_argument("--verbose", "-v", action="store_true", help="after each turn, show its prompts and checks")
        parser.set_defaults(command=command)
    for parser in (run, resume):
        parser.add_argument("--json", action="store_true", help="print the run as one JSON object")


def _input(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        print(file=sys.stderr)
        raise EOFError
    return line.strip()


def _edits(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise UsageError('Give the arguments to change as a JSON object, such as {"amount": 20}.') from error


def _decide(agent: Agent, run: Run, yes: bool) -> Run:
    """`--yes` neither stands in for a result, nor repeats or overtakes a call that may be taking effect."""
    [call] = run.pending
    if needs_result(agent.config, state_of(run)):
        return agent.resume(run, results={call.id: _input(f"Result of {printable(str(call))}: ")})
    if run.reason.endswith((INTERRUPTED, OVERTAKES)):
        yes = False
    if yes:
        return agent.resume(run, approve=True)
    if not run.reason.endswith("needs approval."):
        say(run.reason, "33", 2000)
    choice = _input(f"Allow {printable(str(call))}? [y/N/e to edit] ").lower()
    if choice not in ("e", "edit"):
        return agent.resume(run, approve=choice in ("y", "yes", "是"))
    try:
        return agent.resume(run, arguments=_edits(_input("Arguments to change, as JSON: ")))
    except UsageError as error:
        say(str(error), "31", 2000)
        return run


def _turn(agent: Agent, trace: Trace, start: Callable[[], Run], args: argparse.Namespace) -> Run:
    """Ask about each pending call. With nobody to ask, the run stays paused."""
    logging.getLogger("surehand.run").disabled = True  # the trace tells why a run ended
    trace.ended = None
    try:
        run = start()
        while run.pending:
            try:
                run = _decide(agent, run, args.yes)
            except EOFError:
                later = (
                    f"Decide with: surehand resume {run.id} --call {run.pending[0].id} "
                    "--approve or --reject (with the same --store, if you gave one)"
                    if agent.store
                    else "Answer on a terminal"
                )
                other = "" if args.yes or needs_result(agent.config, state_of(run)) else ", or pass --yes"
                say(f"paused: {run.reason} {later}{other}.", "33", 2000)
                break
    except KeyboardInterrupt:
        if trace.ended is None or trace.ended.status != "cancelled":
            raise
        return trace.ended.run
    if args.verbose and not run.error:
        print(printable(agent.explain(run)), file=sys.stderr)
    return run


def _agent(args: argparse.Namespace, trace: Trace) -> Agent:
    store = None if args.no_store else args.store or agent_options(args).get("store") or default_store()
    agent = make_agent(args, make_model(args), on_event=trace, store=store)
    agent.config = replace(agent.config, setup={"flags": flags(args), "folder": os.getcwd()})
    return agent


def _run(args: argparse.Namespace) -> int:
    with own_stdout() as out:
        trace = Trace(None if args.json else out)
        agent = _agent(args, trace)
        question = sys.stdin.read().strip("\ufeff \r\n") if args.question == "-" else args.question
        run = _turn(agent, trace, lambda: agent.run(question, after=args.after, files=args.file), args)
        if args.json:
            print(json.dumps(run.to_dict()), file=out)  # ASCII, so that it survives any encoding
    return EXIT_CODES[run.status]


def _resume(args: argparse.Namespace) -> int:
    store = open_store(args)
    stored = store.log.load(args.id)
    if "flags" not in stored.setup:
        raise UsageError(
            f"A program began run {args.id}, so only it has the tools. Call agent.resume({args.id!r}) there."
        )
    decision = {"call": args.call, "approve": args.approve, "arguments": args.arguments and _edits(args.arguments)}
    if args.result is not None:
        decision["results"] = {check_is_current(stored, args.call).id: args.result}
    with own_stdout() as out:
        trace = Trace(None if args.json else out)
        agent = agent_of(stored, on_event=trace, store=store)
        run = _turn(agent, trace, lambda: agent.resume(args.id, **decision), args)
        if trace.ended is None and not run.pending:  # it was over already
            trace(run.events[-1])
        if args.json:
            print(json.dumps(run.to_dict()), file=out)
    return EXIT_CODES[run.status]


def _chat(args: argparse.Namespace) -> int:
    trace = Trace(sys.stdout)
    agent, run, files = _agent(args, trace), args.after, list(map(attach, args.file))
    if interactive := sys.stdin.isatty():
        with suppress(ImportError):
            importlib.import_module("readline")  # gives input() line editing
        say(f"Tools: {', '.join(tool.name for tool in agent.tools) or 'none'}.")
        say("/file PATH attaches a file, /new starts over, /exit leaves.")
    code = 0
    with suppress(EOFError):
        while (question := input("you: " if interactive else "").strip()) not in ("/exit", "/quit"):
            if question == "/new":
                run = None
            elif question.startswith("/file "):
                try:
                    files.append(attach(question.removeprefix("/file ").strip("\"' ")))
                except UsageError as error:
                    say(str(error), "31", 2000)
            elif question:
                turn = _turn(agent, trace, functools.partial(agent.run, question, after=run, files=files), args)
                code = EXIT_CODES[turn.status]
                if turn.status != "failed" or turn.calls:  # otherwise its question would only fail the next turn too
                    run, files = turn, []
    return 0 if interactive else code
