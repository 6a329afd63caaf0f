"""Write the parts of a reply: a tool's name, JSON under a schema, or prose."""

import codecs
import functools
import json
import re
from collections.abc import Iterator, Sequence

import numpy as np
from llguidance import LLMatcher

from ...core.messages import Call, current_turn, files_of
from ...core.model import Request
from ...core.tools import Tool
from ...formats.compact import NOTE
from ...formats.grammar import json_rules, literal, with_files
from ...formats.profiles import Interpreter, Profile
from ...support.errors import ModelError
from ...support.schema import Schema
from .decoder import Cut, Decoder, Draft, softmax
from .drafts import Sources, likely_tool

_OPEN_VALUE = re.compile(r'(?:[:,] |\[)(")((?:[^"\\]|\\.)+)$|: (-?[\d.]+)$')
_IN_FREE_TEXT = re.compile(rb'(?:[:,] |\[)"(?:[^"\\]|\\.)*[ \x80-\xff](?:[^"\\]|\\.)*$')
_LOOK_BACK = 4096  # bytes
_MAX_NOTE = 40  # tokens


@functools.lru_cache(maxsize=1024)
def _grammar(schema: str, before: str, after: str, attempt: int) -> str | None:
    for i, rule in enumerate(json_rules(json.loads(schema))):
        if i == attempt:
            return f"start: {before} body {after}\nbody: {rule}"
    return None


class _TooHard(Exception):
    """llguidance gave up on a grammar that it had accepted."""


class Writer:
    def __init__(self, decoder: Decoder, request: Request, profile: Profile) -> None:
        self.decoder, self.request, self.profile = decoder, request, profile
        self._vocabulary = vocabulary = decoder.engine.vocabulary
        self._sources = Sources(request.messages)
        self._head = functools.cache(lambda tool: vocabulary.encode_after(self._start_of(tool)))
        self.opening = vocabulary.encode_after(profile.head("x"))[0]
        """The token that starts a call."""
        self.sureness = 1.0
        """The chance of the least likely decision so far: whether to call, and which tool."""
        self._noted = 0  # tokens of the note
        self.calling = False
        """Whether the last prose stopped because a call starts."""

    def _interpreter(self, tool: Tool) -> Interpreter | None:
        return self.profile.interprets(tool.name, tool.parameters.get("properties", ()))

    def _start_of(self, tool: Tool) -> str:
        return interpreter.opening if (interpreter := self._interpreter(tool)) else self.profile.head(tool.name)

    def note(self) -> str:
        """The line that the model may write to itself before its step. It never joins the conversation."""
        vocabulary, decoder = self._vocabulary, self.decoder
        mark = vocabulary.encode_after(NOTE)
        if self._first_token(mark[0]) != mark[0]:
            return ""
        decoder.push(mark)
        while len(decoder.tokens) < _MAX_NOTE:
            token = decoder.pick(vocabulary.prose)
            if token in vocabulary.ends or b"\n" in vocabulary.pieces[token]:
                break
            decoder.push([token])
        decoder.push([vocabulary.newline])
        self._noted = len(decoder.tokens)
        return vocabulary.join(decoder.tokens).decode(errors="ignore")

    def _first_token(self, *also: int) -> int:
        allowed = self._vocabulary.prose.copy()
        allowed[[self.opening, *also]] = True
        return self.decoder.pick(allowed, self._draft_call)

    def starts_call(self) -> bool:
        starts = self._first_token() == self.opening
        chance = float(softmax(self.decoder.logits())[self.opening])
        self.sureness = min(self.sureness, chance if starts else 1 - chance)
        return starts

    def another_call(self) -> bool:
        """After a call: whether the model goes on with one more. If so, the line break is written."""
        newline = self._vocabulary.newline
        token = self.decoder.pick([*self._vocabulary.ends, newline, self.opening])
        if token == newline:
            self.decoder.push([newline])
            token = self.decoder.pick([*self._vocabulary.ends, self.opening])
        return token == self.opening

    def name(self, tools: Sequence[Tool]) -> Tool:
        """Write a call up to its arguments."""
        return tools[self._one_of([self._head(tool) for tool in tools])]

    def _one_of(self, texts: Sequence[list[int]]) -> int:
        """Write one of the texts, and return its index. The model is asked only where they part ways."""
        left, depth = list(range(len(texts))), 0
        while len(left) > 1:
            options = list(dict.fromkeys(texts[i][depth] for i in left))
            token = options[0] if len(options) == 1 else self.decoder.pick(options)
            if len(options) > 1:
                self.sureness = min(self.sureness, self.decoder.chances[len(self.decoder.tokens)])
            self.decoder.push([token])
            left, depth = [i for i in left if texts[i][depth] == token], depth + 1
        self.decoder.push(texts[left[0]][depth:])
        return left[0]

    def arguments(self, tool: Tool) -> Call:
        start = len(self.decoder.tokens)
        for attempt in range(3):
            try:
                text = self._constrained(self._matcher(tool, attempt), self.profile.tail)
                if self._interpreter(tool):
                    return Call(tool.name, {"code": text.rpartition("```")[0].removesuffix("\n")})
                return Call(tool.name, json.JSONDecoder().raw_decode(text.lstrip())[0])
            except _TooHard:
                self.decoder.rewind(start)
        raise Cut

    def certainty(self, start: int) -> float:
        """The chance of the least likely choice since token `start`. Free text has many right wordings, so a choice
        after the first word of a string does not count."""
        least, written = 1.0, b""
        for position, token in enumerate(self.decoder.tokens[start:], start):
            if not _IN_FREE_TEXT.search(written + self._vocabulary.pieces[token][:1]):
                least = min(least, self.decoder.chances.get(position, 1.0))
            written = written[-_LOOK_BACK:] + self._vocabulary.pieces[token]
        return least

    def data(self, schema: Schema) -> str:
        for attempt in range(3):
            try:
                grammar = _grammar(json.dumps(schema), "", "", attempt)
                return self._constrained(self._compile(grammar), "")
            except _TooHard:
                self.decoder.rewind(0)
        raise Cut

    def prose(self, may_call: bool) -> Iterator[str]:
        """Free text, up to the reply's end or the start of a call. Pieces hold whole characters."""
        vocabulary, decoder = self._vocabulary, self.decoder
        utf8 = codecs.getincrementaldecoder("utf-8")("ignore")
        written = utf8.decode(vocabulary.join(decoder.tokens[self._noted :]))
        while True:
            allowed = vocabulary.prose.copy()
            if not written.strip():
                allowed[[self.opening, *vocabulary.ends]] = False
            elif may_call:
                allowed[self.opening] = True
            token = decoder.pick(allowed, lambda: self._chosen(self._sources.prose(written))[:7])  # noqa: B023
            self.calling = token == self.opening and not vocabulary.prose[token]
            if self.calling or token in vocabulary.ends:
                return
            decoder.push([token])
            written += (piece := utf8.decode(vocabulary.pieces[token]))
            yield piece

    def _compile(self, grammar: str | None) -> LLMatcher:
        if grammar is None:
            raise _TooHard
        return self._vocabulary.matcher(grammar)

    def _matcher(self, tool: Tool, attempt: int = 0) -> LLMatcher:
        if interpreter := self._interpreter(tool):
            return self._compile(f"start: /[^`]+/ {literal(interpreter.closing.lstrip(), self._vocabulary.specials)}")
        gap, closing = (literal(text, self._vocabulary.specials) for text in (self.profile.gap, self.profile.tail))
        schema = with_files(tool.parameters, files_of(self.request.messages)) if tool.media else tool.parameters
        return self._compile(_grammar(json.dumps(schema), gap, closing, attempt))

    def syntax(self, grammar: str) -> Iterator[str]:
        """Text under a strategy's grammar. Pieces hold whole characters."""
        utf8, matcher = codecs.getincrementaldecoder("utf-8")("ignore"), self._compile(grammar)
        if matcher.is_error():
            raise ModelError(f"The strategy's grammar is not valid: {matcher.get_error()[:300]}")
        try:
            for tokens in self._guided(matcher, ""):
                yield utf8.decode(self._vocabulary.join(tokens))
        except _TooHard:
            raise Cut from None

    def _constrained(self, matcher: LLMatcher, closing: str) -> str:
        tokens = [token for step in self._guided(matcher, closing) for token in step]
        return self._vocabulary.join(tokens).decode(errors="ignore")

    def _guided(self, matcher: LLMatcher, closing: str) -> Iterator[list[int]]:
        decoder, vocabulary, start = self.decoder, self._vocabulary, len(self.decoder.tokens)

        def written() -> str:
            return vocabulary.join(decoder.tokens[start:]).decode(errors="ignore")

        while not matcher.is_stopped():
            tokens = matcher.compute_ff_tokens()
            if not tokens:
                bits = np.unpackbits(np.frombuffer(matcher.compute_bitmask(), np.uint8), bitorder="little")
                allowed = bits[: vocabulary.size].view(bool)
                if matcher.is_stopped():
                    break
                if np.count_nonzero(allowed) == 1:
                    tokens = [int(allowed.argmax())]
                else:
                    tokens = [decoder.pick(allowed, lambda: self._draft_json(matcher, written(), closing))]
                if tokens[0] in vocabulary.ends:
                    break
            matcher.consume_tokens(tokens)
            decoder.push(tokens)
            yield tokens
        if matcher.is_error():
            raise _TooHard

    def _chosen(self, text: str) -> Draft:
        return [(token, True) for token in self._vocabulary.encode_after(text)]

    def _draft_json(self, matcher: LLMatcher, written: str, closing: str) -> Draft:
        """The rest of a copied value and what closes it, or else the text that the grammar forces."""
        guesses = [matcher.compute_ff_bytes().partition(b"\xff")[0].decode(errors="ignore")]
        if not guesses[0] and (value := _OPEN_VALUE.search(written)):
            rest, ends = self._sources.value(value[2] or value[3])
            quote = value[1] or ""
            guesses = [f"{rest}{quote}}}{closing}", f"{rest}{quote},", rest] if ends else [rest]
        for guess in guesses:
            tokens = self._vocabulary.encode_after(guess)
            if matcher.validate_tokens(tokens) == len(tokens):
                return self._follow(matcher.deep_copy(), tokens)
        return []

    def _follow(self, matcher: LLMatcher, tokens: list[int]) -> Draft:
        """`tokens` and the forced text behind them, marking where the model has a choice."""
        draft: Draft = []
        while not matcher.is_stopped():
            forced = matcher.compute_ff_tokens()
            step = forced or tokens[len(draft) : len(draft) + 1]
            if not step:  # the last forced bytes could merge with what follows, so they are a choice
                step = self._vocabulary.encode_after(
                    matcher.compute_ff_bytes().partition(b"\xff")[0].decode(errors="ignore")
                )[:1]
            if not step or not matcher.consume_tokens(step):
                break
            draft += [(token, not forced) for token in step]
        return draft

    def _draft_call(self) -> Draft:
        """A question is mostly followed by a call, and its words often tell which."""
        turn, tools = current_turn(self.request.messages), self.request.callable
        if len(turn) > 1 or self.decoder.tokens or not (tool := likely_tool(turn[0].text, tools)):
            return []
        head = self._head(tool)
        others = [self._head(other) for other in tools if other is not tool]
        draft = [(t, i == 0 or any(o[:i] == head[:i] and o[i] != t for o in others)) for i, t in enumerate(head)]
        try:
            return draft + self._follow(self._matcher(tool), [])
        except _TooHard:
            return draft
