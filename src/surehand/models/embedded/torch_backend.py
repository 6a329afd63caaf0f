"""What `backend.py` does with llama.cpp, done with Transformers for one sequence."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from llguidance import LLTokenizer, TokenizerWrapper

from ...support.errors import ModelError
from ...support.extras import require
from .backend import MAX_OUTPUTS, Logits, Piece
from .vocabulary import ADDED, CONTROL, UNUSABLE, Vocabulary

_ENDS = ("<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<end_of_turn>", "<|end|>", "<|end_of_text|>", "<|endoftext|>")


class TokenizerVocabulary(Vocabulary):
    def __init__(self, tokenizer: Any, size: int, ends: Sequence[int]) -> None:
        self._tokenizer, self._ends = tokenizer, ends
        reader = require("llguidance.hf", "transformers").from_tokenizer(tokenizer, max(size, len(tokenizer)))
        added = tokenizer.added_tokens_decoder
        pieces, kinds = [], []
        for token in range(size):
            used = token < len(tokenizer)
            pieces.append(str(added[token]).encode() if token in added else reader.decode_bytes([token]) * used)
            kinds.append((CONTROL if added[token].special else ADDED) if token in added else 0 if used else UNUSABLE)
        bos = -1 if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        super().__init__(pieces, kinds, bos, tokenizer.eos_token_id, tokenizer.encode("a")[0] == bos)

    def _ends_reply(self, token: int) -> bool:
        return token in self._ends or self.text(token) in _ENDS

    def _guide(self, marked: list[bytes]) -> LLTokenizer:
        def tokenize(_: Any, text: str | bytes) -> list[int]:
            return self.encode_after(text if isinstance(text, str) else text.decode(errors="replace"))

        source = type("Source", (SimpleNamespace,), {"__call__": tokenize})
        wrapper = TokenizerWrapper(
            source(tokens=marked, eos_token_id=self.eos, bos_token_id=None, special_token_ids=[])
        )
        return LLTokenizer(wrapper, eos_token=sorted(self.ends), slices=LLTokenizer.json_slices())

    def _tokenize(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)


class TorchBackend:
    settings, chunk, outputs, adapter = (), 256, MAX_OUTPUTS, None

    def __init__(
        self, name: str, context: int, threads: int | None, device: str | None, dtype: str | None, trusted: bool
    ) -> None:
        self._torch, library = require("torch", "transformers"), require("transformers", "transformers")
        if threads:
            self._torch.set_num_threads(threads)
        device = device or str(self._torch.accelerator.current_accelerator(check_available=True) or "cpu")
        try:
            tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=trusted)
            options = {"dtype": dtype or ("float32" if device == "cpu" else "auto"), "trust_remote_code": trusted}
            self._model = library.AutoModelForCausalLM.from_pretrained(name, **options).to(device).eval()
            config, ends = self._model.config.get_text_config(), self._model.generation_config.eos_token_id
            self.vocabulary = TokenizerVocabulary(
                tokenizer, config.vocab_size, ends if isinstance(ends, list) else [ends]
            )
        except (OSError, ValueError, RuntimeError, AssertionError) as error:
            raise ModelError(f"Transformers cannot load {name}: {error} Check the name and the device.") from error
        template = tokenizer.chat_template or ""
        self.template = template if isinstance(template, str) else template.get("tool_use") or template["default"]
        self.path, self.context = Path(name), min(context, getattr(config, "max_position_embeddings", context))
        kinds = set(getattr(config, "layer_types", None) or ())
        self.can_rewind = kinds <= {"full_attention", "sliding_attention", "attention"}
        self._new_cache = library.DynamicCache if self.can_rewind else lambda: None  # without a config it keeps all
        older = "cache" not in inspect.signature(self._model.forward).parameters  # as in a checkpoint's own code
        self._cache_name = "past_key_values" if older else "cache"
        self._cache: Any = self._new_cache()
        self._length = 0

    def adapt(self, on: bool) -> None:
        """It has no adapter."""

    def cut(self, sequence: int, count: int) -> int:
        if count and self.can_rewind and count < self._length:
            self._cache.crop(count - self._length)
        elif count != self._length or not count:
            self._cache, count = self._new_cache(), 0
        self._length = count
        return count

    def read(self, pieces: Sequence[Piece], interruptible: bool) -> list[list[Logits]]:
        [piece] = pieces
        kept = len(piece.tokens) - piece.rows[0] if piece.rows else 1
        with self._torch.inference_mode():
            tokens = self._torch.tensor([piece.tokens], device=self._model.device)
            output = self._model(tokens, **{self._cache_name: self._cache}, use_cache=True, logits_to_keep=kept)
        self._cache, self._length = getattr(output, self._cache_name), self._length + len(piece.tokens)
        return [[output.logits[0, row - len(piece.tokens)].float().cpu().numpy() for row in piece.rows]]
