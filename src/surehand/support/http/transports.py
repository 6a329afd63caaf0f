"""Open connections, directly or through a proxy."""

import functools
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import socksio

from ..errors import UsageError


@functools.cache
def _tls() -> ssl.SSLContext:
    """Loading the certificates is slow, so all connections share them."""
    return httpx.create_ssl_context()


@contextmanager
def _explain_bad_proxy() -> Iterator[None]:
    try:
        yield
    except (ValueError, httpx.InvalidURL):
        advice = "Set HTTPS_PROXY or ALL_PROXY to an http:// or a socks5:// address"
        # The cause is dropped because it may quote the proxy's password.
        raise UsageError(f"The proxy setting cannot be used. {advice}.") from None


@contextmanager
def _explain_bad_handshake() -> Iterator[None]:
    """httpx lets this error through, when a SOCKS proxy hangs up or is none."""
    try:
        yield
    except socksio.ProtocolError as error:
        raise httpx.ProxyError("The proxy does not answer in SOCKS5.") from error


class _Transport(httpx.HTTPTransport):
    def handle_request(self, request: httpx.Request) -> httpx.Response:
        with _explain_bad_handshake():
            return super().handle_request(request)


class _AsyncTransport(httpx.AsyncHTTPTransport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        with _explain_bad_handshake():
            return await super().handle_async_request(request)


def open_transport(proxy: str | None) -> httpx.BaseTransport:
    with _explain_bad_proxy():
        return _Transport(verify=_tls(), proxy=proxy)


def open_async_transport(proxy: str | None) -> httpx.AsyncBaseTransport:
    with _explain_bad_proxy():
        return _AsyncTransport(verify=_tls(), proxy=proxy)
