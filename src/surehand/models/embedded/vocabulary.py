"""A model's tokens, for us and for llguidance."""

import ctypes as c
import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from ...formats.template import SPLIT
from .llama import library

# Kinds of token, as in `llama_token_attr`.
UNUSABLE = 1 | 2
CONTROL = 8
ADDED = 16

SPECIAL_MARK = b"\xff"  # llguidance knows a special token by this first byte
_TAGS = (
    *("<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "<think>", "</think>"),
    *("<|action_start|>", "<|action_end|>", "<|plugin|>", "<|interpreter|>"),
)


class Vocabulary(ABC):
    def __init__(self, pieces: list[bytes], kinds: list[int], bos: int, eos: int, adds_bos: bool) -> None:
        self.pieces = pieces
        self.size = len(pieces)
        self.bos = bos
        self.eos = eos
        self._adds_bos = adds_bos
        self.specials: dict[str, int] = {}
        self.prose = np.ones(self.size, bool)
        """The tokens that an answer may hold."""
        for token, kind in enumerate(kinds):
            if not kind & (UNUSABLE | CONTROL | ADDED):
                continue
            text = self.text(token)
            self.prose[token] = bool(kind & ADDED) and text not in _TAGS
            if kind & CONTROL or text.startswith("<"):
                self.specials[text] = token
        self.ends = {eos, *filter(self._ends_reply, self.specials.values())}
        self.prose[list(self.ends)] = True

        self._special_tokens = set(self.specials.values())
        marked = list(pieces)
        for token in self._special_tokens:
            marked[token] = SPECIAL_MARK + pieces[token]
        guide = self._guide(marked)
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

    def specials_in(self, text: str) -> tuple[tuple[str, int], ...]:
        return tuple((special, token) for special, token in self.specials.items() if special in text)

    def reserve(self, syntax: str) -> None:
        """Keep the special tokens of a call syntax out of answers."""
        self.prose[[token for _, token in self.specials_in(syntax) if token not in self.ends]] = False

    def matcher(self, grammar: str) -> LLMatcher:
        return self._compile(grammar).deep_copy()

    def text(self, token: int) -> str:
        if token < 0:  # the model has no such token
            return ""
        return self.pieces[token].decode(errors="replace")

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
        if self._adds_bos and tokens[:1] != [self.bos]:
            return [self.bos, *tokens]
        return tokens

    def align(self, tokens: list[int], cached: Sequence[int]) -> list[int]:
        """`tokens`, but split as in `cached` wherever the model wrote the same text in other pieces."""
        i = j = 0
        while i < len(tokens) and j < len(cached):
            if tokens[i] == cached[j]:
                i += 1
                j += 1
            elif ends := self._rejoin(tokens, i, cached, j):
                i, j = ends
            else:
                break
        return [*cached[:j], *tokens[i:]]

    def _rejoin(self, tokens: list[int], i: int, cached: Sequence[int], j: int) -> tuple[int, int] | None:
        """Where two splits that part at `i` and `j` have spelled the same text again, if they do."""
        ours = self.pieces[tokens[i]]
        theirs = self.pieces[cached[j]]
        our_end = i + 1
        their_end = j + 1
        while ours != theirs:
            if our_end == len(tokens) or their_end == len(cached):
                return None
            if theirs.startswith(ours):
                ours += self.pieces[tokens[our_end]]
                our_end += 1
            elif ours.startswith(theirs):
                theirs += self.pieces[cached[their_end]]
                their_end += 1
            else:
                return None
        # A special token and its spelling in plain pieces mean different things.
        if not self._special_tokens.isdisjoint([*tokens[i:our_end], *cached[j:their_end]]):
            return None
        return our_end, their_end


class LlamaVocabulary(Vocabulary):
    def __init__(self, handle: int) -> None:
        self._handle = handle
        lib = library()
        buffer = c.create_string_buffer(4096)
        pieces: list[bytes] = []
        kinds: list[int] = []
        for token in range(lib.llama_vocab_n_tokens(handle)):
            length = lib.llama_token_to_piece(handle, token, buffer, len(buffer), 0, True)
            pieces.append(c.string_at(buffer, max(0, length)))
            kinds.append(lib.llama_vocab_get_attr(handle, token))
        bos = lib.llama_vocab_bos(handle)
        eos = lib.llama_vocab_eos(handle)
        super().__init__(pieces, kinds, bos, eos, lib.llama_vocab_get_add_bos(handle))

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
        count = library().llama_tokenize(self._handle, data, len(data), buffer, len(buffer), False, True)
        return buffer[:count]
