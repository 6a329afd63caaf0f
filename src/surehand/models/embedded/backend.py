"""A model loaded by llama.cpp, with one attention cache for all its sequences. One thread at a time may use it."""

import atexit
import ctypes as c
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
from .machine import FreeCores, default_threads, prefer_huge_pages, release_mapped
from .vocabulary import LlamaVocabulary, Vocabulary

Logits = NDArray[np.float32]
MAX_OUTPUTS = 16  # positions scored in one pass; each takes a vocabulary-sized buffer
SHARED = 2  # several sequences share a cache of this many contexts
_SHORT_PASS = 16  # tokens
_NO_ROOM = 1  # a status of `llama_decode`
_ABORTED = 2  # another
_PARTIAL = 1  # LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY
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


def _cause() -> str:
    return next(iter(llama.recent_errors), "no reason given")


class _Batch:
    """The pieces as llama.cpp takes them. `struct` points into arrays that live only as long as this object."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        tokens: list[int] = []
        positions: list[int] = []
        sequences: list[int] = []
        wanted: list[bool] = []
        self.rows: list[list[int]] = []
        """For each piece: where its wanted logits are in the batch."""
        for piece in pieces:
            count = len(piece.tokens)
            self.rows.append([len(tokens) + row for row in piece.rows])
            tokens += piece.tokens
            positions += range(piece.start, piece.start + count)
            sequences += [piece.sequence] * count
            wanted += [row in piece.rows for row in range(count)]
        self.size = size = len(tokens)

        # llama.cpp takes a list of sequences for each token. Ours hold one each.
        self._sequences = (c.c_int32 * size)(*sequences)
        lists = [c.addressof(self._sequences) + c.sizeof(c.c_int32) * i for i in range(size)]
        self._arrays: dict[str, Any] = {
            "token": (c.c_int32 * size)(*tokens),
            "pos": (c.c_int32 * size)(*positions),
            "n_seq_id": (c.c_int32 * size)(*[1] * size),
            "seq_id": (c.c_void_p * size)(*lists),
            "logits": (c.c_int8 * size)(*wanted),
        }
        addresses = {name: c.addressof(array) for name, array in self._arrays.items()}
        self.struct = llama.Batch(n_tokens=size, **addresses)


class Backend:
    def __init__(
        self,
        path: Path,
        context: int,
        threads: int | None,
        gpu_layers: int,
        slots: int = 1,
        adapter: Path | None = None,
    ) -> None:
        """Without a number of `threads`, it follows the cores that are free."""
        self.path = path
        self.adapter = adapter
        self.passes = 0
        self.tokens_read = 0
        self._free_cores = None if threads else FreeCores(default_threads())
        self._lib = lib = llama.library()
        self._busy = threading.Lock()
        atexit.register(self._busy.acquire, timeout=5)  # llama.cpp must be idle when the process ends

        on_gpu = bool(gpu_layers) and lib.llama_supports_gpu_offload()
        model = self._load_model(gpu_layers)
        self.context: int = min(context, lib.llama_model_n_ctx_train(model))
        self.chunk = 512 if on_gpu else 128
        self.outputs = MAX_OUTPUTS * min(slots, SHARED)
        self.template = (lib.llama_model_chat_template(model, None) or b"").decode(errors="replace")
        self.can_rewind = not (lib.llama_model_is_hybrid(model) or lib.llama_model_is_recurrent(model))

        params = self._context_params(threads or default_threads(), slots, on_gpu)
        self.settings = (on_gpu, params.flash_attn_type)  # what the layout of a saved cache depends on
        with ThreadPoolExecutor(1) as pool:  # each of these takes about a second
            context_made = pool.submit(lib.llama_init_from_model, model, params)
            self.vocabulary: Vocabulary = LlamaVocabulary(lib.llama_model_get_vocab(model))
        self._handle = context_made.result()
        if not self._handle:
            lib.llama_model_free(model)
            raise ModelError(f"There is no memory for a context of {self.context} tokens. Use a smaller one.")
        # The vocabulary points into the model and may outlive this object, so it owns the memory.
        weakref.finalize(self.vocabulary, _free, model, self._handle).atexit = False
        self._memory = lib.llama_get_memory(self._handle)

        self._lora = self._load_adapter(adapter, model) if adapter else None
        self._adapted = False

    def _load_model(self, gpu_layers: int) -> int:
        params = self._lib.llama_model_default_params()
        params.n_gpu_layers = gpu_layers
        params.progress_callback = _on_loading
        llama.recent_errors.clear()
        with self._busy:
            model = self._lib.llama_model_load_from_file(os.fsencode(self.path), params)
        if not model:
            checkpoint()  # a cancelled load fails in the same way
            raise ModelError(
                f"Cannot load {self.path}: it is damaged or unsupported ({_cause()}). Delete it and fetch it again."
            )
        release_mapped(self.path)
        return model

    def _context_params(self, threads: int, slots: int, on_gpu: bool) -> Any:
        params = self._lib.llama_context_default_params()
        params.n_ctx = self.context * min(slots, SHARED)
        params.n_batch = params.n_ubatch = self.chunk
        params.n_outputs_max = self.outputs
        params.n_seq_max = slots
        params.kv_unified = slots > 1  # so that a common prefix is held once
        params.swa_full = True  # a sliding cache can then be cut back like any other
        params.n_threads = params.n_threads_batch = threads
        if not on_gpu:
            params.flash_attn_type = 0  # on a CPU it slows the short passes that decoding consists of
        return params

    def _load_adapter(self, adapter: Path, model: int) -> int:
        """The model owns the result."""
        llama.recent_errors.clear()
        handle = self._lib.llama_adapter_lora_init(model, os.fsencode(adapter))
        if not handle:
            raise ModelError(f"Cannot load the adapter {adapter} ({_cause()}). Use adapter=None for the plain model.")
        return handle

    def adapt(self, on: bool) -> None:
        """Whether the next passes apply the adapter."""
        if not self._lora or on == self._adapted:
            return
        adapters = (c.c_void_p * 1)(self._lora)
        scales = (c.c_float * 1)(1)
        self._lib.llama_set_adapters_lora(self._handle, adapters, int(on), scales)
        self._adapted = on

    def cut(self, sequence: int, count: int) -> int:
        """Forget all but the first `count` tokens, or all where the model cannot go back. Returns how many stay."""
        if self._lib.llama_memory_seq_rm(self._memory, sequence, count, -1):
            return count
        self._lib.llama_memory_seq_rm(self._memory, sequence, 0, -1)
        return 0

    def get_state(self, sequence: int) -> bytes:
        """The part of a sequence's cache that cannot be cut back."""
        size = self._lib.llama_state_seq_get_size_ext(self._handle, sequence, _PARTIAL)
        buffer = c.create_string_buffer(size)
        written = self._lib.llama_state_seq_get_data_ext(self._handle, buffer, size, sequence, _PARTIAL)
        return buffer.raw[:written]

    def set_state(self, sequence: int, state: bytes) -> bool:
        return self._lib.llama_state_seq_set_data_ext(self._handle, state, len(state), sequence, _PARTIAL) > 0

    def share(self, source: int, target: int, count: int) -> None:
        self.cut(target, 0)
        self._lib.llama_memory_seq_cp(self._memory, source, target, 0, count)

    def read(self, pieces: Sequence[Piece], interruptible: bool) -> list[list[Logits]]:
        """One pass over the next tokens of several sequences."""
        batch = _Batch(pieces)
        # The callback runs for each graph node, so only long passes pay for being interruptible.
        may_abort = interruptible and batch.size > _SHORT_PASS
        abort = c.cast(_ABORT, c.c_void_p) if may_abort else None
        self._lib.llama_set_abort_callback(self._handle, abort, None)
        if self._free_cores:
            threads = self._free_cores.count()
            self._lib.llama_set_n_threads(self._handle, threads, threads)
        with self._busy:
            status = self._lib.llama_decode(self._handle, batch.struct)
        if status == _NO_ROOM:
            raise Full("The attention cache is full. Use fewer slots, or a larger context.")
        if status == _ABORTED:
            raise Stopped
        if status:
            raise ModelError(f"llama.cpp failed with status {status}. Free some memory, or use a smaller context.")
        self.passes += 1
        self.tokens_read += batch.size
        return [[self._logits(row) for row in rows] for rows in batch.rows]

    def _logits(self, row: int) -> Logits:
        pointer = self._lib.llama_get_logits_ith(self._handle, row)
        return np.ctypeslib.as_array(pointer, (self.vocabulary.size,)).copy()

    def save(self, sequence: int, tokens: list[int], path: Path) -> bool:
        ids = (c.c_int32 * len(tokens))(*tokens)
        size = self._lib.llama_state_seq_save_file(self._handle, os.fsencode(path), sequence, ids, len(ids))
        return size > 0 and path.stat().st_size == size

    def restore(self, sequence: int, path: Path) -> list[int]:
        """The tokens that the file holds, or none if it cannot be loaded."""
        ids = (c.c_int32 * self.context)()
        count = c.c_size_t()
        self.cut(sequence, 0)
        file = os.fsencode(path)
        if self._lib.llama_state_seq_load_file(self._handle, file, sequence, ids, len(ids), c.byref(count)):
            return ids[: count.value]
        self.cut(sequence, 0)
        return []
