"""The flags that describe an agent, shared by the commands that run one."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace
from typing import Any, TextIO

from ..agent import Agent
from ..core.run_state import RunState
from ..models import Model, RemoteModel, local_model
from ..models.escalating import EscalatingModel
from ..models.remote.key import EnvironmentKey, origin
from ..strategies.registry import NAMES
from ..support.errors import UsageError

_AGENT = ("instructions", "strategy", "memory", "max_steps", "max_seconds", "max_tokens")
_MODEL = ("model", "escalate", "temperature", "context", "threads", "adapter", "thinking")
FLAGS = ("agent", "tools", *_AGENT, *_MODEL)


def add_agent_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", "-a", metavar="FILE.toml", help="an agent in a file; other flags replace its settings")
    add("--tools", "-t", action="append", default=[], metavar="NAME,FILE.py", help="built-in names and Python files")
    add("--model", "-m", help="a preset, hub repository, path or URL (default: $SUREHAND_MODEL, or qwen3-4b)")
    add("--escalate", metavar="MODEL", help="a larger model, for the steps that the first is unsure of")
    add("--instructions", "-i", help="standing instructions for the model")
    add("--strategy", help=f"{', '.join(NAMES)} (default: functions)")
    add("--memory", choices=["window", "summary"], help="what becomes of old turns (default: window)")
    add("--max-steps", type=int, help="replies of the model in one turn (default: 10)")
    add("--max-seconds", type=float, help="time for one turn")
    add("--max-tokens", type=int, help="tokens generated in one turn")
    add("--temperature", type=float, help="default: 0")
    add("--context", type=int, help="tokens of context (default: 8192, or the server's)")
    add("--threads", type=int, help="CPU threads of the embedded model (default: the physical cores that are free)")
    add("--thinking", type=int, metavar="TOKENS", help="how much the embedded model may think a step (default: 0)")
    add(
        "--adapter",
        metavar="FILE",
        help="for the embedded model: a GGUF adapter, or `none` (default: the one that ships)",
    )


def tool_sources(values: list[str]) -> list[str]:
    names = (name.strip() for value in values for name in ([value] if os.path.isfile(value) else value.split(",")))
    return list(dict.fromkeys(filter(None, names)))


def flags(args: argparse.Namespace) -> dict[str, Any]:
    """What makes the same agent again, from any folder."""

    def absolute(name: str | None) -> str | None:
        return os.path.abspath(name) if name and os.path.exists(name) else name

    given = {name: getattr(args, name, None) for name in FLAGS}
    given["model"] = given["model"] or (None if args.agent else os.environ.get("SUREHAND_MODEL"))
    tools = [absolute(source) if source.endswith(".py") else source for source in tool_sources(args.tools)]
    return (
        given | {name: absolute(given[name]) for name in ("agent", "model", "escalate", "adapter")} | {"tools": tools}
    )


def _from_file(args: argparse.Namespace) -> dict[str, Any]:
    """Read once, since reading starts the file's MCP servers."""
    if "from_file" not in args:
        args.from_file = {}
        if args.agent:
            from ..agent.file import read_agent_file  # noqa: PLC0415 (pydantic and the bridges are slow to import)

            args.from_file = read_agent_file(args.agent)
    return args.from_file


def make_model(args: argparse.Namespace, **embedded: Any) -> Model:
    options = {key: value for key in ("temperature", "context") if (value := getattr(args, key)) is not None}

    thinking = {"thinking": args.thinking} if args.thinking else {}

    def make(name: str | Model, flag: str, adapter: str | None = None) -> Model:
        if isinstance(name, Model):
            if options or args.threads or adapter or thinking:
                raise UsageError(f"{args.agent} sets the model's options. Change them there, or pass {flag} too.")
            return name
        if name.startswith(("http://", "https://")):
            if thinking:
                raise UsageError("--thinking is for the embedded model. A server has settings of its own for it.")
            return RemoteModel(name, **options)
        chosen = {"adapter": None if adapter == "none" else adapter} if adapter else {}
        return local_model(name, threads=args.threads, **options, **embedded, **chosen, **thinking)

    named = args.model or _from_file(args).get("model") or os.environ.get("SUREHAND_MODEL", "")
    model = make(named, "--model", args.adapter)
    larger = args.escalate or _from_file(args).get("escalate")
    large = make(larger, "--escalate") if larger else None
    _settle_key(model, large, tool_sources(getattr(args, "offer_models", [])))
    return EscalatingModel(model, large) if large else model


def _settle_key(model: Model, large: Model | None, offered: list[str]) -> None:
    """Now, since a server loads its models in the order in which clients ask for them."""
    if isinstance(model, RemoteModel):
        EnvironmentKey().settle(model.url)
        return
    urls = [getattr(large, "url", ""), *offered, *(entry.partition("=")[2] for entry in offered)]
    if len(set(map(origin, urls)) - {""}) > 1:
        EnvironmentKey().settle("")


def agent_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for `Agent`, but for its model."""
    options = {name: value for name, value in _from_file(args).items() if name not in ("model", "escalate")}
    options |= {name: value for name in _AGENT if (value := getattr(args, name)) is not None}
    return options | {"tools": [*options.get("tools", ()), *tool_sources(args.tools)]}


def make_agent(args: argparse.Namespace, model: Model, **overrides: Any) -> Agent:
    return Agent(model, **agent_options(args) | overrides)


def agent_of(run: RunState, **overrides: Any) -> Agent:
    """The agent of a stored run that the command line or its server began. It moves to that run's folder."""
    try:
        os.chdir(folder := run.setup.get("folder", "."))  # a call's relative paths were meant for there
    except OSError as error:
        raise UsageError(f"Run {run.id} began in {folder}, which is gone. Restore that folder.") from error
    begun = argparse.Namespace(**dict.fromkeys(FLAGS) | run.setup["flags"])
    agent = make_agent(begun, make_model(begun), **overrides)
    if chosen := run.setup.get("choice"):  # a server's client may have had only some of a file's tools
        names = [tool.name for tool in agent.tools if tool.name in chosen["tools"]]
        agent.config = replace(agent.config, toolset=agent.config.toolset.only(names))
    return agent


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
