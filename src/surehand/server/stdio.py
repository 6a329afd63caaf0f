"""Serve tools to one MCP client over stdio."""

from typing import Any, TextIO

from ..agent.toolset import Toolset
from ..bridges.mcp_server import build_server
from ..core.context import Context
from ..core.media import File
from ..core.messages import Call
from ..core.tools import Tool
from ..core.values import files_in
from ..support.extras import require
from ..support.threads import wait


def serve_tools(toolset: Toolset, offered: list[Tool], timeout: float | None, out: TextIO) -> None:
    """Until the client closes stdin. Its whole stay is one conversation."""
    state: dict[Any, Any] = {}
    known: dict[File, None] = {}  # a set that keeps its order

    async def call_tool(_: Any, call: Call, files: tuple[File, ...]) -> Call:
        known.update(dict.fromkeys(files))
        context = Context(call_id=call.id, files=tuple(known), state=state)
        bound = toolset.bind(call, context)
        done, _seconds = await toolset.execute(call, bound, context, timeout)
        known.update(dict.fromkeys(files_in(done.result)))
        return done

    server = build_server(lambda _: offered, call_tool)
    wait(_run(server, out))


async def _run(server: Any, out: TextIO) -> None:
    with open(out.fileno(), "w", encoding="utf-8", newline="\n", closefd=False) as wire:
        stdout = require("anyio", "mcp").wrap_file(wire)
        async with require("mcp.server.stdio", "mcp").stdio_server(stdout=stdout) as streams:
            await server.run(*streams, server.create_initialization_options())
