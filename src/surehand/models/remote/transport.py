"""HTTP to a model server: retries, streams, and errors that say what to do."""

import asyncio
import functools
import json
import re
import ssl
from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import urlsplit

import httpx

from ...support.content import LOOPBACK
from ...support.errors import ContextOverflow, ModelError

BACKOFF = 0.5  # seconds, doubled at each retry
MAX_BYTES = 64_000_000  # in one reply
_PASSING = (408, 409, 429, 500, 502, 503, 504, 529)
_OVERFLOW = re.compile(r"context[ _](size|length|window)|too long|exceeds? .*(context|session_len)", re.IGNORECASE)
_NO_TOOLS = re.compile(
    r"not support tool|tools? .*(unsupported|not supported)|(unsupported|unknown|unrecognized).*tools"
    r"|--jinja|tool.call.parser",
    re.IGNORECASE,
)


class ServerError(ModelError):
    def __init__(self, text: str, status: int, message: str) -> None:
        super().__init__(text)
        self.status, self.message = status, message

    @property
    def refuses_tools(self) -> bool:
        return bool(_NO_TOOLS.search(self.message))


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _error_in(data: Any) -> str | None:
    """The message in any of the shapes that servers give errors."""
    if not isinstance(data, dict):
        return None
    error = data.get("error") or data.get("detail") or (data if data.get("object") == "error" else None)
    return str(error.get("message") or error) if isinstance(error, dict) else error and str(error)


def _parse(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


class Transport:
    def __init__(self, url: str, key: str, timeout: float, retries: int, withheld: str = "") -> None:
        """`withheld` is why this server does not get the environment's key."""
        self._withheld = withheld
        self.url, self.root = url, url.removesuffix("/v1")
        self._key, self._timeout, self._retries = key, timeout, retries

    def _client(self, timeout: float) -> httpx.AsyncClient:
        """One for each request, since a client is bound to the event loop that first used it."""
        local = urlsplit(self.url).hostname in LOOPBACK  # never through a proxy
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        return httpx.AsyncClient(
            headers=headers, timeout=httpx.Timeout(timeout, connect=10), verify=_tls(), trust_env=not local
        )

    def error(self, status: int, message: str) -> ModelError:
        message = " ".join((message.replace(self._key, "[key]") if self._key else message).split())[:300].rstrip(".")
        if status in (401, 403) and self._withheld:
            text = (
                f"{self.url} needs a key (HTTP {status}), and SUREHAND_API_KEY was not sent: {self._withheld}. "
                "Give this server its own, as RemoteModel(url, api_key=...) or as api_key in an agent file. "
                "If that key is this server's, set SUREHAND_MODEL to its URL."
            )
        elif status in (401, 403):
            text = f"{self.url} refused the API key (HTTP {status}): pass a valid one as api_key= or SUREHAND_API_KEY."
        elif status != 429 and _OVERFLOW.search(message):
            return ContextOverflow(
                f"The prompt exceeds the context of {self.url} ({message}): shorten it or raise the context."
            )
        else:
            fix = "wait, or check your quota" if status == 429 else "check the model's options and the server's log"
            text = f"{self.url} reported an error ({f'HTTP {status}: ' if status != 200 else ''}{message}): {fix}."
        return ServerError(text, status, message)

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
            raise self.error(401, "")
        data = _parse(response.content)
        return data if response.is_success and isinstance(data, dict) and not _error_in(data) else {}

    async def stream(self, url: str, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any], None]:
        """The reply's JSON objects. A request is repeated only while none of them has been passed on."""
        for attempt in range(self._retries + 1):
            begun, delay = False, BACKOFF * 2**attempt
            try:
                async with (
                    self._client(self._timeout) as client,
                    client.stream("POST", url, json=body) as response,
                ):
                    if response.is_success:
                        async for data in self._objects(response):
                            begun = True
                            yield data
                        return
                    text = (await response.aread()).decode(errors="replace")
                    failure = self.error(response.status_code, _error_in(_parse(text)) or text)
                    if not isinstance(failure, ServerError) or failure.status not in _PASSING or failure.refuses_tools:
                        raise failure
                    if re.fullmatch(r"\d+(\.\d+)?", asked := response.headers.get("Retry-After", "")):
                        delay = float(asked)
            except httpx.HTTPError as error:
                if begun:
                    raise ModelError(
                        f"{self.url} broke off its reply: check the server's log, and ask again."
                    ) from error
                failure = self._unreachable(error)
                if isinstance(error, httpx.ReadTimeout):
                    raise failure from error
            if attempt == self._retries or delay > 60:
                raise failure
            await asyncio.sleep(delay)

    async def _objects(self, response: httpx.Response) -> AsyncGenerator[dict[str, Any], None]:
        """Reads server-sent events, JSON lines and one plain JSON body alike."""
        pending: list[bytes] = []
        async for line in self._lines(response):
            if line.removeprefix(b"data:").strip() == b"[DONE]":
                yield {"done": True}
                return
            if not line.strip() or line.startswith((b":", b"event:", b"id:", b"retry:")):
                continue
            failed = line.startswith(b"error:")
            pending.append(line.removeprefix(b"data:").removeprefix(b"error:"))
            whole = len(pending) == 1 or pending[-1].rstrip() in (b"}", b" }")
            if whole and isinstance(data := _parse(b"\n".join(pending)), dict):
                pending.clear()
                if message := _error_in({"error": data} if failed else data):
                    raise self.error(200, message)
                yield data
        if pending:
            raise ServerError(
                f"{self.url} sent something other than JSON: check that it is a model server's URL.", 200, ""
            )

    async def _lines(self, response: httpx.Response) -> AsyncGenerator[bytes, None]:
        """Split as bytes: httpx would also split at U+2028, which JSON strings may hold."""
        buffer = bytearray()
        async for chunk in response.aiter_bytes():
            if response.num_bytes_downloaded > MAX_BYTES:
                raise ModelError(f"{self.url} sent more than {MAX_BYTES:,} bytes in one reply: set max_tokens.")
            buffer += chunk
            if b"\n" in chunk:
                *lines, buffer = buffer.split(b"\n")
                for line in lines:
                    yield bytes(line)
        yield bytes(buffer)
