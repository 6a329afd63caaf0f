"""The part of llama.cpp's C API that we use, through ctypes.

The structs mirror `llama.h` of build `BUILD`. Moving to another build means comparing them again.
"""

import ctypes as c
import functools
import importlib.util
import logging
import os
import sys
from collections import deque
from pathlib import Path
from typing import Any

from ...support.errors import ModelError
from ...support.files import home

BUILD = "2026.10.11549"
P = c.c_void_p
I32 = c.c_int32
I64 = c.c_int64
SIZE = c.c_size_t
BOOL = c.c_bool
TEXT = c.c_char_p
LogCallback = c.CFUNCTYPE(None, c.c_int, TEXT, P)
AbortCallback = c.CFUNCTYPE(BOOL, P)
ProgressCallback = c.CFUNCTYPE(BOOL, c.c_float, P)

recent_errors: deque[str] = deque(maxlen=8)


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class ModelParams(c.Structure):
    _fields_ = _fields(
        (P, "devices tensor_buft_overrides"),
        (I32, "n_gpu_layers split_mode load_mode lazy_mode main_gpu"),
        (P, "tensor_split"),
        (ProgressCallback, "progress_callback"),
        (P, "progress_callback_user_data kv_overrides"),
        (BOOL, "vocab_only check_tensors use_extra_bufts no_host no_alloc load_mtp"),
    )


class ContextParams(c.Structure):
    _fields_ = _fields(
        (I32, "n_ctx n_batch n_ubatch n_seq_max n_rs_seq n_outputs_max n_outputs_max_per_seq"),
        (I32, "n_threads n_threads_batch ctx_type rope_scaling_type pooling_type attention_type"),
        (I32, "flash_attn_type"),
        (c.c_float, "rope_freq_base rope_freq_scale yarn_ext_factor yarn_attn_factor"),
        (c.c_float, "yarn_beta_fast yarn_beta_slow"),
        (I32, "yarn_orig_ctx"),
        (c.c_float, "defrag_thold"),
        (P, "cb_eval cb_eval_user_data"),
        (I32, "type_k type_v"),
        (SIZE, "moe_cache_size"),
        (P, "abort_callback abort_callback_data"),
        (BOOL, "embeddings offload_kqv no_perf op_offload swa_full kv_unified"),
        (P, "samplers"),
        (SIZE, "n_samplers"),
        (P, "ctx_other"),
    )


class Batch(c.Structure):
    _fields_ = _fields((I32, "n_tokens"), (P, "token embd pos n_seq_id seq_id logits"))


class GgufParams(c.Structure):
    _fields_ = _fields((BOOL, "no_alloc"), (P, "ctx"))


_SIGNATURES: dict[str, tuple[Any, ...]] = {  # result, then arguments
    "llama_backend_init": (None,),
    "llama_log_set": (None, LogCallback, P),
    "llama_print_system_info": (TEXT,),
    "llama_supports_gpu_offload": (BOOL,),
    "llama_model_default_params": (ModelParams,),
    "llama_context_default_params": (ContextParams,),
    "llama_model_load_from_file": (P, TEXT, ModelParams),
    "llama_model_free": (None, P),
    "llama_model_get_vocab": (P, P),
    "llama_model_chat_template": (TEXT, P, TEXT),
    "llama_model_n_ctx_train": (I32, P),
    "llama_model_is_hybrid": (BOOL, P),
    "llama_model_is_recurrent": (BOOL, P),
    "llama_init_from_model": (P, P, ContextParams),
    "llama_adapter_lora_init": (P, P, TEXT),
    "llama_set_adapters_lora": (I32, P, P, SIZE, P),
    "llama_free": (None, P),
    "llama_decode": (I32, P, Batch),
    "llama_get_logits_ith": (c.POINTER(c.c_float), P, I32),
    "llama_set_n_threads": (None, P, I32, I32),
    "llama_set_abort_callback": (None, P, P, P),
    "llama_get_memory": (P, P),
    "llama_memory_seq_rm": (BOOL, P, I32, I32, I32),
    "llama_memory_seq_cp": (None, P, I32, I32, I32, I32),
    "llama_state_seq_save_file": (SIZE, P, TEXT, I32, P, SIZE),
    "llama_state_seq_load_file": (SIZE, P, TEXT, I32, P, SIZE, P),
    "llama_state_seq_get_size_ext": (SIZE, P, I32, I32),
    "llama_state_seq_get_data_ext": (SIZE, P, P, SIZE, I32, I32),
    "llama_state_seq_set_data_ext": (SIZE, P, P, SIZE, I32, I32),
    "llama_tokenize": (I32, P, TEXT, I32, P, I32, BOOL, BOOL),
    "llama_token_to_piece": (I32, P, I32, P, I32, I32, BOOL),
    "llama_vocab_n_tokens": (I32, P),
    "llama_vocab_bos": (I32, P),
    "llama_vocab_eos": (I32, P),
    "llama_vocab_get_add_bos": (BOOL, P),
    "llama_vocab_get_attr": (I32, P, I32),
    "llama_vocab_is_eog": (BOOL, P, I32),
}
_GGML_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "ggml_quantize_chunk": (SIZE, I32, P, P, I64, I64, I64, P),  # type, source, target, start, rows, width, importance
    "gguf_init_from_file": (P, TEXT, GgufParams),
    "gguf_free": (None, P),
    "gguf_find_key": (I64, P, TEXT),
    "gguf_get_kv_type": (I32, P, I64),
    "gguf_get_val_str": (TEXT, P, I64),
    "gguf_find_tensor": (I64, P, TEXT),
    "gguf_get_data_offset": (SIZE, P),
    "gguf_get_tensor_offset": (SIZE, P, I64),
    "gguf_get_tensor_size": (SIZE, P, I64),
}


def native_folder() -> Path:
    """Where `surehand doctor --build` puts an engine compiled for this machine."""
    return home() / "engine" / BUILD


def native_library() -> Path | None:
    for name in ("libllama.so", "libllama.dylib", "llama.dll"):
        path = native_folder() / name
        if path.exists():
            return path
    return None


@functools.cache
def library_path() -> Path:
    if os.environ.get("SUREHAND_ENGINE") != "wheel" and (native := native_library()):
        return native
    # xllamacpp's extension exports the C API, except on Windows. Neither package is imported.
    if sys.platform == "win32":
        package = "llama_cpp_py_sync"
        pattern = "llama.dll"
    else:
        package = "xllamacpp"
        pattern = "xllamacpp*.so"
    spec = importlib.util.find_spec(package)
    if spec and spec.origin:
        for path in Path(spec.origin).parent.glob(pattern):
            return path
    raise ModelError(f"llama.cpp is missing: reinstall Surehand, which brings it in the package {package}.")


@LogCallback  # type: ignore[untyped-decorator]
def _log(level: int, text: bytes, _: Any) -> None:
    line = text.decode(errors="replace").strip()
    if level == 4:  # GGML_LOG_LEVEL_ERROR
        recent_errors.append(line)
    logging.getLogger("surehand.llama").debug("%s", line)


def _declared(lib: Any, signatures: dict[str, tuple[Any, ...]]) -> Any:
    for name, (result, *arguments) in signatures.items():
        function = getattr(lib, name)
        function.restype = result
        function.argtypes = arguments
    return lib


@functools.cache
def library() -> Any:
    path = library_path()
    try:
        lib = _declared(c.CDLL(str(path)), _SIGNATURES)
    except (OSError, AttributeError) as error:
        if "libgomp" in str(error):
            fix = "Install OpenMP's system package (on Debian, libgomp1)"
        elif path == native_library():
            fix = f"Delete {path.parent}"
        else:
            fix = "Reinstall Surehand"
        raise ModelError(f"Cannot load llama.cpp: {error}. {fix} and try again.") from error
    lib.llama_log_set(_log, None)
    lib.llama_backend_init()
    return lib


@functools.cache
def ggml() -> Any:
    lib = library()
    if sys.platform == "win32":  # a DLL does not pass on the symbols of its dependencies
        lib = c.CDLL(str(library_path().with_name("ggml-base.dll")))
    return _declared(lib, _GGML_SIGNATURES)
