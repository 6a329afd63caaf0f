"""A loaded model and its attention cache. Only the model's worker thread may use it."""

import atexit
import ctypes as c
import os
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...core.errors import ModelError
from ...core.threads import Stopped, checkpoint, stopping
from . import llama
from .machine import prefer_huge_pages
from .vocabulary import Vocabulary

Logits = NDArray[np.float32]
MAX_OUTPUTS = 16  # positions scored in one pass; each takes a vocabulary-sized buffer
MAX_SPAN = 64
_ABORT = llama.AbortCallback(lambda _: stopping())


@llama.ProgressCallback  # type: ignore[untyped-decorator]
def _on_loading(progress: float, _: object) -> bool:
    if progress == 0:  # the weights' memory is reserved, and still untouched
        prefer_huge_pages()
    return not stopping()


def common_prefix(a: Sequence[int], b: Sequence[int]) -> int:
    size = min(len(a), len(b))
    return size if a[:size] == b[:size] else next(i for i in range(size) if a[i] != b[i])


def _free(model: int, context: int) -> None:
    llama.library().llama_free(context)
    llama.library().llama_model_free(model)


class Engine:
    def __init__(self, path: Path, context: int, threads: int, gpu_layers: int) -> None:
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
        self._chunk = 512 if gpu else 128
        settings = lib.llama_context_default_params()
        settings.n_ctx, settings.n_batch, settings.n_ubatch = self.context, self._chunk, self._chunk
        settings.n_outputs_max = MAX_OUTPUTS
        settings.n_threads = settings.n_threads_batch = threads
        if not gpu:
            settings.flash_attn_type = 0  # on a CPU it slows the short passes that decoding consists of
        with ThreadPoolExecutor(1) as pool:  # each of these takes about a second
            context_made = pool.submit(lib.llama_init_from_model, model, settings)
            self.vocabulary = Vocabulary(lib.llama_model_get_vocab(model))
        self._handle = context_made.result()
        if not self._handle:
            lib.llama_model_free(model)
            raise ModelError(f"There is no memory for a context of {self.context} tokens. Use a smaller one.")
        # The vocabulary points into the model and may outlive this object, so it owns the memory.
        weakref.finalize(self.vocabulary, _free, model, self._handle).atexit = False
        self.template = (lib.llama_model_chat_template(model, None) or b"").decode(errors="replace")
        self.can_rewind = not (lib.llama_model_is_hybrid(model) or lib.llama_model_is_recurrent(model))
        self.path, self.cached = path, list[int]()
        self.passes = self.tokens_read = 0
        self.settings = (gpu, settings.flash_attn_type)  # what the layout of a saved cache depends on

    def keep(self, count: int) -> None:
        """Forget all but the first `count` tokens, or all where the model cannot go back."""
        memory = self._lib.llama_get_memory(self._handle)
        if not self._lib.llama_memory_seq_rm(memory, 0, count, -1):
            self._lib.llama_memory_seq_rm(memory, 0, count := 0, -1)
        del self.cached[count:]

    def evaluate(self, tokens: list[int], at: Sequence[int] = ()) -> list[Logits]:
        """Read what is not cached of `tokens`. For each length in `at`, give the logits after that many.

        `at` is ascending and within the last `MAX_SPAN` tokens.
        """
        first = at[0] - 1 if at else len(tokens)
        if (shared := min(common_prefix(self.cached, tokens), first)) < len(self.cached):
            self.keep(shared)
        while len(tokens) - (start := len(self.cached)) > self._chunk:
            self._read(tokens[start : min(start + self._chunk, first)], ())
        rows = [length - 1 - start for length in at]
        if start < len(tokens):
            self._read(tokens[start:], rows)
        found = (self._lib.llama_get_logits_ith(self._handle, row) for row in rows)
        return [np.ctypeslib.as_array(logits, (self.vocabulary.size,)).copy() for logits in found]

    def _read(self, tokens: list[int], rows: Sequence[int]) -> None:
        checkpoint()
        count = len(tokens)
        ids, wanted = (c.c_int32 * count)(*tokens), (c.c_int8 * count)()
        for row in rows:
            wanted[row] = 1
        batch = llama.Batch(n_tokens=count, token=c.addressof(ids), logits=c.addressof(wanted))
        # The callback runs for each graph node, so only long passes pay for being interruptible.
        self._lib.llama_set_abort_callback(self._handle, c.cast(_ABORT, c.c_void_p) if count > 16 else None, None)
        with self._busy:
            status = self._lib.llama_decode(self._handle, batch)
        if status:
            self.keep(len(self.cached))
            if status == 2:
                raise Stopped
            raise ModelError(f"llama.cpp failed with status {status}. Free some memory, or use a smaller context.")
        self.cached += tokens
        self.passes, self.tokens_read = self.passes + 1, self.tokens_read + count

    def save(self, path: Path) -> bool:
        ids = (c.c_int32 * len(self.cached))(*self.cached)
        size = self._lib.llama_state_seq_save_file(self._handle, os.fsencode(path), 0, ids, len(ids))
        return size > 0 and path.stat().st_size == size

    def restore(self, path: Path) -> bool:
        self.keep(0)
        ids, count = (c.c_int32 * self.context)(), c.c_size_t()
        if not self._lib.llama_state_seq_load_file(self._handle, os.fsencode(path), 0, ids, len(ids), c.byref(count)):
            self.keep(0)
            return False
        self.cached = ids[: count.value]
        return True
