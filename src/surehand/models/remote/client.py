"""One exchange with a server: native calls where they work, prompted calls where they do not."""

import json
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ...core.events import Notice, Usage
from ...core.messages import Call
from ...core.model import Reply, Request
from ...core.tools import Tool
from ...core.values import clean
from ...formats.dialects import make_call
from ...formats.lenient import Unreadable
from ...formats.reader import Gate, read_reply
from ...support.errors import ModelError
from ...support.words import estimate_tokens
from .collector import Collector
from .discovery import Server, discover, unknown_model, wrong_path
from .request import aliases, make_body
from .transport import ServerError, Transport

# Sent unasked, and dropped when a server complains of them.
_OPTIONAL = (
    "stream_options",
    "chat_template_kwargs",
    "response_format",
    "temperature",
    "max_tokens",
    "stop",
    "tool_choice",
)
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
        self._refused_fields: set[str] = set()

    @property
    def _chat_url(self) -> str:
        if self.server.ollama:
            return f"{self._transport.root}/api/chat"
        return f"{self._transport.url}/chat/completions"

    async def generate(self, request: Request) -> AsyncGenerator[str | Notice | Reply, None]:
        tools = () if request.output else request.tools
        while True:
            native = self._native  # another request may change it meanwhile
            body = self._body(request, native)
            collected = Collector()
            gate = Gate(tools)
            try:
                async with aclosing(self._transport.stream(self._chat_url, body)) as chunks:
                    async for chunk in chunks:
                        if text := gate.feed(self._collect(collected, chunk)):
                            yield text
            except ServerError as error:
                if gate.shown:
                    raise
                can_fall_back = native and self._may_prompt
                if error.refuses_tools and can_fall_back:
                    yield self._switch_to_prompted()
                else:
                    await self._adapt(error, body)
                continue
            if not collected.finish:
                raise ModelError(f"{self._transport.url} ended its reply early: check the server's log, and ask again.")
            reply = _read(collected, tools, native)
            if not self._dropped_tools(body, reply):
                break
            yield self._switch_to_prompted()

        shown = gate.shown
        if not reply.text.startswith(shown):
            yield Notice("The text so far was the model's reasoning.")
            shown = ""
        rest = reply.text[len(shown) :]
        if rest and not reply.problem:
            yield rest
        yield reply

    def _body(self, request: Request, native: bool) -> dict[str, Any]:
        body = make_body(request, self.server, native, self._options)
        if "max_tokens" in self._refused_fields:
            body["max_completion_tokens"] = body["max_tokens"]
        return {key: value for key, value in body.items() if key not in self._refused_fields}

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

    async def _adapt(self, error: ServerError, body: dict[str, Any]) -> None:
        """Leave out the field that the server complains of, or raise the clearest error."""
        unasked = [key for key in _OPTIONAL if key in body and key not in self._options]
        blamed = [key for key in unasked if key in error.message]
        if blamed and error.status in (400, 422):
            self._refused_fields.add(blamed[0])
            return
        if _NO_SUCH_MODEL.search(error.message):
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


def _read(collected: Collector, tools: Sequence[Tool], native: bool) -> Reply:
    written = clean("".join(collected.text)).replace("<\u200b", "<")  # the model may imitate a defused tag
    reply = read_reply(written, tools)
    is_cut = collected.finish == "length"
    try:
        if collected.calls:
            text = "" if reply.problem else reply.text
            reply = Reply(text, _calls(collected, tools, native))
        if is_cut and reply.calls:
            raise Unreadable("it was cut off")
    except Unreadable as error:
        reply = Reply(reply.text, problem=error.problem)
    return replace(reply, usage=_usage(collected), cut=is_cut)


def _calls(collected: Collector, tools: Sequence[Tool], native: bool) -> tuple[Call, ...]:
    by_name = {tool.name: tool for tool in tools}
    real_names: dict[str, str] = {}
    if native:
        real_names = {alias: name for name, alias in aliases(tools).items()}
    calls = []
    for fragment in collected.calls:
        name = real_names.get(fragment.name, fragment.name)
        calls.append(make_call(name, fragment.arguments, by_name))
    return tuple(calls)


def _usage(collected: Collector) -> Usage:
    """With an estimate where the server counts nothing, so that `max_tokens` still holds."""
    if collected.usage.generated:
        return collected.usage
    arguments = [fragment.arguments for fragment in collected.calls]
    return replace(collected.usage, generated=estimate_tokens("".join(collected.text + arguments)))
