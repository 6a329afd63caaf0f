"""One HTTP exchange, bounded in time and size.

It uses httpx's transport and not its client, which would log each URL with the key in it.
"""

import functools
import socket
import ssl
import threading
import time
import urllib.request
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any, TypeVar, cast

import httpx

from ...support.content import LOOPBACK
from ...support.errors import UsageError
from .guard import Guard

T = TypeVar("T")
MAX_BYTES = 5_000_000  # in one reply, before and after decompression


class TooLarge(Exception):
    pass


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or a `TimeoutError`. For what takes no deadline itself, such as a DNS look-up."""
    if seconds <= 0:
        raise TimeoutError
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


@functools.cache
def tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def open_transport(proxy: str | None) -> httpx.BaseTransport:
    try:
        return httpx.HTTPTransport(verify=tls(), proxy=proxy)
    except (ImportError, ValueError, httpx.InvalidURL):
        advice = 'Set HTTPS_PROXY to an http:// address, or to a socks5:// one after pip install "httpx[socks]"'
        raise UsageError(f"The proxy setting cannot be used. {advice}.") from None


def _proxy(url: httpx.URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or url.host in LOOPBACK or urllib.request.proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def exchange(request: httpx.Request, deadline: float, guard: Guard | None = None) -> httpx.Response:
    if guard is None:
        return _bounded(request, deadline, _proxy(request.url))
    url = request.url
    *first, last = within(deadline - time.monotonic(), lambda: guard.addresses(url))

    def attempt(address: str, patience: float | None) -> httpx.Response:
        # The Host header and the certificate check keep the name. No proxy: it would resolve the name again.
        pinned = httpx.Request(
            request.method,
            url.copy_with(host=address),
            headers=request.headers,
            content=request.content,
            extensions={"sni_hostname": url.raw_host.decode()},
        )
        return _bounded(pinned, deadline, None, patience)

    for address in first:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):  # nothing was sent
            return attempt(address, 3)
    return attempt(last, None)


def _bounded(
    request: httpx.Request, deadline: float, proxy: str | None, connect: float | None = None
) -> httpx.Response:
    """httpx times each read alone, so a server that drips bytes would hold it for ever."""
    sockets: list[socket.socket] = []
    over = threading.Event()

    def trace(event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            sockets.append(info["return_value"].get_extra_info("socket").dup())  # TLS takes the original over
            if over.is_set():  # connected too late: the caller has gone, so send nothing
                info["return_value"].close()

    def work() -> httpx.Response:
        try:
            with open_transport(proxy) as transport, closing(transport.handle_request(request)) as response:
                encoding = response.headers.pop("Content-Encoding", "").strip().lower()
                content = _read(cast(Iterable[bytes], response.stream), encoding)
                return httpx.Response(response.status_code, headers=response.headers, content=content)
        finally:
            for connection in sockets:
                connection.close()

    left = deadline - time.monotonic()
    request.extensions = {
        **request.extensions,
        "trace": trace,
        "timeout": httpx.Timeout(left, connect=connect or left).as_dict(),
    }
    try:
        return within(left, work)
    finally:
        over.set()
        for connection in sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def _read(chunks: Iterable[bytes], encoding: str) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > MAX_BYTES:
            raise TooLarge
    if not data or encoding not in ("gzip", "x-gzip", "deflate", "br", "zstd"):
        return bytes(data)
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # either header, gzip's or zlib's
    with suppress(zlib.error):
        content = unpacker.decompress(data, MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise TooLarge
        if unpacker.eof:
            return content
    raise httpx.DecodingError("damaged, or in an encoding that was not asked for")
