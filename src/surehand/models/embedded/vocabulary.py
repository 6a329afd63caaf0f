"""A model's tokens, for us and for llguidance."""

import ctypes as c
import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from ...formats.template import SPLIT
from .llama import library

UNUSABLE, CONTROL, ADDED = 1 | 2, 8, 16  # llama_token_attr
_TAGS = (
    *("<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "<think>", "</think>"),
    *("<|action_start|>", "<|action_end|>", "<|plugin|>", "<|interpreter|>"),
)


class Vocabulary(ABC):
    def __init__(self, pieces: list[bytes], kinds: list[int], bos: int, eos: int, adds_bos: bool) -> None:
        self.pieces, self.size, self.bos, self.eos, self._adds_bos = pieces, len(pieces), bos, eos, adds_bos
        self.specials: dict[str, int] = {}
        self.prose = np.ones(self.size, bool)
        """The tokens that an answer may hold."""
        for token, kind in enumerate(kinds):
            if kind & (UNUSABLE | CONTROL | ADDED):
                text = pieces[token].decode(errors="replace")
                self.prose[token] = kind & ADDED and text not in _TAGS
                if kind & CONTROL or text.startswith("<"):
                    self.specials[text] = token
        self.ends = {eos, *filter(self._ends_reply, self.specials.values())}
        self.prose[list(self.ends)] = True
        self._marked = set(self.specials.values())
        guide = self._guide([b"\xff" + piece if t in self._marked else piece for t, piece in enumerate(pieces)])
        self._compile = functools.lru_cache(maxsize=64)(functools.partial(LLMatcher, guide, log_level=0))

    @abstractmethod
    def _ends_reply(self, token: int) -> bool: ...

    @abstractmethod
    def _guide(self, marked: list[bytes]) -> LLTokenizer: ...

    @abstractmethod
    def _tokenize(self, text: str) -> list[int]: ...

    @functools.cached_property
    def newline(self) -> int:
        return self.encode("\n")[-1]

    def matcher(self, grammar: str) -> LLMatcher:
        return self._compile(grammar).deep_copy()

    def text(self, token: int) -> str:
        return self.pieces[token].decode(errors="replace") if token >= 0 else ""

    def join(self, tokens: Sequence[int]) -> bytes:
        return b"".join(map(self.pieces.__getitem__, tokens))

    def encode(self, text: str) -> list[int]:
        return [token for part in text.split(SPLIT) for token in self._tokenize(part)]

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


class LlamaVocabulary(Vocabulary):
    def __init__(self, handle: int) -> None:
        lib, self._handle, buffer = library(), handle, c.create_string_buffer(4096)
        tokens = range(lib.llama_vocab_n_tokens(handle))
        lengths = (lib.llama_token_to_piece(handle, token, buffer, len(buffer), 0, True) for token in tokens)
        pieces = [c.string_at(buffer, max(0, length)) for length in lengths]
        kinds = [lib.llama_vocab_get_attr(handle, token) for token in tokens]
        ends = lib.llama_vocab_bos(handle), lib.llama_vocab_eos(handle)
        super().__init__(pieces, kinds, *ends, lib.llama_vocab_get_add_bos(handle))

    def _ends_reply(self, token: int) -> bool:
        return library().llama_vocab_is_eog(self._handle, token)

    def _guide(self, marked: list[bytes]) -> LLTokenizer:
        return LLTokenizer.from_llamacpp(  # type: ignore[attr-defined]
            tokens=marked,
            vocab_ptr=self._handle,
            tokenize_fptr=c.cast(library().llama_tokenize, c.c_void_p).value,
            eos_token=sorted(self.ends),
            slices=LLTokenizer.json_slices(),
        )

    def _tokenize(self, text: str) -> list[int]:
        data = text.encode(errors="replace")
        buffer = (c.c_int32 * (len(data) + 2))()
        return buffer[: library().llama_tokenize(self._handle, data, len(data), buffer, len(buffer), False, True)]
