"""What every tool's request goes through: redirects, back-off, and failures put into words."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import httpx

from ...support.errors import ToolError, UsageError
from . import wire
from .guard import Guard

TIMEOUT = 20.0  # seconds for a request, with its redirects and retries
BACKOFF = 0.5  # seconds, doubled at each retry
RETRIES = 2
REDIRECTS = 5
UNSURE = "The request may have taken effect. Do not send it again; tell the user."
_PASSING = (408, 429, 500, 502, 503, 504)
USER_AGENT = f"Surehand/{version('surehand')}"
_HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": "gzip"}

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


def retry_after(response: httpx.Response) -> float | None:
    asked = response.headers.get("Retry-After", "").strip()
    with suppress(ValueError, OverflowError):
        return float(int(asked)) if asked.isdigit() else max(0, parsedate_to_datetime(asked).timestamp() - time.time())
    return None


def fetch(
    request: httpx.Request, who: str, route: Route, *, write: bool, timeout: float | None, pause: float = 0
) -> httpx.Response:
    """The last response, whatever its status. A write is sent once: it is neither retried nor redirected."""
    seconds = timeout or TIMEOUT
    deadline = time.monotonic() + seconds
    request.read()
    retries = 0 if write else RETRIES
    while True:
        wait = max(pause, BACKOFF * 2 ** (RETRIES - retries))
        try:
            response = _follow(request, deadline, route)
            wait = max(wait, retry_after(response) or 0)
            if response.status_code not in _PASSING or not retries or time.monotonic() + wait >= deadline:
                return response
        except (httpx.HTTPError, TimeoutError, wire.TooLarge) as error:
            passing = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError)
            if not passing or not retries or time.monotonic() + wait >= deadline:
                raise ToolError(_explain(error, who, seconds, write)) from None  # the cause may quote a key
        retries -= 1
        time.sleep(wait)


def _follow(request: httpx.Request, deadline: float, route: Route) -> httpx.Response:
    url = request.url
    for _ in range(REDIRECTS + 1):
        guard, private = route(url)
        headers = httpx.Headers(_HEADERS)
        headers.update(request.headers)
        del headers["Host"]
        headers.update(private)
        hop = httpx.Request(request.method, url, headers=headers, content=request.content)
        response = wire.exchange(hop, deadline, guard)
        response.request = hop
        if request.method != "GET" or not response.has_redirect_location:
            return response
        url = web_url(response.headers["Location"], url)
    raise ToolError(f"{request.url.host} redirects more than {REDIRECTS} times. Try another source.")


def _explain(error: Exception, who: str, seconds: float, write: bool) -> str:
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        cause = "its certificate is not trusted" if "CERTIFICATE_VERIFY" in str(error) else "no connection"
        return f"{who} is unavailable ({cause}).{' Nothing was sent.' if write else ''} Tell the user."
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        cause = f"timed out after {seconds:g} s"
    elif isinstance(error, wire.TooLarge):
        cause = f"sent more than {wire.MAX_BYTES / 1e6:g} MB, which is the limit"
    else:
        cause = f"is unavailable ({type(error).__name__})"
    return f"{who} {cause}. {UNSURE if write else 'Try another source, or tell the user.'}"
