"""httpx clients with our choice of proxy and our limits. `options` are those of httpx's own client."""

from typing import Any

import httpx

from ..redaction import unlogged
from .exchange import ACCEPT_ENCODING, Limits, exchange
from .proxies import proxy_for
from .transports import open_async_transport, open_transport

CONNECT_SECONDS = 10


def bounded_client(limits: Limits, **options: Any) -> httpx.Client:
    """For replies that are read whole. The deadline holds for all of its requests and redirects together."""
    headers = {"Accept-Encoding": ACCEPT_ENCODING} | options.pop("headers", {})
    return _UnloggedClient(transport=_BoundedTransport(limits), headers=headers, **options)


def streaming_client(silence: float, connect: float = CONNECT_SECONDS, **options: Any) -> httpx.Client:
    """For replies of any size. It keeps its connections open between requests."""
    timeout = httpx.Timeout(silence, connect=connect)
    return _UnloggedClient(transport=_PooledTransport(), timeout=timeout, **options)


def async_client(url: str, silence: float, **options: Any) -> httpx.AsyncClient:
    """For the server at `url`, on one event loop. Its URLs are logged, so they must hold no key."""
    timeout = httpx.Timeout(silence, connect=CONNECT_SECONDS)
    return httpx.AsyncClient(transport=open_async_transport(proxy_for(url)), timeout=timeout, **options)


def bearer(key: str) -> dict[str, str]:
    """The header that carries `key`, or no header for an empty one."""
    if not key:
        return {}
    return {"Authorization": f"Bearer {key}"}


class _UnloggedClient(httpx.Client):
    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        with unlogged():
            return super().send(request, **options)


class _BoundedTransport(httpx.BaseTransport):
    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return exchange(request, self._limits)


class _PooledTransport(httpx.BaseTransport):
    """Chooses the proxy for each request, because a redirect may lead to another host."""

    def __init__(self) -> None:
        self._by_proxy: dict[str | None, httpx.BaseTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(str(request.url))
        if proxy not in self._by_proxy:
            self._by_proxy[proxy] = open_transport(proxy)
        return self._by_proxy[proxy].handle_request(request)

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()
