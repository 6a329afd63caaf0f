"""HTTP to a model server: streams, and errors that say what to do."""

import json
from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any

import httpx

from ...support.errors import ModelError
from ...support.http.client import async_client, bearer
from ...support.http.exchange import TooLarge, limited_chunks
from ...support.http.proxies import proxy_in_words
from ...support.http.retries import Retries
from ...support.redaction import redact
from .errors import IN_STREAM, Complaint, ServerError, Transient, complaint_in, diagnose

MAX_BYTES = 64_000_000  # in one reply
MAX_WAIT = 60  # seconds before a retry
_EVENT_FIELDS = (b":", b"event:", b"id:", b"retry:")  # the lines of server-sent events that hold no data
_NOT_READY = (429, 502, 503, 504)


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

    def retries(self) -> Retries:
        return Retries(self._retries, max_wait=MAX_WAIT)

    def _error(self, complaint: Complaint, response: httpx.Response | None = None) -> ModelError:
        complaint = replace(complaint, message=redact(complaint.message, [self._key]))
        if complaint.status not in (401, 403):
            return diagnose(self.url, complaint, response)
        text = self._explain_refused_key(complaint.status)
        if complaint.status == 403 and complaint.summary:  # the key may be right, and the model or the region barred
            text += f" It says: {complaint.summary}."
        return ModelError(text)

    def _refusal(self, response: httpx.Response) -> ModelError:
        text = response.content.decode(errors="replace")
        status = response.status_code
        return self._error(complaint_in(_parse(text), status) or Complaint(status, text), response)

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
        cause = type(error).__name__
        if proxy := proxy_in_words(self.url):
            return Transient(f"Cannot reach {self.url} through {proxy} ({cause}): check the proxy, or set NO_PROXY.")
        return Transient(f"Cannot reach {self.url} ({cause}): start the server, or correct the host and port.")

    async def probe(self, url: str, body: Any = None) -> dict[str, Any]:
        """The JSON object at `url`, or an empty one if the server has none there."""
        response = await self._ask(url, body)
        if url.endswith("/models"):  # every server has this, so a refusal here is about the server
            retries = self.retries()
            while response.status_code in _NOT_READY and await retries.wait_async(response):
                response = await self._ask(url, body)
            if response.status_code in (401, *_NOT_READY):
                raise self._refusal(response)
        data = _parse(response.content)
        if not response.is_success or not isinstance(data, dict):
            return {}
        if complaint_in(data, response.status_code):
            return {}
        return data

    async def _ask(self, url: str, body: Any) -> httpx.Response:
        try:
            async with self._client(min(30, self._timeout)) as client:
                return await client.request("POST" if body else "GET", url, json=body)
        except httpx.HTTPError as error:
            raise self._unreachable(error) from error

    async def stream(self, url: str, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any], None]:
        """The JSON objects of the reply to one request."""
        has_begun = False
        try:
            async with self._client(self._timeout) as client, client.stream("POST", url, json=body) as response:
                if not response.is_success:
                    await response.aread()
                    raise self._refusal(response)
                async for data in self._objects(response):
                    has_begun = True
                    yield data
        except TooLarge:
            raise ModelError(f"{self.url} sent more than {MAX_BYTES:,} bytes in one reply: set max_tokens.") from None
        except httpx.HTTPError as error:
            if has_begun and not isinstance(error, httpx.ReadTimeout):
                raise Transient(f"{self.url} broke off its reply: check the server's log, and ask again.") from error
            raise self._unreachable(error) from error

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
            if complaint := complaint_in(data, IN_STREAM):
                raise self._error(complaint)
            yield data
        if pending:
            raise ServerError(
                f"{self.url} sent something other than JSON: check that it is a model server's URL.", IN_STREAM, ""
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
