"""Write the parts of a reply: a tool's name, JSON under a schema, or prose."""

import codecs
import functools
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from llguidance import LLMatcher
from numpy.typing import NDArray

from ...core.messages import Call, current_turn, files_of
from ...core.model import Request
from ...core.tools import Tool
from ...formats.arguments import grammars
from ...formats.boxed import box, needs_box, unbox
from ...formats.compact import NOTE
from ...formats.grammar import literal, with_files
from ...formats.notation import Json
from ...formats.profiles import Interpreter, Profile
from ...formats.thinking import Marks
from ...support.errors import ModelError
from ...support.schema import Schema
from .decoder import Cut, Decoder, Draft, softmax
from .drafts import Drafts, draft_head, likely_tool

_IN_FREE_TEXT = re.compile(rb'(?:[:,] |\[)"(?:[^"\\]|\\.)*[ \x80-\xff](?:[^"\\]|\\.)*$')
_LOOK_BACK = 4096  # bytes
_MAX_NOTE = 40  # tokens
_ATTEMPTS = 4
Specials = tuple[tuple[str, int], ...]


@functools.lru_cache(maxsize=1024)
def _grammar(schema: str, profile: Profile | None, specials: Specials, attempt: int) -> str | None:
    """For a call in the profile's syntax or, without one, for bare JSON. Each attempt's is looser than the last."""
    if profile is None:
        found = grammars(json.loads(schema), Json(), "", [""], {})
    else:
        found = grammars(json.loads(schema), profile.notation, profile.gap, profile.endings, dict(specials))
    return next(itertools.islice(found, attempt, None), None)


def _keys(schema: Schema) -> list[str]:
    """In the order in which a model most likely writes them."""
    required = schema.get("required", ())
    return sorted(schema.get("properties", ()), key=lambda key: key not in required)


class _TooHard(Exception):
    """llguidance gave up on a grammar that it had accepted."""


class Writer:
    def __init__(self, decoder: Decoder, request: Request, profile: Profile) -> None:
        self.decoder = decoder
        self.request = request
        self.profile = profile
        self._vocabulary = vocabulary = decoder.engine.vocabulary
        self._drafts = Drafts(vocabulary, request.messages)
        self._heads: dict[Tool, list[int]] = {}
        self.opening = vocabulary.encode_after(profile.head("x").lstrip("\n"))[0]
        """The token that starts a call."""
        self.sureness = 1.0
        """The chance of the least likely decision so far: whether to call, and which tool."""
        self._start = 0  # tokens of a note or a thought, and of what else comes before an answer
        self._barred: list[int] = []  # tokens that may not start what follows it
        self.calling = False
        """Whether the last prose stopped because a call starts."""

    def _interpreter(self, tool: Tool) -> Interpreter | None:
        return self.profile.interprets(tool.name, tool.parameters.get("properties", ()))

    def _head(self, tool: Tool) -> list[int]:
        """The tokens of a call up to its arguments."""
        if tool not in self._heads:
            interpreter = self._interpreter(tool)
            text = interpreter.opening if interpreter else self.profile.head(tool.name)
            self._heads[tool] = self._vocabulary.encode_after(text)
        return self._heads[tool]

    def note(self) -> str:
        """The line that the model may write to itself before its step. It never joins the conversation."""
        vocabulary = self._vocabulary
        decoder = self.decoder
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
        self._start = len(decoder.tokens)
        self._barred = [mark[0]]  # a second note would reach the user as the answer
        return vocabulary.join(decoder.tokens).decode(errors="ignore")

    def thought(self, marks: Marks, budget: int) -> Iterator[str]:
        """Up to `budget` tokens of the thought that the prompt has opened. Pieces hold whole characters."""
        vocabulary = self._vocabulary
        decoder = self.decoder
        closing = vocabulary.encode_after(marks.closing)
        allowed = vocabulary.prose.copy()
        allowed[closing[0]] = True
        utf8 = codecs.getincrementaldecoder("utf-8")("ignore")
        while len(decoder.tokens) < budget:
            token = decoder.pick(allowed)
            if token in vocabulary.ends or [token] == closing:
                break
            decoder.push([token])
            if decoder.tokens[-len(closing) :] == closing:  # it is no single token here
                decoder.rewind(len(decoder.tokens) - len(closing))
                break
            yield utf8.decode(vocabulary.pieces[token])
        decoder.push(closing + vocabulary.encode_after(marks.after))
        self._start = len(decoder.tokens)

    def begin_answer(self) -> None:
        """Write what the family puts before an answer's text."""

    def _first_token(self, *also: int) -> int:
        allowed = self._vocabulary.prose.copy()
        allowed[self._barred] = False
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
        heads = [self._head(tool) for tool in tools]
        return tools[self._one_of(heads)]

    def _one_of(self, texts: Sequence[list[int]]) -> int:
        """Write one of the texts, and return its index. The model is asked only where they part ways."""
        left = list(range(len(texts)))
        depth = 0
        while len(left) > 1:
            ended = [i for i in left if len(texts[i]) == depth]
            left = [i for i in left if i not in ended]
            options = list(dict.fromkeys(texts[i][depth] for i in left))
            token = self._go_on_or_end(options) if ended else self._decide(options)
            if token is None:
                return ended[0]
            self.decoder.push([token])
            left = [i for i in left if texts[i][depth] == token]
            depth += 1
        self.decoder.push(texts[left[0]][depth:])
        return left[0]

    def _go_on_or_end(self, options: list[int]) -> int | None:
        """Where one text is complete, the others go on only if the model's own choice is a token of theirs."""
        token = self.decoder.pick(np.ones(self._vocabulary.size, bool))
        chance = float(softmax(self.decoder.logits())[options].sum())
        self.sureness = min(self.sureness, chance if token in options else 1 - chance)
        return token if token in options else None

    def _decide(self, options: list[int]) -> int:
        if len(options) == 1:
            return options[0]
        token = self.decoder.pick(options)
        self.sureness = min(self.sureness, self.decoder.chances[len(self.decoder.tokens)])
        return token

    def arguments(self, tool: Tool) -> Call:
        text = self._constrained(functools.partial(self._matcher, tool), self.profile.tail, tool.parameters)
        if self._interpreter(tool):
            code = text.rpartition("```")[0].removesuffix("\n")
            return Call(tool.name, {"code": code})
        return Call(tool.name, self.profile.notation.read(text, tool.parameters))

    def certainty(self, start: int) -> float:
        """The chance of the least likely choice since token `start`.

        Free text has many right wordings, so a choice after the first word of a string does not count.
        """
        least = 1.0
        written = b""
        for position, token in enumerate(self.decoder.tokens[start:], start):
            piece = self._vocabulary.pieces[token]
            if not _IN_FREE_TEXT.search(written + piece[:1]):
                least = min(least, self.decoder.chances.get(position, 1.0))
            written = written[-_LOOK_BACK:] + piece
        return least

    def data(self, schema: Schema) -> str:
        """A whole reply of JSON."""
        return unbox(self._json(box(schema))) if needs_box(schema) else self._json(schema)

    def _json(self, schema: Schema) -> str:
        return self._constrained(functools.partial(self._schema_matcher, schema, None), "", schema)

    def prose(self, may_call: bool) -> Iterator[str]:
        """Free text, up to the reply's end or the start of a call. Pieces hold whole characters."""
        vocabulary = self._vocabulary
        decoder = self.decoder
        utf8 = codecs.getincrementaldecoder("utf-8")("ignore")
        written = utf8.decode(vocabulary.join(decoder.tokens[self._start :]))
        while True:
            allowed = vocabulary.prose.copy()
            if not written.strip():  # an answer must say something
                allowed[[self.opening, *vocabulary.ends, *self._barred]] = False
            elif may_call:
                allowed[self.opening] = True
            token = decoder.pick(allowed, functools.partial(self._drafts.prose, written))
            # Where a call opens with an ordinary token, that token in mid-answer is only text.
            self.calling = token == self.opening and not vocabulary.prose[token]
            if self.calling or token in vocabulary.ends:
                return
            decoder.push([token])
            piece = utf8.decode(vocabulary.pieces[token])
            written += piece
            yield piece

    def syntax(self, grammar: str) -> Iterator[str]:
        """Text under a strategy's grammar. Pieces hold whole characters."""
        matcher = self._vocabulary.matcher(grammar)
        if matcher.is_error():
            raise ModelError(f"The strategy's grammar is not valid: {matcher.get_error()[:300]}")
        utf8 = codecs.getincrementaldecoder("utf-8")("ignore")
        try:
            for tokens in self._guided(matcher, "", []):
                yield utf8.decode(self._vocabulary.join(tokens))
        except _TooHard:
            raise Cut from None

    def _matcher(self, tool: Tool, attempt: int = 0) -> LLMatcher:
        """For a call's arguments, and the text that closes the call."""
        if interpreter := self._interpreter(tool):
            closing = literal(interpreter.closing.lstrip(), self._vocabulary.specials)
            return self._vocabulary.matcher(f"start: /[^`]+/ {closing}")
        schema = tool.parameters
        if tool.media:
            schema = with_files(schema, files_of(self.request.messages))
        return self._schema_matcher(schema, self.profile, attempt)

    def _schema_matcher(self, schema: Schema, profile: Profile | None, attempt: int) -> LLMatcher:
        specials = self._vocabulary.specials_in(self.profile.syntax)
        grammar = _grammar(json.dumps(schema), profile, specials, attempt)
        if grammar is None:
            raise _TooHard
        return self._vocabulary.matcher(grammar)

    def _constrained(self, matcher_for: Callable[[int], LLMatcher], closing: str, schema: Schema) -> str:
        """Write under the strictest grammar that llguidance can follow."""
        start = len(self.decoder.tokens)
        for attempt in range(_ATTEMPTS):
            try:
                steps = list(self._guided(matcher_for(attempt), closing, _keys(schema)))
            except _TooHard:
                self.decoder.rewind(start)
            else:
                return self._text([token for step in steps for token in step])
        raise Cut

    def _text(self, tokens: Sequence[int]) -> str:
        return self._vocabulary.join(tokens).decode(errors="ignore")

    def _guided(self, matcher: LLMatcher, closing: str, keys: Sequence[str]) -> Iterator[list[int]]:
        """Write until the grammar ends. The model is asked only where the grammar leaves a choice."""
        decoder = self.decoder
        start = len(decoder.tokens)

        def draft() -> Draft:
            return self._drafts.json(matcher, self._text(decoder.tokens[start:]), closing, keys)

        while not matcher.is_stopped():
            tokens = matcher.compute_ff_tokens()
            if not tokens:
                allowed = self._mask(matcher)
                if matcher.is_stopped():  # computing a mask can stop it
                    break
                is_forced = np.count_nonzero(allowed) == 1
                token = int(allowed.argmax()) if is_forced else decoder.pick(allowed, draft)
                if token in self._vocabulary.ends:
                    break
                tokens = [token]
            matcher.consume_tokens(tokens)
            decoder.push(tokens)
            yield tokens
        if matcher.is_error():
            raise _TooHard

    def _mask(self, matcher: LLMatcher) -> NDArray[np.bool_]:
        packed = np.frombuffer(matcher.compute_bitmask(), np.uint8)
        bits = np.unpackbits(packed, bitorder="little")
        return bits[: self._vocabulary.size].view(bool)

    @functools.cached_property
    def choices(self) -> list[Tool]:
        """With no file at all, a tool that needs one stays, since its error asks for the file."""
        tools, files = self.request.callable, files_of(self.request.messages)
        fitting = [tool for tool in tools if not (files and tool.lacks_file(files))]
        return fitting or tools

    def _draft_call(self) -> Draft:
        """A question is mostly followed by a call, and its words often tell which."""
        turn = current_turn(self.request.messages)
        has_replied = any(message.role == "assistant" for message in turn)
        if has_replied or self.decoder.tokens:
            return []
        tools = self.choices
        tool = likely_tool(turn[0].text, tools)
        if not tool:
            return []
        others = [self._head(other) for other in tools if other is not tool]
        draft = draft_head(self._head(tool), others)
        try:
            return draft + self._drafts.json(self._matcher(tool), "", self.profile.tail, _keys(tool.parameters))
        except _TooHard:
            return draft
