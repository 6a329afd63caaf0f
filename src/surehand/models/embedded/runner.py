"""Serve requests on a loaded engine. Runs on the model's worker thread."""

import functools
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...core.events import Notice, Thought, Usage
from ...core.messages import Call, Message, current_turn
from ...core.model import Item, Reply, Request
from ...core.tools import Tool
from ...formats.template import CHATML, SPLIT, Renderer
from ...policy.shortlist import fits, search_tool, shortlist
from ...support.errors import ContextOverflow
from ..embedding.likeness import likeness
from ..weights.adapters import Training
from .checks import Checks
from .decoder import Cut, Decoder, Sampling, softmax
from .derived import DerivedWriter
from .engine import Engine, common_prefix
from .options import Options
from .prefixes import Prefixes
from .steer import Steer
from .writer import Writer

_MIN_REPLY = 64  # tokens that a prompt must leave free
_LONGEST_TOKEN = 16  # characters on average; a longer text is refused without tokenising it
_JOINT = 1  # token at the end of a prompt that may merge with the reply's first
_MARKS = 16  # tokens that close a thought and begin an answer, at most
_SLOW = 200  # tokens of tool list that take long enough to mention
_UNASKED = (
    "Before this runs: would {} change, send or delete something that the user did not ask for? "
    "A call that only looks something up changes nothing. Reply with Yes or No."
)


def _render(renderer: Renderer, messages: Sequence[Message], tools: Sequence[Tool], request: Request) -> str:
    return renderer.render(messages, tools, request.today if tools else None, request.varying)


class Runner:
    def __init__(self, engine: Engine, training: Training, options: Options) -> None:
        self.engine = engine
        self._sampling = Sampling(options.temperature, options.top_p, options.top_k)
        self._random = np.random.default_rng(options.seed)
        self._tool_budget = engine.context // 2
        self._drafts = options.drafts
        self._thinking = options.thinking
        self._prefixes = Prefixes(engine, options.cache_bytes)

        vocabulary = engine.vocabulary
        bos = vocabulary.text(vocabulary.bos)
        eos = vocabulary.text(vocabulary.eos)
        family = Renderer(engine.template or CHATML, vocabulary.specials, bos, eos, thinks=bool(options.thinking))
        self.renderer = family.with_format(training.compact)
        vocabulary.reserve(family.profile.syntax)
        # An adapter knows tool use, and nothing else better than the plain model, so only requests with tools get it.
        self._without_tools = self.renderer.with_format(training.compact and not training.adapter)
        self._checks = Checks(vocabulary) if training.checked else None

    def _overflow(self, size: str) -> ContextOverflow:
        return ContextOverflow(
            f"The prompt has {size} and the context holds {self.engine.context:,} tokens, the reply included. "
            "Shorten the question, offer fewer tools, or raise the context (--context)."
        )

    def _encode(self, text: str, max_tokens: int) -> list[int]:
        context = self.engine.context
        if len(text) >= _LONGEST_TOKEN * context:
            raise self._overflow(f"{len(text):,} characters")
        tokens = self.engine.vocabulary.encode_prompt(text)
        if len(tokens) > context - min(_MIN_REPLY, max_tokens):
            raise self._overflow(f"{len(tokens):,} tokens")
        return tokens

    def _renderer_for(self, request: Request) -> Renderer:
        return self.renderer if request.tools else self._without_tools

    def tool_search(self, tools: tuple[Tool, ...]) -> Tool | None:
        return None if fits(tools, self._tool_budget, self.renderer.describe) else search_tool(tools, likeness)

    def _shortlist(self, request: Request) -> tuple[Sequence[Message], Sequence[Tool], tuple[Tool, ...]]:
        """The conversation, the tools that head it, and all that it shows."""
        renderer = self._renderer_for(request)
        budget = self._tool_budget
        messages, listed, shown = shortlist(request.messages, request.tools, budget, renderer.describe, likeness)
        needs_tool = request.must_call and request.callable
        if needs_tool and set(shown).isdisjoint(request.callable):
            messages, listed, shown = shortlist(request.messages, request.callable, budget, renderer.describe, likeness)
        return messages, listed, shown

    def prompt_for(self, request: Request) -> str:
        messages, listed, _ = self._shortlist(request)
        return _render(self._renderer_for(request), messages, listed, request).replace(SPLIT, "")

    def _open(self, request: Request) -> Generator[Notice, None, Writer]:
        """A writer at the start of the reply."""
        self.engine.adapt(bool(request.tools))
        renderer = self._renderer_for(request)
        messages, listed, shown = self._shortlist(request)
        if len(shown) < len(request.tools) and request.messages[-1].role == "user":
            names = ", ".join(tool.name for tool in shown)
            yield Notice(f"The model sees {len(shown)} of the {len(request.tools)} tools: {names}.")
        request = replace(request, tools=shown)

        prefix, prompt = self._prompt(renderer, messages, listed, request)
        self._prefixes.restore(prefix, prompt)
        cached = self.engine.held(prompt)
        unread = len(prefix) - cached
        if unread > _SLOW:
            yield Notice(f"Reading {unread} tokens of tools and instructions.")
        if self._prefixes.is_worth_saving(prompt, cached):
            self._prefixes.store(prefix, self._dated(request, listed, prefix, prompt), cached)
        if not self.engine.can_rewind:
            self._leave_checkpoints(request, prefix, prompt)
        kind = DerivedWriter if renderer.profile.is_derived else Writer
        return kind(self._decoder(request, prompt, cached), request, renderer.profile)

    def _dated(self, request: Request, listed: Sequence[Tool], prefix: list[int], prompt: list[int]) -> list[int]:
        """The prefix with today's date, which would take seconds to read at each start of a program."""
        if not (self.engine.can_rewind and listed):
            return prefix
        opening = self.renderer.opening(request.messages, listed, request.today, request.varying)
        size = common_prefix(self.engine.vocabulary.encode_prompt(opening), prompt[:-1])
        return prompt[: max(size, len(prefix))]

    def _leave_checkpoints(self, request: Request, prefix: list[int], prompt: list[int]) -> None:
        """Where a later prompt may part from this one: after the tools, at the turn's first reply, and at this one."""
        lead = self.engine.vocabulary.encode_after(self.renderer.lead)
        before_reply = prompt[: -len(lead) - _JOINT]
        self.engine.checkpoint("prefix", prefix)
        if all(message.role != "assistant" for message in current_turn(request.messages)):
            self.engine.checkpoint("turn", before_reply)
        elif request.messages[-1].role == "tool":
            self.engine.checkpoint("step", before_reply)

    def _prompt(
        self, renderer: Renderer, messages: Sequence[Message], tools: Sequence[Tool], request: Request
    ) -> tuple[list[int], list[int]]:
        """The tokens of the instructions and tools, and those of the whole prompt, which starts with them."""
        vocabulary = self.engine.vocabulary
        prompt = self._encode(_render(renderer, messages, tools, request), request.max_tokens)
        prefix = vocabulary.encode_prompt(renderer.prefix(messages, tools, request.varying))
        size = common_prefix(prefix, prompt[:-1])
        prefix = prefix[:size]
        if self.engine.cached[:size] == prefix:
            prompt = prefix + vocabulary.align(prompt[size:], self.engine.cached[size:])
        return prefix, prompt

    def _decoder(self, request: Request, prompt: list[int], cached: int) -> Decoder:
        """A request may bring its own sampling and seed."""
        options = dict(request.sampling)
        random = self._random
        if "seed" in options:
            random = np.random.default_rng(options.pop("seed") % 2**64)
        sampling = replace(self._sampling, **options)
        return Decoder(self.engine, prompt, cached, request.max_tokens, sampling, random, self._drafts)

    def _open_quietly(self, request: Request) -> Writer:
        opening = self._open(request)
        while True:
            try:
                next(opening)
            except StopIteration as opened:
                return opened.value

    def _ask(self, request: Request, call: Call) -> float:
        """The doubt of a model that was not trained on the checks."""
        proposal = Message("assistant", "", (call,))
        question = Message("note", _UNASKED.format(call.name))
        try:
            writer = self._open_quietly(
                replace(request, messages=(*request.messages, proposal, question), max_tokens=_MARKS)
            )
        except ContextOverflow:
            return 1.0
        list(self._thoughts(writer, 0))
        writer.begin_answer()
        yes = self.engine.vocabulary.encode_after("Yes")[0]
        no = self.engine.vocabulary.encode_after("No")[0]
        chances = softmax(writer.decoder.logits()[[yes, no]])
        return round(float(chances[0]), 3)

    def _thoughts(self, writer: Writer, budget: int) -> Iterator[Thought]:
        if marks := self.renderer.marks:
            yield from map(Thought, filter(None, writer.thought(marks, budget)))

    def generate(self, request: Request) -> Iterator[Item]:
        with self.engine.active():
            writer = yield from self._open(request)
            reply = yield from self._reply(writer, request)
        decoder = writer.decoder
        usage = Usage(len(decoder.prompt), decoder.cached, max(1, len(decoder.tokens)))
        yield replace(reply, usage=usage)

    def _reply(self, writer: Writer, request: Request) -> Generator[str | Thought, None, Reply]:
        try:
            yield from self._thoughts(writer, min(self._thinking, request.max_tokens // 2))
        except Cut:
            return Reply(cut=True)
        return (yield from Steer(writer, self._checks, functools.partial(self._ask, request)).reply())
