"""Take one reply from a model, and pass on what the user may see meanwhile."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ..core.events import Event, Notice, Text
from ..core.model import Model, Reply
from ..strategies.actions import Generate


class Listener:
    def __init__(self, action: Generate, held: bool) -> None:
        self._action, self._held = action, held or bool(action.read and not action.answer_after)
        self._written, self._shown = "", 0
        self.reply = Reply()

    @property
    def streamed(self) -> bool:
        return self._shown > 0

    async def listen(self, model: Model) -> AsyncGenerator[Event, None]:
        reply = None
        stream: Any = model.generate(self._action.request)
        async with aclosing(stream):
            async for item in stream:
                if isinstance(item, Reply):
                    reply = item
                elif isinstance(item, Notice):
                    yield item
                elif text := self._show(item):
                    yield Text(text)
        self.reply = self._read(reply or Reply(self._written))
        if not (self._written or self.reply.problem or self._action.read) and (text := self._show(self.reply.text)):
            yield Text(text)
        if self._action.read and self.streamed and (self.reply.problem or self.reply.calls):
            yield Notice("That was not the answer yet.")

    def _show(self, piece: str) -> str:
        self._written += piece
        if self._held:
            return ""
        if mark := self._action.answer_after:
            piece = self._written.partition(mark)[2].strip()[self._shown :]
        self._shown += len(piece)
        return piece

    def _read(self, reply: Reply) -> Reply:
        # Only a strategy may answer a call itself.
        reply = replace(reply, calls=tuple(replace(call, result=None, error=None) for call in reply.calls))
        if self._action.read and not (reply.problem or reply.calls):
            read = self._action.read(reply.text)
            reply = replace(read, calls=() if reply.cut else read.calls, usage=reply.usage, cut=reply.cut)
        if not (reply.problem or reply.calls or reply.text.strip()):
            return replace(reply, problem="The reply was empty. Answer the user.")
        return reply
