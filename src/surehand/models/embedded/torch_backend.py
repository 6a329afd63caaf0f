"""What `backend.py` does with llama.cpp, done with Transformers for one sequence."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from llguidance import LLTokenizer, TokenizerWrapper

from ...support.errors import ModelError
from ...support.extras import require
from .backend import MAX_OUTPUTS, Logits, Piece
from .vocabulary import ADDED, CONTROL, UNUSABLE, Vocabulary

_ENDS = ("<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<end_of_turn>", "<|end|>", "<|end_of_text|>", "<|endoftext|>")
_REWINDABLE = {"full_attention", "sliding_attention", "attention"}  # kinds of layer


class _GuideTokenizer:
    """A vocabulary in the shape that llguidance's `TokenizerWrapper` reads."""

    def __init__(self, vocabulary: Vocabulary, marked: list[bytes]) -> None:
        self._vocabulary = vocabulary
        self.tokens = marked
        self.eos_token_id = vocabulary.eos
        self.bos_token_id = None
        self.special_token_ids: list[int] = []

    def __call__(self, text: str | bytes) -> list[int]:
        if isinstance(text, bytes):
            text = text.decode(errors="replace")
        return self._vocabulary.encode_after(text)


class TokenizerVocabulary(Vocabulary):
    def __init__(self, tokenizer: Any, size: int, ends: Sequence[int]) -> None:
        self._tokenizer = tokenizer
        self._ends = ends
        used = len(tokenizer)  # a model may have more rows than its tokenizer has tokens
        reader = require("llguidance.hf", "transformers").from_tokenizer(tokenizer, max(size, used))
        added = tokenizer.added_tokens_decoder
        pieces: list[bytes] = []
        kinds: list[int] = []
        for token in range(size):
            if token in added:
                pieces.append(str(added[token]).encode())
                kinds.append(CONTROL if added[token].special else ADDED)
            elif token < used:
                pieces.append(reader.decode_bytes([token]))
                kinds.append(0)
            else:
                pieces.append(b"")
                kinds.append(UNUSABLE)
        bos = -1 if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        adds_bos = tokenizer.encode("a")[0] == bos
        super().__init__(pieces, kinds, bos, tokenizer.eos_token_id, adds_bos)

    def _ends_reply(self, token: int) -> bool:
        return token in self._ends or self.text(token) in _ENDS

    def _guide(self, marked: list[bytes]) -> LLTokenizer:
        wrapper = TokenizerWrapper(_GuideTokenizer(self, marked))
        return LLTokenizer(wrapper, eos_token=sorted(self.ends), slices=LLTokenizer.json_slices())

    def _tokenize(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)


def _chat_template(tokenizer: Any) -> str:
    template = tokenizer.chat_template or ""
    if isinstance(template, str):
        return template
    return template.get("tool_use") or template["default"]


class TorchBackend:
    settings = ()
    chunk = 256
    outputs = MAX_OUTPUTS
    adapter = None

    def __init__(
        self, name: str, context: int, threads: int | None, device: str | None, dtype: str | None, trusted: bool
    ) -> None:
        self._torch = require("torch", "transformers")
        self._library = library = require("transformers", "transformers")
        if threads:
            self._torch.set_num_threads(threads)
        if not device:
            device = str(self._torch.accelerator.current_accelerator(check_available=True) or "cpu")
        if not dtype:
            dtype = "float32" if device == "cpu" else "auto"
        try:
            tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=trusted)
            model = library.AutoModelForCausalLM.from_pretrained(name, dtype=dtype, trust_remote_code=trusted)
            self._model = model.to(device).eval()
            config = self._model.config.get_text_config()
            ends = self._model.generation_config.eos_token_id
            if not isinstance(ends, list):
                ends = [ends]
            self.vocabulary = TokenizerVocabulary(tokenizer, config.vocab_size, ends)
        except (OSError, ValueError, RuntimeError, AssertionError) as error:
            raise ModelError(f"Transformers cannot load {name}: {error} Check the name and the device.") from error

        self.path = Path(name)
        self.template = _chat_template(tokenizer)
        self.context = min(context, getattr(config, "max_position_embeddings", context))
        self.can_rewind = set(getattr(config, "layer_types", None) or ()) <= _REWINDABLE
        # A checkpoint's own code may still use the older name.
        parameters = inspect.signature(self._model.forward).parameters
        self._cache_name = "cache" if "cache" in parameters else "past_key_values"
        self._cache = self._new_cache()
        self._length = 0

    def _new_cache(self) -> Any:
        """Without a config, a `DynamicCache` keeps every token. A model that cannot rewind makes its own cache."""
        return self._library.DynamicCache() if self.can_rewind else None

    def adapt(self, on: bool) -> None:
        """It has no adapter."""

    def get_state(self, sequence: int) -> bytes:
        """It keeps no checkpoints."""
        return b""

    def cut(self, sequence: int, count: int) -> int:
        if 0 < count == self._length:
            return count
        if 0 < count < self._length and self.can_rewind:
            self._cache.crop(count - self._length)
            self._length = count
        else:
            self._cache = self._new_cache()
            self._length = 0
        return self._length

    def read(self, pieces: Sequence[Piece], interruptible: bool) -> list[list[Logits]]:
        [piece] = pieces
        count = len(piece.tokens)
        kept = count - piece.rows[0] if piece.rows else 1
        with self._torch.inference_mode():
            tokens = self._torch.tensor([piece.tokens], device=self._model.device)
            output = self._model(tokens, **{self._cache_name: self._cache}, use_cache=True, logits_to_keep=kept)
        self._cache = getattr(output, self._cache_name)
        self._length += count
        return [[output.logits[0, row - count].float().cpu().numpy() for row in piece.rows]]
