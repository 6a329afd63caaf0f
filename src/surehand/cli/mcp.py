"""`surehand mcp`."""

import argparse
import sys
from typing import Any, TextIO

from ..agent.toolset import Toolset
from ..core.media import File
from ..core.messages import Call
from ..core.tools import Context
from ..core.values import files_in
from ..support.errors import UsageError
from ..support.extras import require
from ..support.threads import wait
from .options import own_stdout, tool_sources


def register(commands: Any) -> None:
    parser = commands.add_parser("mcp", help="serve tools to an MCP client over stdio")
    add = parser.add_argument
    add("--tools", "-t", action="append", default=[], metavar="NAME,FILE.py", help="built-in names and Python files")
    add("--agent", "-a", metavar="FILE.toml", help="serve the tools of this agent")
    add("--yes", "-y", action="store_true", help="also serve the tools that need approval; asking is the client's job")
    parser.set_defaults(command=_serve)


def _serve(args: argparse.Namespace) -> int:
    from ..agent.file import read_agent_file
    from ..bridges.mcp_server import build_server

    with own_stdout() as out:
        options = read_agent_file(args.agent) if args.agent else {}
        toolset = Toolset([*options.get("tools", ()), *tool_sources(args.tools)])
        if not toolset.tools:
            raise UsageError("There is nothing to serve. Name some tools with --tools or --agent.")
        held = [tool.name for tool in toolset.tools.values() if tool.approval and not args.yes]
        tools = [tool for tool in toolset.tools.values() if tool.name not in held]
        advice = f"Left out, for lack of approval: {', '.join(held)}. If your client asks before each call, pass --yes."
        if not tools:
            raise UsageError(advice)
        if held:
            print(advice, file=sys.stderr)
        state: dict[Any, Any] = {}  # the client's whole stay is one conversation
        known: dict[File, None] = {}

        async def call_tool(_: Any, call: Call, files: tuple[File, ...]) -> Call:
            known.update(dict.fromkeys(files))
            context = Context(call_id=call.id, files=tuple(known), state=state)
            done, _ = await toolset.execute(
                call, toolset.bind(call, context), context, options.get("tool_timeout", 120)
            )
            known.update(dict.fromkeys(files_in(done.result)))
            return done

        wait(_over_stdio(build_server(lambda _: tools, call_tool), out))
    return 0


async def _over_stdio(server: Any, out: TextIO) -> None:
    with open(out.fileno(), "w", encoding="utf-8", newline="\n", closefd=False) as wire:
        stdout = require("anyio", "mcp").wrap_file(wire)
        async with require("mcp.server.stdio", "mcp").stdio_server(stdout=stdout) as streams:
            await server.run(*streams, server.create_initialization_options())
