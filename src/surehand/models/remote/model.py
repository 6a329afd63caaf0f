"""A model behind an OpenAI-compatible server."""

import os
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import unquote, urlsplit

from ...core.events import Notice
from ...core.messages import Message
from ...core.model import Model, Reply, Request
from ...formats.compact import date_line
from ...support.errors import UsageError
from .key import EnvironmentKey

if TYPE_CHECKING:
    from .client import Client


def _dated(request: Request) -> Request:
    """Only with tools, since a system message replaces the one that a server may have of its own."""
    if not (request.today and request.tools):
        return request
    first, *rest = request.messages
    line = date_line(request.today)
    head = (
        [replace(first, text=f"{first.text}\n\n{line}")] if first.role == "system" else [Message("system", line), first]
    )
    return replace(request, messages=(*head, *rest))


class RemoteModel(Model):
    """`url` is the base URL, then `#` and the model's name unless the server has only one.

    `options` go into each request, such as `temperature`, `top_p` and `seed`.
    """

    def __init__(
        self,
        url: str,
        *,
        api_key: str | None = None,
        calls: Literal["auto", "native", "prompted"] = "auto",
        context: int | None = None,
        vision: bool | None = None,
        timeout: float = 600,
        retries: int = 3,
        **options: Any,
    ) -> None:
        base, _, name = url.partition("#")
        try:
            parts = urlsplit(base)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise UsageError("The model's URL is malformed. Write it like http://localhost:11434/v1#qwen3:1.7b.")
        if parts.username or parts.password or parts.query:
            raise UsageError("The model's URL holds a login or a query. Pass a key as api_key= or SUREHAND_API_KEY.")
        if calls not in ("auto", "native", "prompted"):
            raise UsageError(f"calls must be 'auto', 'native' or 'prompted', not {calls!r}.")
        # OpenAI's key goes to OpenAI alone.
        openai_key = os.environ.get("OPENAI_API_KEY") if parts.hostname == "api.openai.com" else None
        self._own_key = (api_key or "").strip()
        self._openai_key = (openai_key or "").strip()
        self._shared_key = EnvironmentKey()
        key = self._own_key or self._shared_key.value + self._openai_key
        if not (key.isascii() and key.isprintable()):
            raise UsageError("The API key holds a character that no key has. Copy it again.")
        self.url = base.rstrip("/").removesuffix("/chat/completions")
        self.name, self.calls, self.options = unquote(name), calls, options
        self._given_context, self._timeout, self._retries = context, timeout, retries
        self.context = context or Model.context
        self._vision = vision
        self._client: Client | None = None

    async def load(self) -> None:
        if self._client is None:
            from .client import Client
            from .discovery import discover
            from .transport import Transport

            withheld = self._shared_key.withheld_from(self.url)
            key = self._own_key or ("" if withheld else self._shared_key.value) or self._openai_key
            transport = Transport(self.url, key, self._timeout, self._retries, "" if key else withheld)
            server = await discover(transport, self.name, self._given_context)
            server = server if self._vision is None else replace(server, sees_images=self._vision)
            self.name, self.context = server.name, server.context
            self._client = Client(transport, server, self.calls, self.options)

    async def generate(self, request: Request) -> AsyncIterator[str | Notice | Reply]:
        await self.load()
        assert self._client
        async with aclosing(self._client.generate(_dated(request))) as items:
            async for item in items:
                yield item
