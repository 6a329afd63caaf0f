"""`surehand run` and `surehand chat`."""

import argparse
import json
import logging
import sys
from contextlib import suppress
from typing import Any

from ..agent import Agent
from ..core.run import Run
from .options import add_agent_flags, make_agent, make_model, own_stdout
from .trace import Trace, printable, say

EXIT_CODES = {"answered": 0, "failed": 1, "paused": 3, "exhausted": 4, "cancelled": 130}


def register(commands: Any) -> None:
    run = commands.add_parser("run", help="answer one question")
    run.add_argument("question", help="the question, or - to read it from stdin")
    run.add_argument("--json", action="store_true", help="print the run as one JSON object")
    chat = commands.add_parser("chat", help="hold a conversation")
    for parser, command in ((run, _run), (chat, _chat)):
        add_agent_flags(parser)
        parser.add_argument("--yes", "-y", action="store_true", help="approve every call that needs approval")
        parser.set_defaults(command=command)


def _input(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        print(file=sys.stderr)
        raise EOFError
    return line.strip()


def _turn(agent: Agent, trace: Trace, question: str, after: Run | None, yes: bool) -> Run:
    """Ask about each call that needs approval. With nobody to ask, the run stays paused."""
    logging.getLogger("surehand.run").disabled = True  # the trace tells why a run ended
    trace.ended = None
    try:
        run = agent.run(question, after=after)
        while run.pending:
            try:
                approve = yes or _input(f"Allow {printable(str(run.pending[0]))}? [y/N] ").lower() in (
                    "y",
                    "yes",
                    "是",
                )
            except EOFError:
                say(f"paused: {run.reason} Answer on a terminal, or pass --yes.", "33", 2000)
                break
            run = agent.resume(run, approve=approve)
    except KeyboardInterrupt:
        if trace.ended is None or trace.ended.status != "cancelled":
            raise
        return trace.ended.run
    return run


def _run(args: argparse.Namespace) -> int:
    with own_stdout() as out:
        trace = Trace(None if args.json else out)
        agent = make_agent(args, make_model(args), on_event=trace)
        question = sys.stdin.read().strip("\ufeff \r\n") if args.question == "-" else args.question
        run = _turn(agent, trace, question, None, args.yes)
        if args.json:
            print(json.dumps(run.to_dict()), file=out)  # ASCII, so that it survives any encoding
    return EXIT_CODES[run.status]


def _chat(args: argparse.Namespace) -> int:
    trace = Trace(sys.stdout)
    agent, run = make_agent(args, make_model(args), on_event=trace), None
    if interactive := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (line editing for input())
        say(f"Tools: {', '.join(tool.name for tool in agent.tools) or 'none'}. /new starts over, /exit leaves.")
    code = 0
    with suppress(EOFError):
        while (question := input("you: " if interactive else "").strip()) not in ("/exit", "/quit"):
            if question == "/new":
                run = None
            elif question:
                turn = _turn(agent, trace, question, run, args.yes)
                # A question that failed before anything happened would only fail the next turn too.
                run, code = turn if turn.status != "failed" or turn.calls else run, EXIT_CODES[turn.status]
    return 0 if interactive else code
