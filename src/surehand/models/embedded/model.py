"""A GGUF model that runs in this process."""

import os
import threading
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...core.messages import Message
from ...core.model import Item, Model, Request
from ...core.tools import Tool
from ...support.errors import UsageError
from ...support.threads import Worker
from .options import Options

if TYPE_CHECKING:
    from .runner import Runner


@dataclass
class _Slot:
    """One sequence of the attention cache, and the thread that uses it."""

    worker: Worker = field(default_factory=Worker)
    messages: tuple[Message, ...] = ()  # of its last request
    requests: int = 0  # running and waiting
    used: float = 0.0

    def holds_start_of(self, messages: tuple[Message, ...]) -> bool:
        return bool(self.messages) and messages[: len(self.messages)] == self.messages


class EmbeddedModel(Model):
    """`name` is a preset, a hub repository, a GGUF file or a checkpoint folder. It loads on first use.

    `adapter` is "auto" for the one that ships for these weights, a GGUF file of one, or `None` for the plain model.
    `thinking` is how many tokens the model may think before each reply. With it, "auto" gives the plain model.
    """

    def __init__(
        self,
        name: str | os.PathLike[str] | None = None,
        *,
        context: int = 8192,
        threads: int | None = None,
        gpu_layers: int = -1,
        temperature: float = 0.0,
        top_p: float = 1.0,
        top_k: int = 40,
        seed: int | None = None,
        drafts: bool = True,
        cache_bytes: int = 2_000_000_000,
        slots: int = 1,
        adapter: str | os.PathLike[str] | None = "auto",
        thinking: int = 0,
    ) -> None:
        from ..weights.library import check_name  # noqa: PLC0415 - it would slow `import surehand`

        self.name = os.fspath(name) if name else None
        if self.name:
            check_name(self.name)
        has_threads = threads is None or threads >= 1
        can_sample = 0 < top_p <= 1 and top_k >= 0
        if context < 256 or not has_threads or not can_sample:
            raise UsageError("Use a context of at least 256, at least 1 thread, top_p in (0, 1] and top_k from 0.")
        if not 1 <= slots <= 32:
            raise UsageError(f"slots must be from 1 to 32, not {slots!r}.")
        if adapter not in (None, "auto") and not os.path.isfile(os.path.expanduser(adapter)):
            raise UsageError(f'There is no adapter at {adapter}. Check the path, or use "auto" or None.')
        if type(thinking) is not int or thinking < 0:
            raise UsageError(f"thinking is a number of tokens, such as 512, not {thinking!r}.")
        self.adapter = None if thinking and adapter == "auto" else adapter  # it was trained without thoughts
        self.context = context
        self._threads = threads
        self._gpu_layers = gpu_layers
        self._options = Options(temperature, top_p, top_k, seed, drafts, cache_bytes, thinking)
        self._slots = [_Slot() for _ in range(slots)]
        self._runners: list[Runner] = []
        self._loading = threading.Lock()
        self._choosing = threading.Lock()

    def _load_runners(self) -> "list[Runner]":
        from .loading import load_gguf  # noqa: PLC0415 - slow: numpy, jinja2 and llguidance

        return load_gguf(
            self.name,
            self._options,
            adapter=self.adapter,
            context=self.context,
            threads=self._threads,
            gpu_layers=self._gpu_layers,
            slots=len(self._slots),
        )

    def runner(self, slot: int = 0) -> "Runner":
        """What serves a slot's requests, for the tuner and for measurements. The first call loads the model."""
        with self._loading:
            if not self._runners:
                self._runners = self._load_runners()
                self.context = self._runners[0].engine.context
        return self._runners[slot]

    async def load(self) -> None:
        if not self._runners:
            await self._slots[0].worker.call(self.runner)

    def _take_slot(self, messages: tuple[Message, ...]) -> int:
        """An idle one if there is any: that of this conversation, or else the one that has been idle longest."""

        def rank(number: int) -> tuple[int, bool, float]:
            slot = self._slots[number]
            return slot.requests, not slot.holds_start_of(messages), slot.used

        with self._choosing:
            number = min(range(len(self._slots)), key=rank)
            slot = self._slots[number]
            slot.requests += 1
            slot.messages = messages
            slot.used = time.monotonic()
        return number

    def tool_search(self, tools: tuple[Tool, ...]) -> Tool | None:
        return self._runners[0].tool_search(tools) if self._runners else None

    async def prompt_for(self, request: Request) -> str:
        await self.load()
        return self.runner().prompt_for(request)

    async def generate(self, request: Request) -> AsyncIterator[Item]:
        number = self._take_slot(request.messages)
        slot = self._slots[number]
        try:
            stream = slot.worker.stream(lambda: self.runner(number).generate(request))
            async with aclosing(stream) as items:
                async for item in items:
                    yield item
        finally:
            with self._choosing:
                slot.requests -= 1
