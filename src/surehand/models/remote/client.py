"""One exchange with a server: native calls where they work, prompted calls where they do not."""

import json
import re
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any, NoReturn

from ...core.events import Notice
from ...core.model import Reply, Request
from ...core.values import clean
from ...formats.reader import Gate
from ...support.errors import ModelError
from ...support.words import estimate_tokens
from . import opaque
from .adjustments import Adjustments
from .collector import Collector
from .discovery import Server, discover, unknown_model, wrong_path
from .errors import BadCall, ServerError, Transient
from .reading import Reader, check_finish, tools_to_read
from .request import make_body
from .transport import Transport

_NO_SUCH_MODEL = re.compile(r"model.*(not (be )?found|not exist)|(invalid|unknown|no such) model", re.IGNORECASE)
_WRONG_PATH_STATUSES = (301, 302, 307, 308, 404, 405)


class Client:
    """It remembers what the server has turned out not to take."""

    def __init__(self, transport: Transport, server: Server, calls: str, options: dict[str, Any]) -> None:
        self.server = server
        self._transport = transport
        self._options = options
        self._may_prompt = calls == "auto"
        if calls == "auto":
            self._native = server.takes_tools is not False
        else:
            self._native = calls == "native"
        self._tools_seen = bool(server.takes_tools)
        self._adjustments = Adjustments(options)

    @property
    def _chat_url(self) -> str:
        if self.server.ollama:
            return f"{self._transport.root}/api/chat"
        return f"{self._transport.url}/chat/completions"

    async def generate(self, request: Request) -> AsyncGenerator[str | Notice | Reply, None]:
        """A request is repeated only while none of its text has been passed on."""
        retries = self._transport.retries()
        while True:
            native = self._native  # another request may change it meanwhile
            body = self._adjustments.apply(make_body(request, self.server, native, self._options))
            collected = Collector()
            gate = Gate(tools_to_read(request))
            try:
                async with aclosing(self._transport.stream(self._chat_url, body)) as chunks:
                    async for chunk in chunks:
                        if text := gate.feed(self._collect(collected, chunk)):
                            yield text
                check_finish(self._transport.url, collected.finish)
            except BadCall as error:
                reply = Reader(request, native).read_rejected(collected, error)
                break
            except Transient as error:
                if gate.shown or not await retries.wait_async(error.response):
                    raise
            except ServerError as error:
                if gate.shown:
                    raise
                if self._adjustments.learn(error, body):
                    continue
                if not (error.refuses_tools and native and self._may_prompt):
                    await self._raise_clearest(error)
                yield self._switch_to_prompted()
            else:
                reply = Reader(request, native).read(collected)
                if not self._dropped_tools(body, reply):
                    break
                yield self._switch_to_prompted()

        for item in _closing_items(reply, gate.shown):
            yield item
        signatures = [fragment.fields for fragment in collected.calls]
        yield replace(reply, opaque=opaque.pack(self.server.source, collected.fields, signatures))

    def _switch_to_prompted(self) -> Notice:
        self._native = False
        return Notice(f"{self._transport.url} does not pass tools to the model, so they now go in the prompt.")

    def _collect(self, collected: Collector, chunk: dict[str, Any]) -> str:
        try:
            text = collected.add(chunk)
        except (AttributeError, TypeError, KeyError) as error:
            raise ModelError(
                f"{self._transport.url} sent a reply in an unknown shape: check that it is OpenAI-compatible."
            ) from error
        return clean(text)

    async def _raise_clearest(self, error: ServerError) -> NoReturn:
        if error.status < 500 and _NO_SUCH_MODEL.search(error.message):
            raise unknown_model(self._transport.url, self.server.name, self.server.models) from error
        if error.status in _WRONG_PATH_STATUSES or "Unexpected endpoint" in error.message:
            raise await wrong_path(self._transport) from error
        raise error

    def _dropped_tools(self, body: dict[str, Any], reply: Reply) -> bool:
        """Some servers accept `tools` and never show them. Their count of the prompt's tokens gives it away."""
        if "tools" not in body or not self._may_prompt:
            return False
        if self._tools_seen:
            return False
        has_pictures = any(isinstance(turn["content"], list) for turn in body["messages"])
        if has_pictures:  # their tokens would hide the lack
            return False
        if reply.calls:
            self._tools_seen = True
            return False
        message_tokens = sum(estimate_tokens(turn["content"]) for turn in body["messages"])
        tool_tokens = estimate_tokens(json.dumps(body["tools"], ensure_ascii=False))
        least_without_tools = message_tokens * 0.5
        least_with_tools = least_without_tools + tool_tokens * 0.4
        return least_without_tools < reply.usage.prompt < least_with_tools


async def connect(
    url: str,
    name: str,
    *,
    key: str,
    withheld: str,
    timeout: float,
    retries: int,
    context: int | None,
    vision: bool | None,
    calls: str,
    options: dict[str, Any],
) -> Client:
    """Ask the server what it is. `context` and `vision`, where given, win over its word."""
    transport = Transport(url, key, timeout, retries, withheld)
    server = await discover(transport, name, context)
    if vision is not None:
        server = replace(server, sees_images=vision)
    return Client(transport, server, calls, options)


def _closing_items(reply: Reply, shown: str) -> Iterator[str | Notice]:
    """What the caller still lacks of the reply's text."""
    if not reply.text.startswith(shown):
        yield Notice("The text so far was the model's reasoning.")
        shown = ""
    rest = reply.text[len(shown) :]
    if rest and not reply.problem:
        yield rest
