"""`surehand tools`."""

import argparse
import json
from pathlib import Path
from typing import Any

from ..agent.toolset import Toolset
from ..bridges.registry import Alias, catalogue, load_tool, tool_names
from ..core.tools import Tool
from ..support.errors import UsageError
from ..toolbox.readiness import lacks
from . import tool_call
from .options import own_stdout, tool_sources
from .tool_reference import marks, reference, signature
from .trace import printable


def register(commands: Any) -> None:
    parser = commands.add_parser("tools", help="list the built-in tools, show your own, or call one")
    parser.add_argument("--tools", "-t", action="append", default=[], metavar="NAME,FILE.py", help="show these")
    parser.add_argument("--json", action="store_true", help="print their schemas")
    parser.set_defaults(command=_list)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    tool_call.register(actions)
    writer = actions.add_parser("reference", help="print the built-in tools' reference as Markdown")
    writer.add_argument("--out", type=Path, metavar="FILE.md", help="write it here instead")
    writer.set_defaults(command=_reference)


def _built_in() -> tuple[list[Tool], dict[str, str]]:
    """The tools that load, and why the others do not: one broken package must not hide the rest."""
    tools = []
    broken = {}
    for name in tool_names():
        try:
            tools.append(load_tool(name))
        except Exception as error:
            broken[name] = str(error) or type(error).__name__
    return tools, broken


def _alias(alias: Alias) -> str:
    if alias.keys and (lacking := lacks(alias.name)):
        return f"{alias.name} (lacks {', '.join(lacking)})"
    return alias.name


def _aliases(name: str) -> str:
    return ", ".join(_alias(item) for item in catalogue().values() if isinstance(item, Alias) and item.tool == name)


def _asked_names(sources: list[str]) -> dict[str, str]:
    """For each built-in tool, the name or alias that it was asked by."""
    items = [catalogue()[name] for name in sources if name in catalogue()]
    by_alias = {item.tool: item.name for item in items if isinstance(item, Alias)}
    return by_alias | {item.name: item.name for item in items}


def _describe(tool: Tool, asked_by: str | None) -> str:
    """`asked_by` is None for a tool of the user's own."""
    lacking = lacks(asked_by) if asked_by else []
    state = "not ready" if lacking else "ready"
    lines = [f"{signature(tool)}  [{marks(tool)}]  {state}", *tool.description.splitlines()]
    if lacking:
        lines.append(f"Lacks: {'; '.join(lacking)}")
    if asked_by and (aliases := _aliases(tool.name)):
        lines.append(f"Aliases: {aliases}")
    return "\n    ".join(lines)


def _list(args: argparse.Namespace) -> int:
    with own_stdout() as out:
        sources = tool_sources(args.tools)
        broken: dict[str, str] = {}
        if sources:
            tools = list(Toolset(sources).tools.values())
        else:
            tools, broken = _built_in()
        if args.json:
            print(json.dumps([tool.spec for tool in tools], indent=2), file=out)
            return 0
        asked = _asked_names(sources or tool_names())
        for tool in tools:
            print(printable(_describe(tool, asked.get(tool.name))), file=out)
        for name, reason in broken.items():
            print(printable(f"{name}  not ready\n    It does not load: {reason}"), file=out)
    return 0


def _reference(args: argparse.Namespace) -> int:
    text = reference()
    if not args.out:
        print(text, end="")
        return 0
    try:
        args.out.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise UsageError(f"Cannot write {args.out}: {error.strerror}. Check the path.") from error
    return 0
