"""Texts as vectors, from an ONNX model."""

import functools
import json
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from ...support.errors import ModelError, SurehandError
from ...support.extras import require
from ...support.files import atomic, explain_disk_errors
from ..weights import hub

DEFAULT = "ibm-granite/granite-embedding-97m-multilingual-r2"
MAX_TOKENS = 512
RETRY = 600  # seconds after a failure
_GRAPHS = ("model.onnx", "onnx/model_quantized.onnx", "onnx/model.onnx")
_POOLING = "1_Pooling/config.json"
_PROMPTS = "config_sentence_transformers.json"


def _graph(folder: Path) -> Path | None:
    return next((folder / name for name in _GRAPHS if (folder / name).is_file()), None)


def _settings(path: Path) -> Any:
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def _fetch(folder: Path) -> None:
    """The graph comes last, so a folder that has one is complete."""
    from .modernbert import convert  # noqa: PLC0415 - slow: gguf

    files = {file.name: file for file in hub.list_files(DEFAULT)}
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        if name not in files:
            raise ModelError(f"{hub.endpoint()} has no {name} for {DEFAULT}. Set HF_ENDPOINT to another mirror.")
        hub.download(files[name], folder)
    with atomic(folder / "model.onnx") as scratch:
        convert(folder, scratch, MAX_TOKENS)
    (folder / "model.safetensors").unlink()


class Embedder:
    """`name` is `DEFAULT` or a folder. Nothing is fetched or loaded before `load`."""

    def __init__(self, name: str, home: Path) -> None:
        self.ready = False
        self.problem = ""
        self._lock = threading.Lock()
        self._failed = 0.0
        self._local = name != DEFAULT
        self._folder = Path(name) if self._local else home / "embeddings" / name.replace("/", "--")
        graph = _graph(self._folder) if self._local else None
        self.identity = f"{graph} {graph.stat().st_mtime_ns}" if graph else name

    @property
    def given_up(self) -> bool:
        return bool(self.problem) and time.monotonic() < self._failed + RETRY

    def load(self) -> None:
        """Sets `ready`, or else `problem`."""
        with self._lock:
            if self.ready or self.given_up:
                return
            try:
                self._open()
            except SurehandError as error:
                self._failed = time.monotonic()
                self.problem = str(error)
            else:
                self.ready = True
                self.problem = ""

    def _open(self) -> None:
        runtime = require("onnxruntime", "documents")
        tokenizers = require("tokenizers", "documents")
        folder = self._folder
        if not self._local and not _graph(folder):
            with explain_disk_errors(folder):
                folder.mkdir(parents=True, exist_ok=True)
                with FileLock(folder / "lock"):
                    if not _graph(folder):  # another process may have been first
                        _fetch(folder)
        if not (graph := _graph(folder)):
            raise ModelError(f"{folder} has no model.onnx. Choose another embedding_model.")
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(MAX_TOKENS)
            self._first_token = _settings(folder / _POOLING).get("pooling_mode_cls_token", False)
            self._prompts = _settings(folder / _PROMPTS).get("prompts") or {}
            options = runtime.SessionOptions()
            options.intra_op_num_threads = 1  # a text to each core needs no padding, and no core waits for another
            self._session = runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.embed("ready")
        except Exception as error:  # neither library has a base class of its own
            fix = "Choose another embedding_model" if self._local else "Delete that folder to fetch it again"
            raise ModelError(f"Cannot load the model in {folder} ({str(error)[:100]}). {fix}.") from error

    def embed(self, text: str, kind: str = "document") -> NDArray[np.float32]:
        """A vector of length 1. Threads may call this at the same time."""
        ids = np.array([self._tokenizer.encode(self._prompts.get(kind, "") + text).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = np.atleast_2d(self._session.run(None, {name: known[name] for name in self._inputs})[0][0])
        vector = np.nan_to_num(states[0] if self._first_token else states.mean(axis=0)).astype(np.float32)
        return vector / max(float(np.linalg.norm(vector)), 1e-12)


embedder_for = functools.lru_cache(maxsize=4)(Embedder)
