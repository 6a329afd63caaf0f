"""A model's tokens, for us and for llguidance."""

import ctypes as c
import functools
from collections.abc import Sequence

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from ...formats.template import SPLIT
from .llama import library

_UNUSABLE, _CONTROL, _ADDED = 1 | 2, 8, 16  # llama_token_attr
_TAGS = ("<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "<think>", "</think>")


class Vocabulary:
    def __init__(self, handle: int) -> None:
        lib = library()
        self._handle, self.size = handle, lib.llama_vocab_n_tokens(handle)
        self.bos, self.eos = lib.llama_vocab_bos(handle), lib.llama_vocab_eos(handle)
        self._adds_bos = lib.llama_vocab_get_add_bos(handle)
        self.pieces: list[bytes] = []
        self.specials: dict[str, int] = {}
        self.prose = np.ones(self.size, bool)
        """The tokens that an answer may hold."""
        buffer = c.create_string_buffer(4096)
        for token in range(self.size):
            length = lib.llama_token_to_piece(handle, token, buffer, len(buffer), 0, True)
            self.pieces.append(c.string_at(buffer, max(0, length)))
            if (kind := lib.llama_vocab_get_attr(handle, token)) & (_UNUSABLE | _CONTROL | _ADDED):
                text = self.pieces[token].decode(errors="replace")
                self.prose[token] = kind & _ADDED and text not in _TAGS
                if kind & _CONTROL or text.startswith("<"):
                    self.specials[text] = token
        self.ends = {self.eos, *(t for t in self.specials.values() if lib.llama_vocab_is_eog(handle, t))}
        self.prose[list(self.ends)] = True
        self._marked = set(self.specials.values())
        self._guide = LLTokenizer.from_llamacpp(  # type: ignore[attr-defined]
            tokens=[b"\xff" + piece if t in self._marked else piece for t, piece in enumerate(self.pieces)],
            vocab_ptr=handle,
            tokenize_fptr=c.cast(lib.llama_tokenize, c.c_void_p).value,
            eos_token=sorted(self.ends),
            slices=LLTokenizer.json_slices(),
        )
        self._compile = functools.lru_cache(maxsize=64)(functools.partial(LLMatcher, self._guide, log_level=0))

    def matcher(self, grammar: str) -> LLMatcher:
        return self._compile(grammar).deep_copy()

    def text(self, token: int) -> str:
        return self.pieces[token].decode(errors="replace") if token >= 0 else ""

    def join(self, tokens: Sequence[int]) -> bytes:
        return b"".join(map(self.pieces.__getitem__, tokens))

    def encode(self, text: str) -> list[int]:
        tokens: list[int] = []
        for part in text.split(SPLIT):
            data = part.encode(errors="replace")
            buffer = (c.c_int32 * (len(data) + 2))()
            tokens += buffer[
                : library().llama_tokenize(self._handle, data, len(data), buffer, len(buffer), False, True)
            ]
        return tokens

    def encode_after(self, text: str) -> list[int]:
        """For the middle of a text, where a SentencePiece vocabulary must not add its leading space."""
        tokens = self.encode(text)
        if self.join(tokens) != text.encode():
            tokens = self.encode("\n" + text)[len(self.encode("\n")) :]
        return tokens

    def encode_prompt(self, text: str) -> list[int]:
        tokens = self.encode(text)
        return [self.bos, *tokens] if self._adds_bos and tokens[:1] != [self.bos] else tokens

    def align(self, tokens: list[int], cached: Sequence[int]) -> list[int]:
        """`tokens`, but split as in `cached` wherever the model wrote the same text in other pieces."""
        i = j = 0
        while i < len(tokens) and j < len(cached):
            ours, theirs, a, b = self.pieces[tokens[i]], self.pieces[cached[j]], i + 1, j + 1
            if tokens[i] != cached[j]:
                while ours != theirs and a < len(tokens) and b < len(cached):
                    if theirs.startswith(ours):
                        ours, a = ours + self.pieces[tokens[a]], a + 1
                    elif ours.startswith(theirs):
                        theirs, b = theirs + self.pieces[cached[b]], b + 1
                    else:
                        break
                if ours != theirs or not self._marked.isdisjoint([*tokens[i:a], *cached[j:b]]):
                    break
            i, j = a, b
        return [*cached[:j], *tokens[i:]]
