"""Take one reply from a model, and pass on what the user may see meanwhile."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ..core.events import Event, Notice, Text
from ..core.model import Model, Reply
from ..policy.figures import Figures
from ..strategies.actions import Generate

_OPEN_FIGURE = re.compile(r"\d[\d.,\s]{0,40}$")


class Listener:
    def __init__(self, action: Generate, held: bool, figures: Figures | None = None) -> None:
        """With `figures`, the text stops before a figure that has no source."""
        self._figures = figures
        self._action, self._held = action, held or bool(action.read and not action.answer_after)
        self._written = ""
        self.shown = ""
        self.reply = Reply()

    @property
    def streamed(self) -> bool:
        return bool(self.shown)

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
        stands = not (self.reply.problem or self.reply.false_claim or self._action.read)
        if stands and (text := self._show("" if self._written else self.reply.text, last=True)):
            yield Text(text)
        if self._action.read and self.streamed and (self.reply.problem or self.reply.calls):
            yield Notice("That was not the answer yet.")

    def _show(self, piece: str, last: bool = False) -> str:
        self._written += piece
        if self._held:
            return ""
        mark = self._action.answer_after
        text = self._written.partition(mark)[2].strip() if mark else self._written
        if self._figures and self._figures.apply:
            text = text if last else _OPEN_FIGURE.sub("", text)
            if re.search(r"\d", text[len(self.shown) :]) and self._figures.unsourced(text):
                self._held = True
                return ""
        piece = text[len(self.shown) :]
        self.shown += piece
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
