"""`surehand mcp`."""

import argparse
import sys
from typing import Any

from ..agent.toolset import Toolset
from ..core.tools import Tool
from ..support.errors import UsageError
from .options import own_stdout, tool_sources


def register(commands: Any) -> None:
    parser = commands.add_parser("mcp", help="serve tools to an MCP client over stdio")
    add = parser.add_argument
    add("--tools", "-t", action="append", default=[], metavar="NAME,FILE.py", help="built-in names and Python files")
    add("--agent", "-a", metavar="FILE.toml", help="serve the tools of this agent")
    add("--yes", "-y", action="store_true", help="also serve the tools that need approval; asking is the client's job")
    parser.set_defaults(command=_serve)


def _serve(args: argparse.Namespace) -> int:
    from ..agent.file import read_agent_file  # noqa: PLC0415 (loads the bridges)
    from ..server.stdio import serve_tools  # noqa: PLC0415 (would slow the other commands)

    with own_stdout() as out:
        options = read_agent_file(args.agent) if args.agent else {}
        toolset = Toolset([*options.get("tools", ()), *tool_sources(args.tools)])
        tools = list(toolset.tools.values())
        if not tools:
            raise UsageError("There is nothing to serve. Name some tools with --tools or --agent.")
        if not args.yes:
            tools = _without_approval(tools)
        serve_tools(toolset, tools, options.get("tool_timeout", 120), out)
    return 0


def _without_approval(tools: list[Tool]) -> list[Tool]:
    held = [tool.name for tool in tools if tool.approval]
    advice = f"Left out, for lack of approval: {', '.join(held)}. If your client asks before each call, pass --yes."
    if len(held) == len(tools):
        raise UsageError(advice)
    if held:
        print(advice, file=sys.stderr)
    return [tool for tool in tools if not tool.approval]
