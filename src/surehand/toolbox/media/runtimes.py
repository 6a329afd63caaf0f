"""Load models with PyTorch and ONNX Runtime, on the right device."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from ...support.errors import UsageError
from ...support.extras import require
from .pool import POOL

_importing = threading.Lock()  # these libraries cannot be imported by two threads at once


def library(module: str, extra: str) -> Any:
    """Transformers or Diffusers. Both fail beside an add-on that was built for another PyTorch, and need none."""
    with _importing:
        require("torch", extra)
        for addon in () if module in sys.modules else ("torchvision", "torchaudio", "timm"):
            try:
                import_module(addon)
            except ModuleNotFoundError:
                pass
            except Exception:
                sys.modules[addon] = None  # type: ignore[assignment]
        return require(module, extra)


def torch_device(device: str, extra: str) -> str:
    with _importing:
        torch = require("torch", extra)
    present = [f"cuda:{i}" for i in range(torch.cuda.device_count())] + ["mps"] * torch.mps.is_available() + ["cpu"]
    return _choose(device, present, "PyTorch")


def onnx_device(device: str, extra: str) -> str:
    with _importing:
        providers = require("onnxruntime", extra).get_available_providers()
    return _choose(device, ["cuda:0"] * ("CUDAExecutionProvider" in providers) + ["cpu"], "ONNX Runtime")


def _choose(device: str, present: list[str], runtime: str) -> str:
    chosen = {"auto": present[0], "cuda": "cuda:0"}.get(str(device), str(device))
    if chosen not in present:
        raise UsageError(f"{runtime} has no device {device!r} here. Use device={present[0]!r}.")
    return chosen


def locate(model: Any) -> str:
    """A hub name as it is, and a path in full."""
    return os.path.expanduser(model)


def weight_bytes(*modules: Any) -> int:
    return sum(tensor.nbytes for m in modules if hasattr(m, "state_dict") for tensor in m.state_dict().values())


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back this thread's advice to programmers, but not the news that weights are missing."""

    def matters(record: logging.LogRecord, thread: int = threading.get_ident()) -> bool:
        return record.thread != thread or record.levelno != logging.WARNING or "MISSING" in record.getMessage()

    handlers = list(logging.getLogger("transformers").handlers)
    for handler in handlers:
        handler.addFilter(matters)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(matters)


@contextmanager
def pipeline(
    task: str, model: str, device: str, extra: str = "vision", build: Callable[[Any, str], Any] | None = None
) -> Iterator[Any]:
    """A Transformers pipeline from the pool. `build` may load the network itself, or return None."""
    model, device = locate(model), torch_device(device, extra)
    transformers = library("transformers", extra)

    def load() -> tuple[Any, int]:
        network = build and build(transformers, model)
        parts = {"model": network, "image_processor": model} if network else {"model": model}
        dtype = "float32" if device == "cpu" else "auto"  # most CPUs are slow at half precision
        made = transformers.pipeline(task, **parts, device=device, dtype=dtype, trust_remote_code=False)
        return made, weight_bytes(made.model)

    with _quiet(), POOL.use(task, model, device, load) as made:
        yield made
