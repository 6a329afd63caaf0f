"""What every tool's request goes through: redirects, back-off, and failures put into words."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version

import httpx

from ...support.deadline import within
from ...support.errors import ToolError, UsageError
from ...support.http.exchange import ACCEPT_ENCODING, Limits, TooLarge, exchange
from ...support.http.retries import TRANSIENT_STATUSES, Retries
from .guard import Guard

TIMEOUT = 20.0  # seconds for a request, with its redirects and retries
MAX_BYTES = 5_000_000  # in one reply, before and after decompression
RETRIES = 2
REDIRECTS = 5
UNSURE = "The request may have taken effect. Do not send it again; tell the user."
USER_AGENT = f"Surehand/{version('surehand')}"
_HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": ACCEPT_ENCODING}

Route = Callable[[httpx.URL], tuple[Guard | None, Mapping[str, str]]]
"""For each address on the way: the guard that it must pass, and the private headers that it may have."""


def web_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = base.join(text) if base else httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 65536:
            return url
    raise ToolError("That is not a web address. Give a full one that starts with https:// or http://.")


def configured_url(text: str) -> httpx.URL:
    try:
        return web_url(text.strip() if "://" in text else f"https://{text.strip()}")
    except ToolError:
        raise UsageError("The tool's base URL is malformed. Give one such as https://example.com.") from None


def same_site(url: httpx.URL, home: httpx.URL) -> bool:
    """The same origin, or its upgrade to HTTPS."""
    return (url.host, url.port) == (home.host, home.port) and url.scheme in (home.scheme, "https")


def fetch(
    request: httpx.Request, who: str, route: Route, *, write: bool, timeout: float | None, pause: float = 0
) -> httpx.Response:
    """The last response, whatever its status. A write is sent once: it is neither retried nor redirected."""
    seconds = timeout or TIMEOUT
    deadline = time.monotonic() + seconds
    request.read()
    retries = Retries(0 if write else RETRIES, min_wait=pause, deadline=deadline)
    while True:
        try:
            response = _follow(request, deadline, route)
        except (httpx.HTTPError, TimeoutError, TooLarge) as error:
            is_transient = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError)
            if is_transient and retries.wait():
                continue
            raise ToolError(_explain(error, who, seconds, write)) from None  # the cause may quote a key
        if response.status_code in TRANSIENT_STATUSES and retries.wait(response):
            continue
        return response


def _follow(request: httpx.Request, deadline: float, route: Route) -> httpx.Response:
    url = request.url
    for _ in range(REDIRECTS + 1):
        guard, private = route(url)
        headers = httpx.Headers(_HEADERS)
        headers.update(request.headers)
        del headers["Host"]
        headers.update(private)
        hop = httpx.Request(request.method, url, headers=headers, content=request.content)
        response = _send(hop, deadline, guard)
        response.request = hop
        if request.method != "GET" or not response.has_redirect_location:
            return response
        url = web_url(response.headers["Location"], url)
    raise ToolError(f"{request.url.host} redirects more than {REDIRECTS} times. Try another source.")


def _send(request: httpx.Request, deadline: float, guard: Guard | None) -> httpx.Response:
    limits = Limits(MAX_BYTES, deadline)
    if guard is None:
        return exchange(request, limits)
    *others, last = within(deadline - time.monotonic(), lambda: guard.addresses(request.url))
    for address in others:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):  # nothing was sent
            return _send_to(address, request, replace(limits, connect=3))
    return _send_to(last, request, limits)


def _send_to(address: str, request: httpx.Request, limits: Limits) -> httpx.Response:
    """The Host header and the certificate check keep the name. No proxy is used, as it would resolve the name again."""
    pinned = httpx.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        content=request.content,
        extensions={"sni_hostname": request.url.raw_host.decode()},
    )
    return exchange(pinned, limits, direct=True)


def _explain(error: Exception, who: str, seconds: float, write: bool) -> str:
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        cause = "its certificate is not trusted" if "CERTIFICATE_VERIFY" in str(error) else "no connection"
        return f"{who} is unavailable ({cause}).{' Nothing was sent.' if write else ''} Tell the user."
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        cause = f"timed out after {seconds:g} s"
    elif isinstance(error, TooLarge):
        cause = f"sent more than {MAX_BYTES / 1e6:g} MB, which is the limit"
    else:
        cause = f"is unavailable ({type(error).__name__})"
    return f"{who} {cause}. {UNSURE if write else 'Try another source, or tell the user.'}"
