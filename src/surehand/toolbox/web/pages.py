"""Tools that take an address from the model: a page as clean text, and plain HTTP."""

import functools
import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx

from ...core.tools import tool
from ...support.deadline import within
from ...support.errors import ToolError, UsageError
from ...support.extras import require
from ...support.http.retries import retry_after
from ...support.redaction import fits_header, redact
from .fetch import TIMEOUT, UNSURE, configured_url, fetch, same_site, web_url
from .guard import Guard
from .options import Text
from .text import clip, reply_text

Allowed = bool | str | Iterable[str]


@dataclass(frozen=True)
class Page:
    title: str
    text: str
    url: str

    def for_model(self) -> str:
        return f"{self.title}\n{self.text}".strip()

    __str__ = for_model


def secrets_in(headers: Mapping[str, str]) -> list[str]:
    """Also checks the values, since httpx would quote a bad one in its error."""
    for name, value in headers.items():
        if not (isinstance(value, str) and fits_header(value) and value == value.strip()):
            raise UsageError(f"The header {name!r} must be one line of ASCII text, with no space around it.")
    named = [value for name, value in headers.items() if re.search("auth|key|token|secret|cookie", name, re.I)]
    return [value.removeprefix("Bearer ").removeprefix("Basic ") for value in named]


def _status_line(response: httpx.Response) -> str:
    """With the standard phrase, because the server's own is foreign text."""
    return f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"


class _Site:
    """The user named `base_url`, so that site alone passes unguarded and gets the headers."""

    def __init__(
        self, allowed: Allowed, base_url: str | None, headers: Mapping[str, str] | None, timeout: float | None
    ) -> None:
        if headers and not base_url:
            raise UsageError("headers would go to any site that the model names. Add base_url, the site they are for.")
        self._guard = None if allowed is True else Guard([allowed] if isinstance(allowed, str) else allowed or ())
        self._base = configured_url(base_url.rstrip("/") + "/") if base_url else None
        self._headers, self._timeout = headers or {}, timeout
        self._secrets = secrets_in(self._headers)

    def _route(self, url: httpx.URL) -> tuple[Guard | None, Mapping[str, str]]:
        return (None, self._headers) if self._base and same_site(url, self._base) else (self._guard, {})

    def send(self, method: str, address: str, **body: Any) -> tuple[httpx.Response, str]:
        address = address.strip().strip("<>\"'")
        if not self._base and re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?]|$)", address):
            address = f"https://{address}"
        url, write = web_url(address, self._base), method != "GET"
        response = fetch(httpx.Request(method, url, **body), url.host, self._route, write=write, timeout=self._timeout)
        text = redact(reply_text(response), self._secrets)
        if (status := response.status_code) >= 400:
            said = "" if text.lstrip().startswith("<") or "\0" in text else clip(text, 300)
            step = UNSURE if write and (status >= 500 or status == 408) else "Check the request, or tell the user."
            if status == 429:
                step = (
                    f"Its request limit is reached: try {f'in {w:.0f} s' if (w := retry_after(response)) else 'later'}."
                )
            raise ToolError(f"{url.host} answered {_status_line(response)}{said and ': '}{said}. {step}")
        kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if "\0" in text[:512] or text.startswith("%PDF-") or re.match(r"(image|audio|video)/(?!svg)", kind):
            if write:
                return response, ""
            raise ToolError(f"That address holds a file ({clip(kind, 60) or 'binary'}), not text. Try another page.")
        return response, text


def make_read_page(
    allow_private: Allowed = False,
    base_url: str | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Callable[..., Page]:
    site = _Site(allow_private, base_url, headers, timeout)

    @tool(effects="read", timeout=timeout)
    def read_page(url: Text) -> Page:
        """Read the text of a web page."""
        trafilatura = require("trafilatura", "web")
        response, text = site.send("GET", url)
        title = ""
        if "html" in response.headers.get("Content-Type", "").lower() or re.match(r"\s*<(!doc|html)", text, re.I):
            try:
                title, text = within(timeout or TIMEOUT, functools.partial(_extract, trafilatura, text))
            except (TimeoutError, RecursionError):
                raise ToolError("The page is too complex to read. Try another page.") from None
        if not text.strip():
            raise ToolError("The page has no readable text; it may need JavaScript or a login. Try another page.")
        return Page(title, text.strip(), str(response.url))

    return read_page


def _extract(trafilatura: Any, markup: str) -> tuple[str, str]:
    # Its loader turns away fragments and short pages that lack the outer tag.
    tree = trafilatura.load_html(markup if re.search("<html", markup[:2000], re.I) else f"<html>{markup}</html>")
    if tree is None:
        return "", ""
    return clip(tree.findtext(".//title"), 200), trafilatura.extract(tree, include_comments=False) or ""


def _make_http(
    method: str,
    allow_private: Allowed = False,
    base_url: str | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Callable[..., str]:
    site = _Site(allow_private, base_url, headers, timeout)

    def result(response: httpx.Response, text: str) -> str:
        return text or _status_line(response)

    def bare(url: Text) -> str:
        return result(*site.send(method, url))

    def with_body(url: Text, data: dict[str, Any] | list[Any] | str) -> str:
        if not isinstance(data, str):
            return result(*site.send(method, url, json=data))
        kind = "text/plain; charset=utf-8"
        with suppress(ValueError, RecursionError):
            kind = "application/json" if isinstance(json.loads(data), dict | list) else kind
        return result(*site.send(method, url, content=data.encode(errors="replace"), headers={"Content-Type": kind}))

    function: Callable[..., str] = bare if method in ("GET", "DELETE") else with_body
    return tool(
        function,
        description=f"Send an HTTP {method} request to a URL and return the reply.",
        effects="read" if method == "GET" else "write",
        approval=method != "GET" or None,
        timeout=timeout,
    )


make_get, make_post, make_put, make_patch, make_delete = (
    functools.partial(_make_http, method) for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
)
