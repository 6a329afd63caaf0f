"""A GGUF model that runs in this process."""

import os
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import TYPE_CHECKING

from ...core.errors import UsageError
from ...core.events import Notice
from ...core.model import Model, Reply, Request
from ...core.threads import Worker

if TYPE_CHECKING:
    from .runner import Runner


class EmbeddedModel(Model):
    """`name` is a preset, a hub repository, a GGUF file or a checkpoint folder. It loads on first use."""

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
    ) -> None:
        from ..weights.library import check_name

        self.name = os.fspath(name) if name else None
        if self.name:
            check_name(self.name)
        if context < 256 or (threads is not None and threads < 1) or not 0 < top_p <= 1 or top_k < 0:
            raise UsageError("Use a context of at least 256, at least 1 thread, top_p in (0, 1] and top_k from 0.")
        self.context, self._threads, self._gpu_layers = context, threads, gpu_layers
        self._sampling, self._options = (temperature, top_p, top_k), (seed, drafts, cache_bytes)
        self._worker = Worker()  # owns the engine; conversations take turns
        self._runner: Runner | None = None

    def _load(self) -> "Runner":
        if self._runner is None:
            from ..weights.library import fetch
            from .decoder import Sampling
            from .engine import Engine
            from .machine import default_threads
            from .runner import Runner

            engine = Engine(fetch(self.name), self.context, self._threads or default_threads(), self._gpu_layers)
            self._runner, self.context = (
                Runner(engine, Sampling(*self._sampling), *self._options),
                engine.context,
            )
        return self._runner

    async def load(self) -> None:
        if self._runner is None:
            await self._worker.call(self._load)

    async def generate(self, request: Request) -> AsyncIterator[str | Notice | Reply]:
        async with aclosing(self._worker.stream(lambda: self._load().generate(request))) as items:
            async for item in items:
                yield item
