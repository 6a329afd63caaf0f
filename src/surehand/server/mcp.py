"""The hub over MCP's streamable HTTP. It keeps no sessions, so each request stands on its own token."""

import asyncio
from importlib.util import find_spec
from typing import Any

from fastapi import HTTPException
from starlette.types import Receive, Scope, Send

from ..bridges.mcp_server import build_server
from ..core.media import File
from ..core.messages import Call
from ..core.tools import Tool
from ..core.values import files_in
from ..support.errors import ToolError
from ..support.extras import install_command, require
from .hub import Hub

_KEPT = 64  # files of a client's results that it can name again


class Mcp:
    """An ASGI app. The SDK is slow to import, so it starts with the first request."""

    def __init__(self, hub: Hub, body_bytes: int) -> None:
        self._hub = hub
        self._body_bytes = body_bytes
        self._manager: Any = None
        self._ready = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not find_spec("mcp"):
            raise HTTPException(501, f"This server lacks MCP. Its operator adds it with: {install_command('mcp')}")
        self._task = self._task or asyncio.create_task(self._run())
        await self._ready.wait()
        if self._task.done():
            self._task.result()
        await self._manager.handle_request(scope, receive, send)

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def _run(self) -> None:
        try:
            self._manager = await asyncio.to_thread(self._make_manager)
            async with self._manager.run():
                self._ready.set()
                await asyncio.Future()
        finally:
            self._ready.set()

    def _make_manager(self) -> Any:
        manager = require("mcp.server.streamable_http_manager", "mcp").StreamableHTTPSessionManager
        server = build_server(self._list_tools, self._call_tool)
        return manager(server, stateless=True, max_request_body_size=self._body_bytes)

    def _list_tools(self, context: Any) -> list[Tool]:
        return [tool for tool in self._hub.tools(context.request.state.tools) if not tool.approval]  # nobody to ask

    async def _call_tool(self, context: Any, call: Call, sent: tuple[File, ...]) -> Call:
        owner = context.request.state.owner
        kept = self._hub.state(owner).setdefault(Mcp, [])
        try:
            done, _ = await self._hub.call(context.request, call, [*kept, *sent])
        except HTTPException as error:
            raise ToolError(error.detail) from error
        kept[:] = [*kept, *files_in(done.result)][-_KEPT:]
        return done
