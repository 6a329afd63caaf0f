"""Load a model, and make a runner for each of its slots. Importing this imports numpy, jinja2 and llguidance."""

from typing import Any

from ..weights.adapters import Choice, Training, training_of
from ..weights.library import fetch
from .backend import Backend
from .engine import Batcher
from .options import Options
from .runner import Runner
from .torch_backend import TorchBackend


def load_gguf(
    name: str | None,
    options: Options,
    *,
    adapter: Choice,
    context: int,
    threads: int | None,
    gpu_layers: int,
    slots: int,
) -> list[Runner]:
    path = fetch(name)
    training = training_of(path, adapter)
    backend = Backend(path, context, threads, gpu_layers, slots, training.adapter)
    return [Runner(engine, training, options) for engine in Batcher(backend).open(slots)]


def load_checkpoint(
    name: str,
    options: Options,
    *,
    context: int,
    threads: int | None,
    device: str | None,
    dtype: str | None,
    trusted: bool,
) -> list[Runner]:
    backend: Any = TorchBackend(name, context, threads, device, dtype, trusted)  # it has what one sequence needs
    return [Runner(engine, Training(), options) for engine in Batcher(backend).open(1)]
