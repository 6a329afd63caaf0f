"""The flags that describe an agent, shared by the commands that run one."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any, TextIO

from ..agent import Agent
from ..models import EmbeddedModel, Model, RemoteModel


def add_agent_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--tools",
        "-t",
        action="append",
        default=[],
        metavar="NAME,FILE.py",
        help="built-in names and Python files",
    )
    add(
        "--model",
        "-m",
        help="a preset, hub repository, path or URL (default: $SUREHAND_MODEL, or the best preset)",
    )
    add("--instructions", "-i", default="", help="standing instructions for the model")
    add("--strategy", default="functions", help="how the model works with tools (default: functions)")
    add("--max-steps", type=int, default=10, help="replies of the model in one turn (default: 10)")
    add("--max-seconds", type=float, help="time for one turn")
    add("--max-tokens", type=int, help="tokens generated in one turn")
    add("--temperature", type=float, help="default: 0")
    add("--context", type=int, help="tokens of context (default: 8192, or the server's)")
    add("--threads", type=int, help="CPU threads of the embedded model (default: the usable physical cores)")


def tool_sources(values: list[str]) -> list[str]:
    names = (name.strip() for value in values for name in ([value] if os.path.isfile(value) else value.split(",")))
    return list(dict.fromkeys(filter(None, names)))


def make_model(args: argparse.Namespace) -> Model:
    name = args.model or os.environ.get("SUREHAND_MODEL", "")
    options = {key: value for key in ("temperature", "context") if (value := getattr(args, key)) is not None}
    if name.startswith(("http://", "https://")):
        return RemoteModel(name, **options)
    return EmbeddedModel(name, threads=args.threads, **options)


def make_agent(args: argparse.Namespace, model: Model, **overrides: Any) -> Agent:
    names = ("instructions", "strategy", "max_steps", "max_seconds", "max_tokens")
    options = {name: getattr(args, name) for name in names}
    options["tools"] = tool_sources(args.tools)
    return Agent(model, **options | overrides)


@contextmanager
def own_stdout() -> Iterator[TextIO]:
    """Yield the real stdout. Whatever tools and their child processes print goes to stderr meanwhile."""
    out: TextIO = sys.stdout
    with ExitStack() as stack:
        if sys.stdout is sys.__stdout__:
            out.flush()
            out = stack.enter_context(open(os.dup(1), "w", encoding=out.encoding, errors="replace"))
            stack.callback(os.dup2, out.fileno(), 1)
            os.dup2(2, 1)
        stack.enter_context(redirect_stdout(sys.stderr))
        yield out
