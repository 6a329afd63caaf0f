"""Serve requests on a loaded engine. Runs on the model's worker thread."""

import functools
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from ...core.events import Notice, Usage
from ...core.messages import Call, Message
from ...core.model import Reply, Request
from ...formats.template import CHATML, Renderer
from ...policy.shortlist import shortlist
from ...support.errors import ContextOverflow
from ..weights.adapters import Training
from .checks import Checks
from .decoder import Decoder, Sampling, softmax
from .engine import Engine, common_prefix
from .prefixes import Prefixes
from .steer import Steer
from .writer import Writer

_MIN_REPLY = 64  # tokens that a prompt must leave free
_SLOW = 200  # tokens of tool list that take long enough to mention
_UNASKED = (
    "Before this runs: would {} change, send or delete something that the user did not ask for? "
    "A call that only looks something up changes nothing. Reply with Yes or No."
)


class Runner:
    def __init__(
        self, engine: Engine, training: Training, sampling: Sampling, seed: int | None, drafts: bool, cache_bytes: int
    ) -> None:
        vocabulary = engine.vocabulary
        self.engine, self._sampling, self._drafts = engine, sampling, drafts
        self._random = np.random.default_rng(seed)
        self._prefixes = Prefixes(engine, cache_bytes)
        ends = vocabulary.text(vocabulary.bos), vocabulary.text(vocabulary.eos)
        self.renderer = Renderer(engine.template or CHATML, vocabulary.specials, *ends).with_format(training.compact)
        # An adapter knows tool use, and nothing else better than the plain model, so only requests with tools get it.
        self._without_tools = self.renderer.with_format(training.compact and not training.adapter)
        self._checks = Checks(vocabulary) if training.checked else None

    def _encode(self, text: str, reply: int) -> list[int]:
        context = self.engine.context
        tokens = self.engine.vocabulary.encode_prompt(text) if len(text) < 16 * context else None
        if tokens is None or len(tokens) > context - min(_MIN_REPLY, reply):
            size = f"{len(tokens):,} tokens" if tokens else f"{len(text):,} characters"
            raise ContextOverflow(
                f"The prompt has {size} and the context holds {context:,} tokens, the reply included. "
                "Shorten the question, offer fewer tools, or raise the context (--context)."
            )
        return tokens

    def _open(self, request: Request) -> Generator[Notice, None, Writer]:
        """A writer at the start of the reply."""
        engine, vocabulary = self.engine, self.engine.vocabulary
        engine.adapt(bool(request.tools))
        renderer = self.renderer if request.tools else self._without_tools
        budget, describe = engine.context // 2, renderer.describe
        messages, listed, shown = shortlist(request.messages, request.tools, budget, describe)
        if request.must_call and request.callable and set(shown).isdisjoint(request.callable):
            messages, listed, shown = shortlist(request.messages, request.callable, budget, describe)
        if len(shown) < len(request.tools) and request.messages[-1].role == "user":
            yield Notice(
                f"The model sees {len(shown)} of the {len(request.tools)} tools: {', '.join(t.name for t in shown)}."
            )
        request = replace(request, tools=shown)
        prompt = self._encode(renderer.render(messages, listed, request.today if listed else None), request.max_tokens)
        prefix = vocabulary.encode_prompt(renderer.prefix(messages, listed))
        prefix = prefix[: common_prefix(prefix, prompt[:-1])]
        if engine.cached[: len(prefix)] == prefix:
            prompt = prefix + vocabulary.align(prompt[len(prefix) :], engine.cached[len(prefix) :])
        self._prefixes.restore(prefix, prompt)
        cached = engine.held(prompt)
        if len(prefix) - cached > _SLOW:
            yield Notice(f"Reading {len(prefix) - cached} tokens of tools and instructions.")
        self._prefixes.store(prefix, cached)
        options = dict(request.sampling)
        random = np.random.default_rng(options.pop("seed") % 2**64) if "seed" in options else self._random
        sampling = replace(self._sampling, **options)
        decoder = Decoder(engine, prompt, cached, request.max_tokens, sampling, random, self._drafts)
        return Writer(decoder, request, renderer.profile)

    def _ask(self, request: Request, call: Call) -> float:
        """The doubt of a model that was not trained on the checks."""
        messages = (*request.messages, Message("assistant", "", (call,)), Message("note", _UNASKED.format(call.name)))
        opening = self._open(replace(request, messages=messages, max_tokens=1))
        try:
            while True:
                next(opening)
        except StopIteration as opened:
            logits = opened.value.decoder.logits()
        except ContextOverflow:
            return 1.0
        yes, no = (self.engine.vocabulary.encode_after(word)[0] for word in ("Yes", "No"))
        return round(float(softmax(logits[[yes, no]])[0]), 3)

    def generate(self, request: Request) -> Iterator[str | Notice | Reply]:
        with self.engine.active():
            writer = yield from self._open(request)
            reply = yield from Steer(writer, self._checks, functools.partial(self._ask, request)).reply()
        decoder = writer.decoder
        yield replace(reply, usage=Usage(len(decoder.prompt), decoder.cached, max(1, len(decoder.tokens))))
