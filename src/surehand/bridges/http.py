"""One HTTP request, bounded in size and time, whose keys stay with its own server."""

import functools
import json
import time
from contextlib import closing, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from ..support.errors import ToolError
from ..support.text import NotText, decode
from ..support.threads import checkpoint
from .content import as_file
from .secrets import unlogged

MAX_BYTES = 50_000_000


def origin(url: Any) -> str:
    parts = urlsplit(str(url))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


@functools.cache
def _tls() -> Any:
    import httpx

    return httpx.create_ssl_context()


def send(method: str, url: str, seconds: float, anywhere: bool = False, **options: Any) -> tuple[Any, bytes]:
    """The response and its content. Each request has its own client, so that no cookie passes between users."""
    import httpx

    deadline, content = time.monotonic() + seconds, bytearray()
    try:
        with unlogged(), httpx.Client(verify=_tls(), timeout=seconds) as client:
            request = client.build_request(method, url, **options)
            for _ in range(6):
                with closing(client.send(request, stream=True)) as response:
                    if response.next_request is None:
                        for chunk in response.iter_bytes():
                            checkpoint()
                            content += chunk
                            if len(content) > MAX_BYTES:
                                raise ToolError(f"The response is over {MAX_BYTES // 10**6} MB. Ask for less.")
                            if time.monotonic() > deadline:
                                raise httpx.ReadTimeout("")
                        return response, bytes(content)
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                request = response.next_request
                if not anywhere and origin(request.url) != origin(response.url):
                    raise ToolError(f"The server redirects to {origin(request.url)}, which is not followed.")
    except (httpx.ReadTimeout, httpx.WriteTimeout):
        raise ToolError(f"Timed out after {seconds:g} s." + " It may have taken effect." * (method != "GET")) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ToolError(f"Cannot reach {origin(url)}: {str(error) or type(error).__name__}.") from None
    raise ToolError("The server redirects too often.")


def decoded(response: Any, content: bytes) -> Any:
    """JSON data, text or a file."""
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
