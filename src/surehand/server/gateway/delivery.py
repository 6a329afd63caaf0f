"""A reply's way to the client, whole or as a stream. Each API has a `Writer` for its own shapes."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, suppress
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from ...core.events import Usage
from ...core.model import Reply
from ...support.errors import SurehandError
from ...support.words import estimate_tokens
from ..errors import explain
from ..queue import while_connected

Items = AsyncGenerator[str | Reply, None]
"""For each choice: pieces of its text, then its reply."""
Event = dict[str, Any]


class Writer(ABC):
    """It is given the items in order, and gives the stream's events. After them, `whole` is the answer in one."""

    @abstractmethod
    def text(self, piece: str) -> Iterator[Event]: ...

    @abstractmethod
    def reply(self, reply: Reply) -> Iterator[Event]: ...

    @abstractmethod
    def failure(self, error: dict[str, Any]) -> Event:
        """The last event of a stream that breaks off."""

    @abstractmethod
    def whole(self) -> dict[str, Any]: ...

    @abstractmethod
    def frame(self, event: Event) -> str:
        """The event as the stream spells it."""

    ending = ""
    """What follows a stream's last event."""


async def until(items: Items, stops: tuple[str, ...]) -> Items:
    """Cut one choice's text before the first stop. What may be the start of one is held back."""
    held = ""
    tokens = 0
    reach = max(map(len, stops), default=1) - 1
    async with aclosing(items):
        async for item in items:
            if isinstance(item, Reply):
                yield held
                yield item
                return
            held += item
            tokens += estimate_tokens(item)
            if found := [held.index(stop) for stop in stops if stop in held]:
                yield held[: min(found)]
                yield Reply(usage=Usage(generated=tokens))
                return
            if (free := len(held) - reach) > 0:
                yield held[:free]
                held = held[free:]


async def _events(items: Items, writer: Writer) -> AsyncGenerator[Event, None]:
    async with aclosing(items):
        async for item in items:
            if not item:
                continue
            for event in writer.reply(item) if isinstance(item, Reply) else writer.text(item):
                yield event


async def _whole(items: Items, writer: Writer) -> Response:
    async with aclosing(_events(items, writer)) as events:
        async for _ in events:
            pass
    return JSONResponse(writer.whole())


async def _frames(items: Items, writer: Writer) -> AsyncGenerator[str, None]:
    started = False
    try:
        async with aclosing(_events(items, writer)) as events:
            async for event in events:
                started = True
                yield writer.frame(event)
    except (SurehandError, HTTPException) as error:
        if not started:
            raise
        explained = json.loads(bytes(explain(error).body))
        yield writer.frame(writer.failure(explained["error"]))
    yield writer.ending


class _Stream(StreamingResponse):
    """It waits for its first frame before it answers, so that an early error gets its own status."""

    def __init__(self, request: Request, first: str, rest: AsyncGenerator[str, None]) -> None:
        async def body() -> AsyncGenerator[str, None]:
            yield first
            async for frame in rest:
                yield frame

        super().__init__(body(), media_type="text/event-stream", headers={"Cache-Control": "no-store"})
        self._request = request
        self._rest = rest

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._rest):
            with suppress(HTTPException, OSError):  # the client hung up
                await while_connected(self._request, self.stream_response(send))


async def deliver(request: Request, items: Items, writer: Writer, stream: bool) -> Response:
    if not stream:
        return await while_connected(request, _whole(items, writer))
    frames = _frames(items, writer)
    return _Stream(request, await while_connected(request, anext(frames)), frames)
