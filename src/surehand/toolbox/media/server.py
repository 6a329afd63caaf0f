"""One JSON exchange with a vision or image service."""

import json
import os
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx

from ...support.errors import ToolError, UsageError
from ...support.hosts import is_loopback
from ...support.http.client import CONNECT_SECONDS, bearer, bounded_client
from ...support.http.exchange import Limits, TooLarge
from ...support.redaction import fits_header, redact

MAX_BYTES = 64_000_000


def is_url(model: Any) -> bool:
    return str(model).lower().startswith(("http://", "https://"))


def refuse_unused(reason: str, **is_given: bool) -> None:
    for name in filter(is_given.__getitem__, is_given):
        raise UsageError(f"{name} is not used: {reason}. Leave it out, or change model=.")


def dig(data: Any, *path: str | int) -> Any:
    with suppress(LookupError, TypeError):
        for step in path:
            data = data[step]
        return data


class Server:
    """`url` may end in `#` and a model's name. The key is its own: the chat model's may be for another host."""

    def __init__(self, url: str, key: str = "", variable: str = "") -> None:
        base, _, name = url.partition("#")
        parts = urlsplit(base)
        if not parts.hostname or parts.username or parts.password or parts.query:
            raise UsageError("Write the server's URL like http://localhost:8080/v1#name, and pass a key as api_key=.")
        self.url, self.name, self._variable = base.rstrip("/"), unquote(name), variable
        self.local = is_loopback(parts.hostname)
        openai = os.environ.get("OPENAI_API_KEY") if parts.hostname == "api.openai.com" else None
        self._key = (key or (variable and os.environ.get(variable)) or openai or "").strip()
        if not fits_header(self._key):
            raise UsageError("The API key holds a character that no key has. Copy it again.")

    def send(self, path: str, body: dict[str, Any] | None = None) -> Any:
        limits = Limits(MAX_BYTES, silence=300, connect=CONNECT_SECONDS)
        try:
            with bounded_client(limits, headers=bearer(self._key)) as client:
                response = client.request("POST" if body else "GET", self.url + path, json=body)
        except TooLarge:
            raise ToolError(f"{self.url} sent more than {MAX_BYTES // 10**6} MB. Tell the user.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ToolError(f"Cannot reach {self.url} ({type(error).__name__}). Tell the user.") from error
        if response.status_code in (401, 403) and self._variable:
            raise ToolError(f"{self.url} refused the key. Tell the user to set api_key= or {self._variable}.")
        data = response.content.decode(errors="replace")
        with suppress(ValueError, RecursionError):
            data = json.loads(response.content)
        if not response.is_success:
            raise self._failure(data, f"HTTP {response.status_code}")
        return data

    def text(self, data: Any, *path: str | int) -> str:
        """The text at `path` in a reply, or the error that the reply holds in its place."""
        if isinstance(found := dig(data, *path), str) and found.strip():
            return found
        raise self._failure(data, "no result")

    def only_model(self) -> str:
        listed = dig(self.send("/models"), "data")
        names = [str(dig(item, "id")) for item in listed] if isinstance(listed, list) else []
        if len(names) != 1:
            raise UsageError(f"Add the model's name to the URL, as in {self.url}#{names[0] if names else 'name'}.")
        return names[0]

    def _failure(self, data: Any, fallback: str) -> ToolError:
        places = [("error", "message"), ("error",), ("message",), ("msg",), ("detail",)]
        message = str(next(filter(None, (dig(data, *place) for place in places)), fallback))
        message = " ".join(redact(message, [self._key]).split())[:300]
        return ToolError(f"{self.url} failed ({message.rstrip('.')}). Tell the user.")
