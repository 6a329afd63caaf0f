"""Read safetensors a few rows at a time, with the `gguf` package's parser and number formats.

The `safetensors` package reads bfloat16 only with torch or `ml_dtypes`, and then holds a whole tensor in memory.
"""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

from ...support.errors import ModelError

_WIDTHS = {"F32": 4, "F16": 2, "BF16": 2}  # bytes


@dataclass(frozen=True)
class Tensor:
    path: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def rows(self, start: int, stop: int) -> "Tensor":
        count = min(stop, self.shape[0]) - start
        row_bytes = math.prod(self.shape[1:]) * _WIDTHS[self.dtype]
        return replace(self, offset=self.offset + start * row_bytes, shape=(count, *self.shape[1:]))

    def read(self) -> NDArray[np.float32]:
        size = math.prod(self.shape) * _WIDTHS[self.dtype]
        stored = np.fromfile(self.path, np.uint8, size, offset=self.offset)
        return gguf.dequantize(stored, gguf.GGMLQuantizationType[self.dtype]).reshape(self.shape)


def _entries(path: Path) -> dict[str, Any]:
    size = path.stat().st_size
    try:
        entries = SafetensorsLocal(path).tensors
        if any(entry.data_range.offset + entry.data_range.size > size for entry in entries.values()):
            raise ValueError("it ends early")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{path} is damaged ({error}). Download it again.") from error
    return entries


def list_tensors(path: Path) -> dict[str, Tensor]:
    entries = _entries(path)
    if others := {entry.dtype for entry in entries.values()} - _WIDTHS.keys():
        raise ModelError(f"{path} holds {min(others)} weights. Use an unquantised checkpoint, or a GGUF file.")
    return {name: Tensor(path, entry.data_range.offset, entry.dtype, entry.shape) for name, entry in entries.items()}
