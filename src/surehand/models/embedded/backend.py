"""A model loaded by llama.cpp, with one attention cache for all its sequences. One thread at a time may use it."""

import atexit
import ctypes as c
import itertools
import os
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...support.errors import ModelError
from ...support.threads import Stopped, checkpoint, stopping
from . import llama
from .machine import prefer_huge_pages
from .vocabulary import LlamaVocabulary, Vocabulary

Logits = NDArray[np.float32]
MAX_OUTPUTS = 16  # positions scored in one pass; each takes a vocabulary-sized buffer
SHARED = 2  # several sequences share a cache of this many contexts
_ABORT = llama.AbortCallback(lambda _: stopping())


@llama.ProgressCallback  # type: ignore[untyped-decorator]
def _on_loading(progress: float, _: object) -> bool:
    if progress == 0:  # the weights' memory is reserved, and still untouched
        prefer_huge_pages()
    return not stopping()


def _free(model: int, context: int) -> None:
    llama.library().llama_free(context)
    llama.library().llama_model_free(model)


class Piece(NamedTuple):
    sequence: int
    start: int
    tokens: list[int]
    rows: list[int]  # the tokens whose logits are wanted


class Full(ModelError):
    """The cache has no room for the pass."""


class Backend:
    def __init__(
        self, path: Path, context: int, threads: int, gpu_layers: int, slots: int = 1, adapter: Path | None = None
    ) -> None:
        self._lib = lib = llama.library()
        self._busy = threading.Lock()
        atexit.register(self._busy.acquire, timeout=5)  # llama.cpp must be idle when the process ends
        gpu = bool(gpu_layers) and lib.llama_supports_gpu_offload()
        options = lib.llama_model_default_params()
        options.n_gpu_layers, options.progress_callback = gpu_layers, _on_loading
        if not gpu:
            options.load_mode = 0  # weights are repacked for the CPU, so a mapped file would be held twice
        llama.recent_errors.clear()
        with self._busy:
            model = lib.llama_model_load_from_file(os.fsencode(path), options)
        if not model:
            checkpoint()
            cause = next(iter(llama.recent_errors), "no reason given")
            raise ModelError(
                f"Cannot load {path}: it is damaged or unsupported ({cause}). Delete it and fetch it again."
            )
        self.context = min(context, lib.llama_model_n_ctx_train(model))
        self.chunk = 512 if gpu else 128
        settings = lib.llama_context_default_params()
        settings.n_ctx, settings.n_batch, settings.n_ubatch = self.context * min(slots, SHARED), self.chunk, self.chunk
        self.outputs = settings.n_outputs_max = MAX_OUTPUTS * min(slots, SHARED)
        settings.n_seq_max, settings.kv_unified = slots, slots > 1  # so that a common prefix is held once
        settings.n_threads = settings.n_threads_batch = threads
        if not gpu:
            settings.flash_attn_type = 0  # on a CPU it slows the short passes that decoding consists of
        with ThreadPoolExecutor(1) as pool:  # each of these takes about a second
            context_made = pool.submit(lib.llama_init_from_model, model, settings)
            self.vocabulary: Vocabulary = LlamaVocabulary(lib.llama_model_get_vocab(model))
        self._handle = context_made.result()
        if not self._handle:
            lib.llama_model_free(model)
            raise ModelError(f"There is no memory for a context of {self.context} tokens. Use a smaller one.")
        # The vocabulary points into the model and may outlive this object, so it owns the memory.
        weakref.finalize(self.vocabulary, _free, model, self._handle).atexit = False
        self.adapter = adapter
        self._lora, self._adapted = self._load_adapter(adapter, model) if adapter else None, False
        self.template = (lib.llama_model_chat_template(model, None) or b"").decode(errors="replace")
        self.can_rewind = not (lib.llama_model_is_hybrid(model) or lib.llama_model_is_recurrent(model))
        self.path, self._memory = path, lib.llama_get_memory(self._handle)
        self.passes = self.tokens_read = 0
        self.settings = (gpu, settings.flash_attn_type)  # what the layout of a saved cache depends on

    def _load_adapter(self, adapter: Path, model: int) -> int:
        llama.recent_errors.clear()
        if handle := self._lib.llama_adapter_lora_init(model, os.fsencode(adapter)):  # the model owns it
            return handle
        cause = next(iter(llama.recent_errors), "no reason given")
        raise ModelError(f"Cannot load the adapter {adapter} ({cause}). Use adapter=None for the plain model.")

    def adapt(self, on: bool) -> None:
        """Whether the next passes apply the adapter."""
        if self._lora and on != self._adapted:
            self._lib.llama_set_adapters_lora(self._handle, (c.c_void_p * 1)(self._lora), int(on), (c.c_float * 1)(1))
            self._adapted = on

    def cut(self, sequence: int, count: int) -> int:
        """Forget all but the first `count` tokens, or all where the model cannot go back. Returns how many stay."""
        if not self._lib.llama_memory_seq_rm(self._memory, sequence, count, -1):
            self._lib.llama_memory_seq_rm(self._memory, sequence, count := 0, -1)
        return count

    def share(self, source: int, target: int, count: int) -> None:
        self.cut(target, 0)
        self._lib.llama_memory_seq_cp(self._memory, source, target, 0, count)

    def read(self, pieces: Sequence[Piece], interruptible: bool) -> list[list[Logits]]:
        """One pass over the next tokens of several sequences."""
        count = sum(len(piece.tokens) for piece in pieces)
        ids = (c.c_int32 * count)(*(token for piece in pieces for token in piece.tokens))
        positions = (c.c_int32 * count)(*(p.start + i for p in pieces for i in range(len(p.tokens))))
        sequences = (c.c_int32 * count)(*(piece.sequence for piece in pieces for _ in piece.tokens))
        pointers = (c.c_void_p * count)(*(c.addressof(sequences) + 4 * i for i in range(count)))
        ones = (c.c_int32 * count)(*[1] * count)
        wanted = (c.c_int8 * count)(*(i in piece.rows for piece in pieces for i in range(len(piece.tokens))))
        arrays: dict[str, Any] = {
            "token": ids,
            "pos": positions,
            "n_seq_id": ones,
            "seq_id": pointers,
            "logits": wanted,
        }
        batch = llama.Batch(n_tokens=count, **{name: c.addressof(array) for name, array in arrays.items()})
        # The callback runs for each graph node, so only long passes pay for being interruptible.
        abort = c.cast(_ABORT, c.c_void_p) if interruptible and count > 16 else None
        self._lib.llama_set_abort_callback(self._handle, abort, None)
        with self._busy:
            status = self._lib.llama_decode(self._handle, batch)
        if status in (1, 2):
            raise Full("The attention cache is full. Use fewer slots, or a larger context.") if status == 1 else Stopped
        if status:
            raise ModelError(f"llama.cpp failed with status {status}. Free some memory, or use a smaller context.")
        self.passes, self.tokens_read = self.passes + 1, self.tokens_read + count
        offsets = itertools.accumulate((len(piece.tokens) for piece in pieces), initial=0)
        return [[self._logits(at + row) for row in piece.rows] for piece, at in zip(pieces, offsets, strict=False)]

    def _logits(self, row: int) -> Logits:
        return np.ctypeslib.as_array(self._lib.llama_get_logits_ith(self._handle, row), (self.vocabulary.size,)).copy()

    def save(self, sequence: int, tokens: list[int], path: Path) -> bool:
        ids = (c.c_int32 * len(tokens))(*tokens)
        size = self._lib.llama_state_seq_save_file(self._handle, os.fsencode(path), sequence, ids, len(ids))
        return size > 0 and path.stat().st_size == size

    def restore(self, sequence: int, path: Path) -> list[int]:
        ids, count = (c.c_int32 * self.context)(), c.c_size_t()
        self.cut(sequence, 0)
        if self._lib.llama_state_seq_load_file(
            self._handle, os.fsencode(path), sequence, ids, len(ids), c.byref(count)
        ):
            return ids[: count.value]
        self.cut(sequence, 0)
        return []
