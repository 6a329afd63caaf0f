"""One exchange with a server: native calls where they work, prompted calls where they do not."""

import json
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ...core.events import Notice
from ...core.model import Reply, Request
from ...core.values import clean
from ...formats.dialects import make_call
from ...formats.lenient import Unreadable
from ...formats.reader import Gate, read_reply
from ...support.errors import ModelError
from ...support.words import estimate_tokens
from .discovery import Server, unknown_model, wrong_path
from .transport import ServerError, Transport
from .wire import Collector, aliases, make_body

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


class Client:
    def __init__(self, transport: Transport, server: Server, calls: str, options: dict[str, Any]) -> None:
        self._transport, self._server, self._options = transport, server, options
        self._may_prompt = calls == "auto"
        self._native = calls == "native" or (calls == "auto" and server.takes_tools is not False)
        self._tools_seen = bool(server.takes_tools)
        self._refused: set[str] = set()

    async def generate(self, request: Request) -> AsyncGenerator[str | Notice | Reply, None]:
        transport, server = self._transport, self._server
        url = f"{transport.root}/api/chat" if server.ollama else f"{transport.url}/chat/completions"
        tools = () if request.output else request.tools
        while True:
            native = self._native  # another request may change it meanwhile
            body = make_body(request, server, native, self._options)
            if "max_tokens" in self._refused:
                body["max_completion_tokens"] = body["max_tokens"]
            body = {key: value for key, value in body.items() if key not in self._refused}
            collected, gate = Collector(), Gate(tools)
            try:
                async with aclosing(transport.stream(url, body)) as chunks:
                    async for chunk in chunks:
                        if text := gate.feed(clean(self._collect(collected, chunk))):
                            yield text
            except ServerError as error:
                if gate.shown:
                    raise
                if not (error.refuses_tools and native and self._may_prompt):
                    await self._adapt(error, body)
                    continue
            else:
                if not collected.finish:
                    raise ModelError(f"{transport.url} ended its reply early: check the server's log, and ask again.")
                reply = self._read(collected, request, native)
                if not self._dropped_tools(body, reply):
                    break
            self._native = False
            yield Notice(f"{transport.url} does not pass tools to the model, so they now go in the prompt.")
        if not reply.text.startswith(gate.shown):
            yield Notice("The text so far was the model's reasoning.")
            gate.shown = ""
        if not reply.problem and (rest := reply.text[len(gate.shown) :]):
            yield rest
        yield reply

    def _collect(self, collected: Collector, chunk: dict[str, Any]) -> str:
        try:
            return collected.add(chunk) + ""
        except (AttributeError, TypeError, KeyError) as error:
            raise ModelError(
                f"{self._transport.url} sent a reply in an unknown shape: check that it is OpenAI-compatible."
            ) from error

    async def _adapt(self, error: ServerError, body: dict[str, Any]) -> None:
        """Leave out the field that the server complains of, or raise the clearest error."""
        server, message = self._server, error.message
        unasked = [key for key in _OPTIONAL if key in body and key not in self._options and key in message]
        if unasked and error.status in (400, 422):
            self._refused.add(unasked[0])
        elif re.search(r"model.*(not (be )?found|not exist)|(invalid|unknown|no such) model", message, re.IGNORECASE):
            raise unknown_model(self._transport.url, server.name, server.models) from error
        elif error.status in (301, 302, 307, 308, 404, 405) or "Unexpected endpoint" in message:
            raise await wrong_path(self._transport) from error
        else:
            raise error

    def _read(self, collected: Collector, request: Request, native: bool) -> Reply:
        tools = () if request.output else request.tools
        written = clean("".join(collected.text)).replace("<\u200b", "<")  # the model may imitate a defused tag
        reply, cut = read_reply(written, tools), collected.finish == "length"
        original = {alias: name for name, alias in aliases(tools).items()} if native else {}
        by_name = {tool.name: tool for tool in tools}
        try:
            if collected.calls:
                calls = [make_call(original.get(c.name, c.name), c.arguments, by_name) for c in collected.calls]
                reply = Reply("" if reply.problem else reply.text, tuple(calls))
            if cut and reply.calls:
                raise Unreadable("it was cut off")
        except Unreadable as error:
            reply = Reply(reply.text, problem=error.problem)
        usage = collected.usage
        if not usage.generated:  # so that max_tokens holds on a server that counts nothing
            usage = replace(
                usage,
                generated=estimate_tokens("".join([*collected.text, *(c.arguments for c in collected.calls)])),
            )
        return replace(reply, usage=usage, cut=cut)

    def _dropped_tools(self, body: dict[str, Any], reply: Reply) -> bool:
        """Some servers accept `tools` and never show them. Their count of the prompt's tokens gives it away."""
        if "tools" not in body or self._tools_seen or not self._may_prompt:
            return False
        if any(isinstance(turn["content"], list) for turn in body["messages"]):  # pictures hide the count
            return False
        self._tools_seen = bool(reply.calls)
        said = sum(estimate_tokens(turn["content"]) for turn in body["messages"])
        listed = estimate_tokens(json.dumps(body["tools"], ensure_ascii=False))
        return not reply.calls and said * 0.5 < reply.usage.prompt < said * 0.5 + listed * 0.4
