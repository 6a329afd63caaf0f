"""One step: take a reply from a model, and check it. The loop and the gateway both go through here."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ..core.context import Context
from ..core.events import Event, Notice, Text, Thought
from ..core.messages import Call
from ..core.model import Model, Reply, Request
from ..core.values import clean
from ..policy import guard
from ..policy.figures import Figures
from ..strategies.actions import Generate
from ..support.errors import ToolError
from .config import Filter
from .filters import Refused, filtered
from .toolset import Bound, Toolset

_OPEN_FIGURE = re.compile(r"\d[\d.,\s]{0,40}$")


class GuardRefused(Refused):
    """The guard has refused an answer."""


class Step:
    """`events` passes on what the user may see meanwhile. After that, `reply` stands."""

    def __init__(self, action: Generate, toolset: Toolset, figures: Figures, held: bool) -> None:
        """With `held`, no text is passed on. Otherwise it stops before a figure that has no source."""
        self._action = action
        self._toolset = toolset
        self._figures = figures
        never_marks_its_answer = action.read is not None and not action.answer_after
        self._held = held or never_marks_its_answer
        self._shows_thoughts = not held  # no filter sees them
        self._written = ""
        self.shown = ""
        self.reply = Reply()

    async def events(self, model: Model) -> AsyncGenerator[Event, None]:
        reply = None
        stream: Any = model.generate(self._action.request)
        async with aclosing(stream):
            async for item in stream:
                if isinstance(item, Reply):
                    reply = item
                elif isinstance(item, Notice):
                    yield item
                elif isinstance(item, Thought):
                    if self._shows_thoughts:
                        yield item
                elif text := self._show(item):
                    yield Text(text)
        self.reply = self._read(reply or Reply(self._written))
        if event := self._closing_event():
            yield event

    def _closing_event(self) -> Event | None:
        reply = self.reply
        if self._action.read:
            is_answer = not (reply.problem or reply.calls)
            return Notice("That was not the answer yet.") if self.shown and not is_answer else None
        if reply.problem or reply.false_claim:
            return None
        text = self._show("" if self._written else reply.text, is_last=True)
        return Text(text) if text else None

    def _show(self, piece: str, is_last: bool = False) -> str:
        self._written += piece
        if self._held:
            return ""
        text = self._written
        if mark := self._action.answer_after:
            text = text.partition(mark)[2].strip()
        if self._figures.apply:
            if not is_last:
                text = _OPEN_FIGURE.sub("", text)
            has_new_figure = re.search(r"\d", text[len(self.shown) :])
            if has_new_figure and self._figures.unsourced(text):
                self._held = True
                return ""
        piece = text[len(self.shown) :]
        self.shown += piece
        return piece

    def _read(self, reply: Reply) -> Reply:
        # Only a strategy may answer a call itself.
        reply = replace(reply, calls=tuple(replace(call, result=None, error=None) for call in reply.calls))
        is_plain_text = not (reply.problem or reply.calls)
        if self._action.read and is_plain_text:
            read = self._action.read(reply.text)
            reply = replace(read, calls=() if reply.cut else read.calls, usage=reply.usage, cut=reply.cut)

        reply = replace(reply, text=clean(reply.text))
        if reply.problem:
            return replace(reply, calls=())
        if not reply.calls and not reply.text.strip():
            return replace(reply, problem="The reply was empty. Answer the user.")
        return replace(reply, calls=tuple(map(self._toolset.mend, reply.calls)))


def bind_allowed(toolset: Toolset, request: Request, call: Call, context: Context) -> Bound:
    """The function's arguments for a model's call, or a `ToolError` that tells the model what is wrong."""
    bound = toolset.bind(call, context)
    if toolset.tools[call.name] not in request.callable:
        raise ToolError(f"{call.name} cannot be called again. Answer with what you have.")
    return bound


async def checked_answer(request: Request, answer: str, filters: Sequence[Filter], is_prose: bool) -> str:
    """The answer as it may leave, or `Refused`. The guard reads only prose that a model wrote."""
    if is_prose:
        verdict = guard.check_answer(request.messages, answer, request.today)
        if verdict.kind == "refuse":
            raise GuardRefused(verdict.reason)
    return await filtered(answer, filters)


class Retries:
    """Counts the replies that could not be used."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.refusals = 0

    def take(self) -> bool:
        """Count one, and say whether the model may try again."""
        self.refusals += 1
        return self.refusals <= self._limit

    def failure(self, problem: str | None) -> str:
        last = f" Last problem: {problem}" if problem else ""
        return f"The model gave no usable reply in {self.refusals} tries.{last}"
