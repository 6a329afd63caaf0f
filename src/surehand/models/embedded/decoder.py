"""Choose tokens one at a time, while the engine reads them in as few passes as it can.

Tokens that need no choice wait until the next one that does. A draft only fetches logits ahead of time:
each token is still chosen from the logits of its own prefix, so a draft never changes the text.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.errors import ModelError, UsageError
from .backend import MAX_OUTPUTS, Logits
from .engine import MAX_SPAN, Engine

Draft = list[tuple[int, bool]]  # tokens, and whether the model gets to choose each
Drafter = Callable[[], Draft]
_REMEMBERED = 24  # sets of logits
_COLD = 1e-6  # a lower temperature counts as 0, since dividing by it may overflow
_TRACE = 1e-9  # the share of its chance that a discounted token keeps, at least
_RUT = 120  # tokens of pure repetition after which a reply counts as stuck


class Cut(Exception):
    """The reply has used up its tokens, or only repeats itself."""


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 40
    frequency_penalty: float = 0.0
    presence_penalty: float = 0.0
    logit_bias: Mapping[int, float] = field(default_factory=dict)

    @property
    def is_greedy(self) -> bool:
        return self.temperature < _COLD or self.top_p <= 0

    def biased(self, logits: Logits, written: Sequence[int]) -> Logits:
        """The logits with the bias added, less the penalties on the tokens that the reply already has."""
        if not (self.frequency_penalty or self.presence_penalty or self.logit_bias):
            return logits
        counts = np.bincount(np.array(written, np.intp), minlength=len(logits))
        shift = -self.frequency_penalty * counts - self.presence_penalty * (counts > 0)
        biased: Logits = (logits + shift).astype(logits.dtype)
        for token, bias in self.logit_bias.items():
            if not 0 <= token < len(logits):
                raise UsageError(f"logit_bias names token {token}. This model's ids run from 0 to {len(logits) - 1}.")
            biased[token] += bias
        return biased

    def pick(self, logits: Logits, random: np.random.Generator) -> int:
        if self.is_greedy:
            return int(logits.argmax())
        count = min(self.top_k or len(logits), len(logits))
        top = np.argpartition(-logits, count - 1)[:count]
        top = top[np.argsort(-logits[top])]
        chances = softmax(logits[top].astype(np.float64) / self.temperature)
        chances[np.cumsum(chances) - chances >= self.top_p] = 0
        return int(random.choice(top, p=chances / chances.sum()))


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()


class Decoder:
    def __init__(
        self,
        engine: Engine,
        prompt: list[int],
        cached: int,
        limit: int,
        sampling: Sampling,
        random: np.random.Generator,
        drafts: bool,
    ) -> None:
        self.engine = engine
        self.prompt = prompt
        self.cached = cached
        """How many tokens of the prompt needed no reading."""
        self.tokens: list[int] = []
        """The reply so far."""
        self.chances: dict[int, float] = {}
        """For each position where the model chose: how likely it found its token, before any mask."""
        self._limit = min(limit, engine.context - len(prompt))
        self._sampling = sampling
        self._random = random
        self._drafts = drafts and engine.can_rewind
        self._known: dict[tuple[int, ...], Logits] = {}  # by the reply that they follow, oldest first
        self._discounts: dict[tuple[int, ...], dict[int, float]] = {}  # by text, the share that each choice loses

    def push(self, tokens: Sequence[int]) -> None:
        if len(self.tokens) + len(tokens) > self._limit:
            raise Cut
        self.tokens += tokens
        if self._is_in_rut():
            raise Cut

    def _is_in_rut(self) -> bool:
        if len(self.tokens) <= 2 * _RUT:
            return False
        tail = self.tokens[-_RUT:]
        return any(self.tokens[-_RUT - period : -period] == tail for period in range(1, _RUT // 2))

    def rewind(self, length: int) -> None:
        del self.tokens[length:]
        self.chances = {at: chance for at, chance in self.chances.items() if at < length}

    def discount(self, worth: float) -> None:
        """After a rewind, the reply so far has only the share `worth` of its chance.

        Each choice on the way loses what leads here, so the model turns off where it has the best other idea.
        """
        reply = tuple(self.tokens)
        losses, loss = {}, 1 - worth
        for position in reversed(range(len(reply))):
            if position in self.chances:
                losses[position] = loss
                loss *= self.chances[position]
        others = {text: lost for text, lost in self._discounts.items() if text[: len(reply)] != reply}
        self._discounts = others | {reply: losses}

    def _discounted(self, logits: Logits) -> Logits:
        position = len(self.tokens)
        lost: dict[int, float] = {}
        for text, losses in self._discounts.items():
            if position in losses and list(text[:position]) == self.tokens:
                lost[text[position]] = lost.get(text[position], 0.0) + losses[position]
        if not lost:
            return logits
        logits = logits.copy()
        for token, share in lost.items():
            logits[token] += math.log(max(1 - share, _TRACE))
        return logits

    def logits(self, drafter: Drafter | None = None) -> Logits:
        """The logits after the reply so far."""
        reply = tuple(self.tokens)
        if reply not in self._known:
            self._evaluate(reply, self._draft(drafter))
        return self._known[reply]

    def _draft(self, drafter: Drafter | None) -> Draft:
        if not (drafter and self._drafts):
            return []
        room = min(MAX_SPAN - 1, self._limit - len(self.tokens))
        return drafter()[:room]

    def _evaluate(self, reply: tuple[int, ...], draft: Draft) -> None:
        """Fetch the logits after the reply, before each choice in the draft, and after the draft, in one pass."""
        choices = [offset for offset, (_, is_choice) in enumerate(draft) if is_choice]
        offsets = sorted({0, *choices, len(draft)})[:MAX_OUTPUTS]
        ahead = [token for token, _ in draft[: offsets[-1]]]
        size = len(self.prompt) + len(reply)
        rows = self.engine.evaluate([*self.prompt, *reply, *ahead], [size + offset for offset in offsets])
        if not np.isfinite(rows[0].max()):
            raise ModelError(f"{self.engine.path} is damaged: it computes no numbers. Delete it and fetch it again.")

        kept = _REMEMBERED - len(rows)
        self._known = dict(list(self._known.items())[-kept:])
        for offset, row in zip(offsets, rows, strict=True):
            self._known[(*reply, *ahead[:offset])] = row

    def aside(self, tokens: Sequence[int]) -> Logits | None:
        """The logits after `tokens`, which do not join the reply. None if the context has no room for them."""
        reply = tuple(self.tokens)
        text = [*self.prompt, *reply, *tokens]
        if len(text) > self.engine.context:
            return None
        if reply in self._known:
            [after] = self.engine.evaluate(text, [len(text)])
            return after
        # The reply's own logits come with the same pass, and the next choice will need them.
        before, after = self.engine.evaluate(text, [len(text) - len(tokens), len(text)])
        self._known[reply] = before
        return after

    def pick(self, allowed: NDArray[np.bool_] | list[int], drafter: Drafter | None = None) -> int:
        """Choose the next token, without writing it. `allowed` is a mask or a list of tokens."""
        logits = self.logits(drafter)
        token = self._choose(self._sampling.biased(self._discounted(logits), self.tokens), allowed)
        self.chances[len(self.tokens)] = float(softmax(logits)[token])
        return token

    def _choose(self, logits: Logits, allowed: NDArray[np.bool_] | list[int]) -> int:
        if isinstance(allowed, list):
            return allowed[self._sampling.pick(logits[allowed], self._random)]
        if self._sampling.is_greedy:
            best = int(logits.argmax())
            if allowed[best]:  # the usual case, which needs no masked copy
                return best
        return self._sampling.pick(np.where(allowed, logits, -np.inf), self._random)
