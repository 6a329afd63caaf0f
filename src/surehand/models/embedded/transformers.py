"""A checkpoint that Transformers runs in this process, under the same grammars as a GGUF model."""

import os
from typing import TYPE_CHECKING, Any

from .model import EmbeddedModel

if TYPE_CHECKING:
    from ..weights.adapters import Training
    from .engine import Engine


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
        self.name, self._loading_options = os.fspath(name), (device, dtype, trust_remote_code)

    def _engines(self) -> tuple[list["Engine"], "Training"]:
        from ..weights.adapters import Training
        from .engine import Batcher
        from .torch_backend import TorchBackend

        backend: Any = TorchBackend(self.name or "", self.context, self._threads, *self._loading_options)
        return Batcher(backend).open(1), Training()
