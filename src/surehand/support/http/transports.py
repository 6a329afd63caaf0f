"""Open connections, directly or through a proxy."""

import functools
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from ..errors import UsageError


@functools.cache
def _tls() -> ssl.SSLContext:
    """Loading the certificates is slow, so all connections share them."""
    return httpx.create_ssl_context()


@contextmanager
def _explain_bad_proxy() -> Iterator[None]:
    try:
        yield
    except (ImportError, ValueError, httpx.InvalidURL):
        advice = 'Set HTTPS_PROXY to an http:// address, or to a socks5:// one after pip install "httpx[socks]"'
        # The cause is dropped because it may quote the proxy's password.
        raise UsageError(f"The proxy setting cannot be used. {advice}.") from None


def open_transport(proxy: str | None) -> httpx.BaseTransport:
    with _explain_bad_proxy():
        return httpx.HTTPTransport(verify=_tls(), proxy=proxy)


def open_async_transport(proxy: str | None) -> httpx.AsyncBaseTransport:
    with _explain_bad_proxy():
        return httpx.AsyncHTTPTransport(verify=_tls(), proxy=proxy)
