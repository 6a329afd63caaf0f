"""Read a little of a GGUF file through ggml. The `gguf` package takes seconds, as it parses the whole vocabulary."""

import os
from collections.abc import Sequence
from pathlib import Path

from . import llama

_STRING = 8  # GGUF_TYPE_STRING


def read_header(path: Path, keys: Sequence[str], tensors: Sequence[str] = ()) -> dict[str, str | bytes]:
    """The text under each key and the bytes of each tensor, where the file has them. A damaged file has none."""
    ggml = llama.ggml()
    handle = ggml.gguf_init_from_file(os.fsencode(path), llama.GgufParams(no_alloc=True))
    if not handle:
        return {}
    found: dict[str, str | bytes] = {}
    try:
        for key in keys:
            index = ggml.gguf_find_key(handle, key.encode())
            if index >= 0 and ggml.gguf_get_kv_type(handle, index) == _STRING:
                found[key] = ggml.gguf_get_val_str(handle, index).decode(errors="replace")
        with path.open("rb") as file:
            for name in tensors:
                index = ggml.gguf_find_tensor(handle, name.encode())
                if index >= 0:
                    file.seek(ggml.gguf_get_data_offset(handle) + ggml.gguf_get_tensor_offset(handle, index))
                    found[name] = file.read(ggml.gguf_get_tensor_size(handle, index))
    finally:
        ggml.gguf_free(handle)
    return found
