"""A checkpoint that Transformers runs in this process, under the same grammars as a GGUF model."""

import os
from typing import TYPE_CHECKING, Any

from .model import EmbeddedModel

if TYPE_CHECKING:
    from .runner import Runner


class TransformersModel(EmbeddedModel):
    """`name` is a hub repository or a folder. `options` are `context`, `threads` and those of sampling."""

    def __init__(
        self,
        name: str | os.PathLike[str],
        *,
        device: str | None = None,
        dtype: str | None = None,
        trust_remote_code: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(cache_bytes=0, slots=1, **options)
        self.name = os.fspath(name)
        self._device = device
        self._dtype = dtype
        self._trusted = trust_remote_code

    def _load_runners(self) -> "list[Runner]":
        from .loading import load_checkpoint  # noqa: PLC0415 - slow: numpy, jinja2 and llguidance

        return load_checkpoint(
            self.name or "",
            self._options,
            context=self.context,
            threads=self._threads,
            device=self._device,
            dtype=self._dtype,
            trusted=self._trusted,
        )
