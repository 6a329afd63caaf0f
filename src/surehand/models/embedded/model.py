"""A GGUF model that runs in this process."""

import os
import threading
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...core.events import Notice
from ...core.messages import Message
from ...core.model import Model, Reply, Request
from ...support.errors import UsageError
from ...support.threads import Worker

if TYPE_CHECKING:
    from ..weights.adapters import Training
    from .engine import Engine
    from .runner import Runner


@dataclass
class _Slot:
    """One sequence of the attention cache, and the thread that uses it."""

    worker: Worker = field(default_factory=Worker)
    messages: tuple[Message, ...] = ()  # of its last request
    requests: int = 0  # running and waiting
    used: float = 0.0


class EmbeddedModel(Model):
    """`name` is a preset, a hub repository, a GGUF file or a checkpoint folder. It loads on first use.

    `adapter` is "auto" for the one that ships for these weights, a GGUF file of one, or `None` for the plain model.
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
    ) -> None:
        from ..weights.library import check_name

        self.name = os.fspath(name) if name else None
        if self.name:
            check_name(self.name)
        if context < 256 or (threads is not None and threads < 1) or not 0 < top_p <= 1 or top_k < 0:
            raise UsageError("Use a context of at least 256, at least 1 thread, top_p in (0, 1] and top_k from 0.")
        if not 1 <= slots <= 32:
            raise UsageError(f"slots must be from 1 to 32, not {slots!r}.")
        if adapter not in (None, "auto") and not os.path.isfile(os.path.expanduser(adapter)):
            raise UsageError(f'There is no adapter at {adapter}. Check the path, or use "auto" or None.')
        self.adapter = adapter
        self.context, self._threads, self._gpu_layers = context, threads, gpu_layers
        self._sampling, self._options = (temperature, top_p, top_k), (seed, drafts, cache_bytes)
        self._slots, self._runners = [_Slot() for _ in range(slots)], list["Runner"]()
        self._loading, self._choosing = threading.Lock(), threading.Lock()

    def _engines(self) -> tuple[list["Engine"], "Training"]:
        from ..weights.adapters import training_of
        from ..weights.library import fetch
        from .backend import Backend
        from .engine import Batcher
        from .machine import default_threads

        threads, slots = self._threads or default_threads(), len(self._slots)
        path = fetch(self.name)
        training = training_of(path, self.adapter)
        backend = Backend(path, self.context, threads, self._gpu_layers, slots, training.adapter)
        return Batcher(backend).open(slots), training

    def _load(self, slot: int = 0) -> "Runner":
        with self._loading:
            if not self._runners:
                from .decoder import Sampling
                from .runner import Runner

                engines, training = self._engines()
                sampling = Sampling(*self._sampling)
                self._runners = [Runner(engine, training, sampling, *self._options) for engine in engines]
                self.context = self._runners[0].engine.context
        return self._runners[slot]

    async def load(self) -> None:
        if not self._runners:
            await self._slots[0].worker.call(self._load)

    def _take_slot(self, messages: tuple[Message, ...]) -> int:
        """An idle one if there is any: that of this conversation, or else the one that has been idle longest."""

        def rank(i: int) -> tuple[int, bool, float]:
            slot = self._slots[i]
            return slot.requests, not (slot.messages and messages[: len(slot.messages)] == slot.messages), slot.used

        with self._choosing:
            slot = self._slots[number := min(range(len(self._slots)), key=rank)]
            slot.requests, slot.messages, slot.used = slot.requests + 1, messages, time.monotonic()
        return number

    async def generate(self, request: Request) -> AsyncIterator[str | Notice | Reply]:
        slot = self._slots[number := self._take_slot(request.messages)]
        try:
            async with aclosing(slot.worker.stream(lambda: self._load(number).generate(request))) as items:
                async for item in items:
                    yield item
        finally:
            with self._choosing:
                slot.requests -= 1
