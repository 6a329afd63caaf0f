"""Read safetensors a few rows at a time. The `safetensors` package needs torch for bfloat16."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...support.errors import ModelError

_STORAGE = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


@dataclass(frozen=True)
class Tensor:
    path: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    @property
    def _row_bytes(self) -> int:
        return math.prod(self.shape[1:]) * np.dtype(_STORAGE[self.dtype]).itemsize

    def rows(self, start: int, stop: int) -> "Tensor":
        shape = (min(stop, self.shape[0]) - start, *self.shape[1:])
        return replace(self, offset=self.offset + start * self._row_bytes, shape=shape)

    def read(self) -> NDArray[np.float32]:
        raw = np.fromfile(self.path, _STORAGE[self.dtype], math.prod(self.shape), offset=self.offset)
        if self.dtype == "BF16":
            raw = (raw.astype(np.uint32) << 16).view(np.float32)
        return raw.astype(np.float32, copy=False).reshape(self.shape)


def list_tensors(path: Path) -> dict[str, Tensor]:
    size = path.stat().st_size
    try:
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(min(length, 100_000_000)))
        header.pop("__metadata__", None)
        if any(8 + length + entry["data_offsets"][1] > size for entry in header.values()):
            raise ValueError("it ends early")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{path} is damaged ({error}). Download it again.") from error
    if other := {entry["dtype"] for entry in header.values()} - _STORAGE.keys():
        raise ModelError(f"{path} holds {min(other)} weights. Use an unquantised checkpoint, or a GGUF file.")
    return {
        name: Tensor(path, 8 + length + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))
        for name, entry in header.items()
    }
