"""The `surehand` command."""

import argparse
import io
import json
import logging
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..support.errors import SurehandError, UsageError
from . import ask, doctor, evaluate, facts, mcp, models, runs, serve, tokens, tools, tune


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("surehand", description="Make small open models use tools reliably and fast.")
    parser.add_argument("--version", action="version", version=f"surehand {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (ask, serve, tokens, runs, facts, tools, mcp, models, evaluate, tune, doctor):
        module.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            piped = os.name == "nt" and not stream.isatty()  # its code page may have no Chinese
            stream.reconfigure(encoding="utf-8" if piped else None, errors="replace")
    logging.basicConfig(format="%(message)s")
    args = build_parser().parse_args(argv)
    try:
        return args.command(args)
    except SurehandError as error:
        print(f"surehand: {error}", file=sys.stderr)
        if getattr(args, "json", False):
            print(json.dumps({"id": None, "status": "failed", "reason": str(error), "answer": "", "calls": []}))
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
