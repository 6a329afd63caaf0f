"""One life of an MCP server, or of a connection to one."""

import asyncio
import atexit
import functools
import logging
import os
import sys
import threading
import weakref
from collections import deque
from concurrent import futures
from contextlib import AsyncExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

from ..support.extras import require
from ..support.http.proxies import proxy_for
from ..support.redaction import unlogged
from .secrets import Hider

_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()


class Session:
    """It has its own thread, since the SDK's client must stay in the task that opened it."""

    def __init__(self, entry: dict[str, Any], hide: Hider) -> None:
        self._entry, self._hide = entry, hide
        self.loop, self._stop = asyncio.new_event_loop(), asyncio.Event()
        self.client: futures.Future[Any] = futures.Future()
        self.stderr: deque[str] = deque(maxlen=8)
        self.cause, self.users, self.retired = "", 0, False
        self.thread = threading.Thread(target=self._run, daemon=True, name="surehand-mcp")
        self.thread.start()
        _sessions.add(self)

    def stop(self) -> None:
        self.retired = True
        with suppress(RuntimeError):  # it has ended already
            self.loop.call_soon_threadsafe(self._stop.set)

    def _run(self) -> None:
        with unlogged(), asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            try:
                runner.run(self._live())
            except Exception as error:
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                self.cause = str(error) or type(error).__name__

    async def _live(self) -> None:
        async def connect() -> None:
            async with AsyncExitStack() as stack:
                transport = await self._transport(stack)
                client = require("mcp", "mcp").Client(transport, cache=None, validate_tool_results=False)
                self.client.set_result(await stack.enter_async_context(client))
                await self._stop.wait()

        async with require("anyio", "mcp").create_task_group() as group:
            group.start_soon(connect)
            await self._stop.wait()
            if not self.client.done():
                group.cancel_scope.cancel()

    async def _transport(self, stack: AsyncExitStack) -> Any:
        entry = self._entry
        if entry.get("type") == "sse":
            factory = functools.partial(_http_client, entry["url"])
            sse = require("mcp.client.sse", "mcp")
            return sse.sse_client(entry["url"], entry["headers"], httpx_client_factory=factory)
        if "url" in entry:
            timeout = require("httpx2", "mcp").Timeout(30, read=None)
            hooks = {"response": [_admitted]}
            client = _http_client(entry["url"], headers=entry["headers"], timeout=timeout, event_hooks=hooks)
            await stack.enter_async_context(client)
            return require("mcp.client.streamable_http", "mcp").streamable_http_client(entry["url"], http_client=client)
        words = entry["command"]
        if sys.platform != "win32" and not getattr(sys, "frozen", False):
            words = [sys.executable, "-I", "-S", str(Path(__file__).with_name("guard.py")), str(os.getpid()), *words]
        reading, writing = os.pipe()
        threading.Thread(target=self._listen, args=(reading,), daemon=True, name="surehand-mcp-log").start()
        sdk = require("mcp.client.stdio", "mcp")
        server = sdk.StdioServerParameters(command=words[0], args=words[1:], env=entry["env"], cwd=entry["cwd"])
        with open(writing, "w") as log:
            return nullcontext(await stack.enter_async_context(sdk.stdio_client(server, log)))

    def _listen(self, pipe: int) -> None:
        with open(pipe, encoding="utf-8", errors="replace") as lines:
            while line := lines.readline(10_000):
                self.stderr.append(self._hide(line).rstrip()[:300])
                logging.getLogger("surehand.mcp").debug("%s", self.stderr[-1])
        self.stop()  # it has gone, perhaps between two calls


def _http_client(url: str, **options: Any) -> Any:
    """The SDK takes only a client of httpx2, so this one shares just the choice of a proxy with ours."""
    httpx2 = require("httpx2", "mcp")
    return httpx2.AsyncClient(transport=httpx2.AsyncHTTPTransport(proxy=proxy_for(url)), **options)


async def _admitted(response: Any) -> None:
    if response.status_code in (401, 403) and response.request.method == "POST":  # the SDK would drop the status
        raise ConnectionError(f"HTTP {response.status_code}, so check the key in its headers")


@atexit.register
def _stop_all() -> None:
    for session in (sessions := list(_sessions)):
        session.stop()
    for session in sessions:
        session.thread.join(10)
