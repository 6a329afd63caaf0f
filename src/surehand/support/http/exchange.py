"""One request and its whole reply, bounded in time and size."""

import socket
import threading
import time
import zlib
from collections.abc import AsyncIterator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, cast

import httpx

from ..deadline import within
from ..threads import checkpoint
from .proxies import proxy_for
from .transports import open_transport

ACCEPT_ENCODING = "gzip"  # the one encoding that can be unpacked up to a limit
_COMPRESSED = ("gzip", "x-gzip", "deflate", "br", "zstd")


class TooLarge(Exception):
    """A reply is over its limit."""


@dataclass(frozen=True)
class Limits:
    """`silence` and `connect` end in httpx's own time-outs, and `deadline` in a `TimeoutError`."""

    max_bytes: int  # in one reply, before and after decompression
    deadline: float | None = None  # on the clock of `time.monotonic`
    silence: float | None = None  # seconds without a byte; by default, until the deadline
    connect: float | None = None  # seconds; by default, as `silence`
    cancellable: bool = False  # whether a cancelled worker job stops reading


def exchange(request: httpx.Request, limits: Limits, *, direct: bool = False) -> httpx.Response:
    """Send the request as it is: this follows no redirect, and logs no URL. With `direct`, it takes no proxy."""
    proxy = None if direct else proxy_for(str(request.url))
    if limits.deadline is None:
        _set_timeout(request, limits.silence, limits.connect)
        return _send(request, limits, proxy)

    # httpx times each read alone, so a server that drips bytes would hold it for ever.
    seconds_left = limits.deadline - time.monotonic()
    _set_timeout(request, limits.silence or seconds_left, limits.connect)
    sockets = _Sockets()
    request.extensions = {**request.extensions, "trace": sockets.trace}

    def send() -> httpx.Response:
        with closing(sockets):
            return _send(request, limits, proxy)

    try:
        return within(seconds_left, send)
    finally:
        sockets.hang_up()


async def limited_chunks(response: httpx.Response, max_bytes: int) -> AsyncIterator[bytes]:
    """The content of a streamed reply, as it arrives."""
    async for chunk in response.aiter_bytes():
        _check_size(response.num_bytes_downloaded, max_bytes)
        yield chunk


class _Sockets:
    """The connections of one request, so that the caller's thread can end them."""

    def __init__(self) -> None:
        self._sockets: list[socket.socket] = []
        self._hung_up = threading.Event()

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if not event.endswith("connect_tcp.complete"):
            return
        stream = info["return_value"]
        # TLS takes the original socket over, so we keep a duplicate.
        self._sockets.append(stream.get_extra_info("socket").dup())
        if self._hung_up.is_set():
            stream.close()  # the caller has gone, so nothing may be sent

    def hang_up(self) -> None:
        self._hung_up.set()
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for connection in self._sockets:
            connection.close()


def _set_timeout(request: httpx.Request, silence: float | None, connect: float | None) -> None:
    timeout = httpx.Timeout(silence, connect=connect or silence)
    request.extensions = {**request.extensions, "timeout": timeout.as_dict()}


def _send(request: httpx.Request, limits: Limits, proxy: str | None) -> httpx.Response:
    with open_transport(proxy) as transport, closing(transport.handle_request(request)) as response:
        announced = response.headers.get("Content-Length", "")
        if announced.isdecimal() and request.method != "HEAD":
            _check_size(int(announced), limits.max_bytes)
        content = _read(cast(Iterable[bytes], response.stream), limits)
    encoding = response.headers.pop("Content-Encoding", "").strip().lower()
    if content and encoding in _COMPRESSED:
        content = _decompress(content, limits.max_bytes)
    return httpx.Response(
        response.status_code, headers=response.headers, content=content, extensions=response.extensions
    )


def _read(chunks: Iterable[bytes], limits: Limits) -> bytes:
    content = bytearray()
    for chunk in chunks:
        if limits.cancellable:
            checkpoint()
        content += chunk
        _check_size(len(content), limits.max_bytes)
    return bytes(content)


def _decompress(data: bytes, max_bytes: int) -> bytes:
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # takes gzip's header or zlib's
    with suppress(zlib.error):
        content = unpacker.decompress(data, max_bytes + 1)
        _check_size(len(content), max_bytes)
        if unpacker.eof:
            return content
    raise httpx.DecodingError("damaged, or in an encoding that was not asked for")


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TooLarge
