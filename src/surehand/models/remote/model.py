"""A model behind an OpenAI-compatible server."""

import os
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import SplitResult, unquote, urlsplit

from ...core.events import Notice
from ...core.messages import Message
from ...core.model import Model, Reply, Request
from ...formats.boxed import box, needs_box, unbox
from ...formats.compact import date_line
from ...support.errors import UsageError
from ...support.redaction import fits_header
from .key import EnvironmentKey

if TYPE_CHECKING:
    from .client import Client


def _dated(request: Request) -> Request:
    """Only with tools, since a system message replaces the one that a server may have of its own."""
    if not (request.today and request.tools):
        return request
    first, *rest = request.messages
    line = date_line(request.today)
    if first.role == "system":
        dated = replace(first, text=f"{first.text}\n\n{line}")
        return replace(request, messages=(dated, *rest))
    return replace(request, messages=(Message("system", line), *request.messages))


def _split_url(base: str) -> SplitResult:
    malformed = UsageError("The model's URL is malformed. Write it like http://localhost:11434/v1#qwen3:1.7b.")
    try:
        parts = urlsplit(base)
        port = parts.port
    except ValueError:
        raise malformed from None
    has_server = bool(parts.hostname) and port != 0
    if parts.scheme not in ("http", "https") or not has_server:
        raise malformed
    has_login = parts.username or parts.password
    if has_login or parts.query:
        raise UsageError("The model's URL holds a login or a query. Pass a key as api_key= or SUREHAND_API_KEY.")
    return parts


def _openai_key(host: str | None) -> str:
    """OpenAI's key goes to OpenAI alone."""
    if host != "api.openai.com":
        return ""
    return os.environ.get("OPENAI_API_KEY", "").strip()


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
        parts = _split_url(base)
        if calls not in ("auto", "native", "prompted"):
            raise UsageError(f"calls must be 'auto', 'native' or 'prompted', not {calls!r}.")
        self._own_key = (api_key or "").strip()
        self._openai_key = _openai_key(parts.hostname)
        self._shared_key = EnvironmentKey()
        possible_keys = [self._own_key] if self._own_key else [self._shared_key.value, self._openai_key]
        if not all(map(fits_header, possible_keys)):
            raise UsageError("The API key holds a character that no key has. Copy it again.")
        self.url = base.rstrip("/").removesuffix("/chat/completions")
        self.name = unquote(name)
        self.calls = calls
        self.options = options
        self.context = context or Model.context
        self._given_context = options.get("num_ctx") or context
        self._timeout = timeout
        self._retries = retries
        self._vision = vision
        self._client: Client | None = None

    async def load(self) -> None:
        if self._client is not None:
            return
        from .client import connect  # noqa: PLC0415 (httpx is slow to import)

        key, withheld = self._choose_key()
        client = await connect(
            self.url,
            self.name,
            key=key,
            withheld=withheld,
            timeout=self._timeout,
            retries=self._retries,
            context=self._given_context,
            vision=self._vision,
            calls=self.calls,
            options=self.options,
        )
        self.name = client.server.name
        self.context = client.server.context
        self._client = client

    def _choose_key(self) -> tuple[str, str]:
        """The key for this server. If it gets none, also why the environment's is withheld."""
        # This comes first even with a key of its own, because it settles which server owns the environment's.
        withheld = self._shared_key.withheld_from(self.url)
        if self._own_key:
            return self._own_key, ""
        if self._shared_key.value and not withheld:
            return self._shared_key.value, ""
        if self._openai_key:
            return self._openai_key, ""
        return "", withheld

    async def prompt_for(self, request: Request) -> str:
        return await super().prompt_for(_dated(request))

    async def generate(self, request: Request) -> AsyncIterator[str | Notice | Reply]:
        await self.load()
        assert self._client
        boxed = box(request.output) if request.output and needs_box(request.output) else None
        request = replace(request, output=boxed or request.output)
        async with aclosing(self._client.generate(_dated(request))) as items:
            async for item in items:
                if not boxed or isinstance(item, Notice):
                    yield item
                elif isinstance(item, Reply):  # the box's own text is not streamed
                    yield replace(item, text=unbox(item.text))
