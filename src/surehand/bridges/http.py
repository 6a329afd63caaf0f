"""One HTTP request to an API, whose keys stay with its own server."""

import json
import time
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import httpx

from ..support.errors import ToolError
from ..support.http.client import bounded_client
from ..support.http.exchange import Limits, TooLarge
from ..support.text import NotText, decode
from .content import as_file
from .openapi_spec import MAX_BYTES, origin

REDIRECTS = 5


def send(method: str, url: str, seconds: float, anywhere: bool = False, **options: Any) -> httpx.Response:
    """Each request has its own client, so that no cookie passes between users."""

    def check_origin(request: httpx.Request) -> None:
        target = origin(request.url)
        if not anywhere and target != origin(httpx.URL(url)):
            raise ToolError(f"The server redirects to {target}, which is not followed.")

    # Connecting gives up before the deadline, so that a request that was never sent is reported as such.
    limits = Limits(MAX_BYTES, deadline=time.monotonic() + seconds, connect=seconds * 0.9, cancellable=True)
    hooks = {"request": [check_origin]}
    try:
        with bounded_client(limits, follow_redirects=True, max_redirects=REDIRECTS, event_hooks=hooks) as client:
            return client.request(method, url, **options)
    except TooLarge:
        raise ToolError(f"The response is over {MAX_BYTES // 10**6} MB. Ask for less.") from None
    except httpx.TooManyRedirects:
        raise ToolError("The server redirects too often.") from None
    except (TimeoutError, httpx.ReadTimeout, httpx.WriteTimeout):
        warning = "" if method == "GET" else " It may have taken effect."
        raise ToolError(f"Timed out after {seconds:g} s.{warning}") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ToolError(f"Cannot reach {origin(url)}: {str(error) or type(error).__name__}.") from None


def decoded(response: httpx.Response) -> Any:
    """JSON data, text or a file."""
    content = response.content
    kind = response.headers.get("content-type", "").lower()
    if kind and not kind.startswith("text/") and not any(word in kind for word in ("json", "xml", "yaml", "urlenc")):
        return as_file(content, kind, unquote(response.url.path)) if content else ""
    try:
        text = decode(content, response.charset_encoding).text
    except NotText:
        return as_file(content, kind, unquote(response.url.path))
    if "json" in kind or text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text
