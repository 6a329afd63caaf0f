"""HTTP to a model server: retries, streams, and errors that say what to do."""

import json
import re
from collections.abc import AsyncGenerator
from typing import Any

import httpx

from ...support.errors import ContextOverflow, ModelError
from ...support.http.client import async_client, bearer
from ...support.http.exchange import TooLarge, limited_chunks
from ...support.http.retries import TRANSIENT_STATUSES, Retries
from ...support.redaction import redact

MAX_BYTES = 64_000_000  # in one reply
MAX_WAIT = 60  # seconds before a retry
_TRANSIENT = TRANSIENT_STATUSES | {409, 529}  # model servers also say with these that they are busy
_EVENT_FIELDS = (b":", b"event:", b"id:", b"retry:")  # the lines of server-sent events that hold no data
_OVERFLOW = re.compile(r"context[ _](size|length|window)|too long|exceeds? .*(context|session_len)", re.IGNORECASE)
_NO_TOOLS = re.compile(
    r"not support tool|tools? .*(unsupported|not supported)|(unsupported|unknown|unrecognized).*tools"
    r"|--jinja|tool.call.parser",
    re.IGNORECASE,
)


class ServerError(ModelError):
    def __init__(self, text: str, status: int, message: str) -> None:
        super().__init__(text)
        self.status = status
        self.message = message

    @property
    def refuses_tools(self) -> bool:
        return bool(_NO_TOOLS.search(self.message))

    @property
    def is_transient(self) -> bool:
        return self.status in _TRANSIENT and not self.refuses_tools


def _error_in(data: Any) -> str | None:
    """The message in any of the shapes that servers give errors."""
    if not isinstance(data, dict):
        return None
    error = data.get("error") or data.get("detail")
    if not error and data.get("object") == "error":
        error = data
    if not error:
        return None
    if isinstance(error, dict):
        return str(error.get("message") or error)
    return str(error)


def _parse(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


class Transport:
    def __init__(self, url: str, key: str, timeout: float, retries: int, withheld: str = "") -> None:
        """`withheld` is why this server does not get the environment's key."""
        self.url = url
        self.root = url.removesuffix("/v1")
        self._key = key
        self._timeout = timeout
        self._retries = retries
        self._withheld = withheld

    def _client(self, timeout: float) -> httpx.AsyncClient:
        """One for each request, since a client is bound to the event loop that first used it."""
        return async_client(self.url, timeout, headers=bearer(self._key))

    def _error(self, status: int, message: str) -> ModelError:
        one_line = " ".join(redact(message, [self._key]).split())
        message = one_line[:300].rstrip(".")
        if status in (401, 403):
            return ServerError(self._explain_refused_key(status), status, message)
        if status != 429 and _OVERFLOW.search(message):
            return ContextOverflow(
                f"The prompt exceeds the context of {self.url} ({message}): shorten it or raise the context."
            )
        cause = message if status == 200 else f"HTTP {status}: {message}"
        fix = "wait, or check your quota" if status == 429 else "check the model's options and the server's log"
        return ServerError(f"{self.url} reported an error ({cause}): {fix}.", status, message)

    def _explain_refused_key(self, status: int) -> str:
        if not self._withheld:
            return f"{self.url} refused the API key (HTTP {status}): pass a valid one as api_key= or SUREHAND_API_KEY."
        return (
            f"{self.url} needs a key (HTTP {status}), and SUREHAND_API_KEY was not sent: {self._withheld}. "
            "Give this server its own, as RemoteModel(url, api_key=...) or as api_key in an agent file. "
            "If that key is this server's, set SUREHAND_MODEL to its URL."
        )

    def _unreachable(self, error: httpx.HTTPError) -> ModelError:
        if isinstance(error, httpx.ReadTimeout):
            return ModelError(f"{self.url} was silent for too long: check the server, or raise timeout=.")
        return ModelError(
            f"Cannot reach {self.url} ({type(error).__name__}): start the server, or correct the host and port."
        )

    async def probe(self, url: str, body: Any = None) -> dict[str, Any]:
        """The JSON object at `url`, or an empty one if the server has none there."""
        try:
            async with self._client(min(30, self._timeout)) as client:
                response = await client.request("POST" if body else "GET", url, json=body)
        except httpx.HTTPError as error:
            raise self._unreachable(error) from error
        if response.status_code == 401 and url.endswith("/models"):
            raise self._error(401, "")
        data = _parse(response.content)
        if not response.is_success or not isinstance(data, dict):
            return {}
        if _error_in(data):
            return {}
        return data

    async def stream(self, url: str, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any], None]:
        """The reply's JSON objects. A request is repeated only while none of them has been passed on."""
        retries = Retries(self._retries, max_wait=MAX_WAIT)
        has_begun = False
        while True:
            try:
                async with self._client(self._timeout) as client, client.stream("POST", url, json=body) as response:
                    if response.is_success:
                        async for data in self._objects(response):
                            has_begun = True
                            yield data
                        return
                    await response.aread()
            except TooLarge:
                raise ModelError(
                    f"{self.url} sent more than {MAX_BYTES:,} bytes in one reply: set max_tokens."
                ) from None
            except httpx.HTTPError as error:
                if has_begun:
                    raise ModelError(
                        f"{self.url} broke off its reply: check the server's log, and ask again."
                    ) from error
                was_silent = isinstance(error, httpx.ReadTimeout)
                if was_silent or not await retries.wait_async():
                    raise self._unreachable(error) from error
            else:
                await self._wait_or_raise(response, retries)

    async def _wait_or_raise(self, refusal: httpx.Response, retries: Retries) -> None:
        text = refusal.content.decode(errors="replace")
        failure = self._error(refusal.status_code, _error_in(_parse(text)) or text)
        is_transient = isinstance(failure, ServerError) and failure.is_transient
        if not is_transient or not await retries.wait_async(refusal):
            raise failure

    async def _objects(self, response: httpx.Response) -> AsyncGenerator[dict[str, Any], None]:
        """Reads server-sent events, JSON lines and one plain JSON body alike."""
        pending: list[bytes] = []
        async for line in _lines(response):
            payload = line.removeprefix(b"data:")
            if payload.strip() == b"[DONE]":
                yield {"done": True}
                return
            if not line.strip() or line.startswith(_EVENT_FIELDS):
                continue
            pending.append(payload.removeprefix(b"error:"))
            data = _finished_object(pending)
            if data is None:
                continue
            pending.clear()
            if line.startswith(b"error:"):
                data = {"error": data}
            if message := _error_in(data):
                raise self._error(200, message)
            yield data
        if pending:
            raise ServerError(
                f"{self.url} sent something other than JSON: check that it is a model server's URL.", 200, ""
            )


def _finished_object(lines: list[bytes]) -> dict[str, Any] | None:
    """An object that spans lines is parsed only at a closing brace, or a long one would take quadratic time."""
    may_be_finished = len(lines) == 1 or lines[-1].rstrip() in (b"}", b" }")
    if not may_be_finished:
        return None
    data = _parse(b"\n".join(lines))
    return data if isinstance(data, dict) else None


async def _lines(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """Split as bytes: httpx would also split at U+2028, which JSON strings may hold."""
    buffer = bytearray()
    async for chunk in limited_chunks(response, MAX_BYTES):
        buffer += chunk
        if b"\n" in chunk:
            *lines, buffer = buffer.split(b"\n")
            for line in lines:
                yield bytes(line)
    yield bytes(buffer)
