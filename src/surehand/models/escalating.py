"""A small model that passes the steps it is unsure of to a larger one."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ..core.events import Notice, Usage
from ..core.model import Item, Model, Reply, Request
from ..core.tools import Tool

SURE = 0.7


class EscalatingModel(Model):
    def __init__(self, small: Model, large: Model) -> None:
        self._small, self._large = small, large
        self.name = " then ".join(getattr(model, "name", None) or "the default model" for model in (small, large))

    async def load(self) -> None:
        await self._small.load()
        await self._large.load()
        self.context = min(self._small.context, self._large.context)

    def tool_search(self, tools: tuple[Tool, ...]) -> Tool | None:
        return self._small.tool_search(tools) or self._large.tool_search(tools)

    async def prompt_for(self, request: Request) -> str:
        return await self._small.prompt_for(request)

    async def generate(self, request: Request) -> AsyncIterator[Item]:
        """The small model's text is held back, since it may yet be replaced."""
        stream: Any = self._small.generate(request)
        async with aclosing(stream):
            items = [item async for item in stream]
        first = next((item for item in items if isinstance(item, Reply)), Reply())
        is_sure = first.confidence is None or first.confidence >= SURE
        if is_sure and not (first.problem or first.cut):
            for item in items:
                yield item
            return
        yield Notice("The small model is unsure, so the larger one takes this step.")
        stream = self._large.generate(request)
        async with aclosing(stream):
            async for item in stream:
                spent = Usage(generated=first.usage.generated)
                yield replace(item, usage=item.usage + spent) if isinstance(item, Reply) else item
