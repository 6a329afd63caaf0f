"""Stay connected to one MCP server, and start it again after it has died or hung."""

import asyncio
import threading
import time
import weakref
from collections.abc import Awaitable, Callable
from concurrent import futures
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ..support.errors import ToolError
from ..support.extras import require
from ..support.threads import checkpoint
from .mcp_session import Session
from .secrets import Hider

START_SECONDS = 120  # npx and uvx may have to download the server first


class Connection:
    """The server runs until `close`, or until nothing refers to this any more."""

    def __init__(self, name: str, entry: dict[str, Any]) -> None:
        self._errors = require("mcp.shared.exceptions", "mcp")
        self.label, self._entry = f"The MCP server {name!r}", entry
        query = dict(parse_qsl(urlsplit(entry.get("url", "")).query))
        self.hide = Hider(entry.get("env", {}), entry.get("headers", {}), query)
        self._lock = threading.Lock()
        self._session: Session | None = None

    def close(self) -> None:
        if session := self._session:
            session.stop()
            session.thread.join(10)

    def _enter(self) -> Session:
        with self._lock:
            if (session := self._session) is None or session.retired or not session.thread.is_alive():
                if session and not session.users:
                    self.close()  # it may hold a port or a lock that the next one needs
                session = self._session = Session(self._entry, self.hide)
                weakref.finalize(self, session.stop)
            session.users += 1
            return session

    def request(self, send: Callable[[Any], Awaitable[Any]], timeout: float | None) -> Any:
        """What `send` gets from the SDK's client. It is sent again only if the server has refused it unread."""
        for _ in range(2):
            with suppress(self._errors.SessionNotFoundError):
                return self._request(send, timeout)
        raise ToolError(f"{self.label} keeps forgetting its session. Try again later.")

    def _request(self, send: Callable[[Any], Awaitable[Any]], timeout: float | None) -> Any:
        async def sent(client: Any) -> Any:
            return await send(client)

        session, answered, reply = self._enter(), False, None
        try:
            client = self._await(session, session.client, START_SECONDS)
            reply = asyncio.run_coroutine_threadsafe(sent(client), session.loop)
            result, answered = self._await(session, reply, timeout), True
            return result
        except self._errors.SessionNotFoundError:
            raise
        except (self._errors.ConnectionClosedError, futures.CancelledError) as error:
            raise self._lost(session, str(error)) from None
        except (self._errors.MCPError, ValueError) as error:  # the second is a reply that breaks the protocol
            answered = True
            raise ToolError(f"{self.label} reports: {self.hide(str(error))[:1000]}") from None
        finally:
            with self._lock:
                session.users -= 1
                session.retired |= not answered
                if reply and not session.loop.is_closed():
                    reply.cancel()
                if session.retired and not session.users:  # other calls under way may finish first
                    session.stop()

    def _await(self, session: Session, future: "futures.Future[Any]", seconds: float | None) -> Any:
        started = time.monotonic()
        while not futures.wait([future], 0.05).done:
            checkpoint()
            if not session.thread.is_alive():
                raise self._lost(session, "")
            if seconds and time.monotonic() - started > seconds:
                raise ToolError(
                    f"Timed out after {seconds:g} s. {self.label} did not answer, and the call may have taken effect."
                    if session.client.done()
                    else f"{self.label} did not start in {seconds:g} s. {self._said(session)}".strip()
                )
        return future.result()

    def _lost(self, session: Session, cause: str) -> ToolError:
        cause = self.hide(session.cause or cause or "Connection closed").rstrip(".")
        if url := self._entry.get("url"):
            cause = cause.replace(url, "its URL")
        if session.client.done():
            return ToolError(
                f"{self.label} stopped ({cause}). The call may have taken effect; the next one restarts it."
            )
        return ToolError(
            f"{self.label} {'cannot be reached' if url else 'did not start'} ({cause}). {self._said(session)}"
        )

    def _said(self, session: Session) -> str:
        return "It printed:\n" + "\n".join(session.stderr) if session.stderr else "Check its command or URL."
