"""Choose tokens one at a time, while the engine reads them in as few passes as it can.

Tokens that need no choice wait until the next one that does. A draft only fetches logits ahead of time:
each token is still chosen from the logits of its own prefix, so a draft never changes the text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.errors import ModelError
from .backend import MAX_OUTPUTS, Logits
from .engine import MAX_SPAN, Engine

Draft = list[tuple[int, bool]]  # tokens, and whether the model gets to choose each
Drafter = Callable[[], Draft]
_REMEMBERED = 24  # sets of logits
_RUT = 120  # tokens of pure repetition after which a reply counts as stuck


class Cut(Exception):
    """The reply has used up its tokens, or only repeats itself."""


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 40

    def pick(self, logits: Logits, random: np.random.Generator) -> int:
        if self.temperature <= 0:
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
        self.engine, self.prompt, self.cached = engine, prompt, cached
        self.tokens: list[int] = []
        """The reply so far."""
        self.chances: dict[int, float] = {}
        """For each position where the model chose: how likely it found its token, before any mask."""
        self._limit = min(limit, engine.context - len(prompt))
        self._sampling, self._random, self._drafts = sampling, random, drafts and engine.can_rewind
        self._known: dict[tuple[int, ...], Logits] = {}

    def push(self, tokens: Sequence[int]) -> None:
        if len(self.tokens) + len(tokens) > self._limit:
            raise Cut
        self.tokens += tokens
        if len(self.tokens) > 2 * _RUT:
            tail = self.tokens[-_RUT:]
            if any(self.tokens[-_RUT - period : -period] == tail for period in range(1, _RUT // 2)):
                raise Cut

    def rewind(self, length: int) -> None:
        del self.tokens[length:]
        self.chances = {at: chance for at, chance in self.chances.items() if at < length}

    def logits(self, drafter: Drafter | None = None) -> Logits:
        if (key := tuple(self.tokens)) not in self._known:
            draft = drafter()[: min(MAX_SPAN - 1, self._limit - len(key))] if drafter and self._drafts else []
            offsets = sorted({0, len(draft), *(i for i, (_, chosen) in enumerate(draft) if chosen)})[:MAX_OUTPUTS]
            ahead = [token for token, _ in draft[: offsets[-1]]]
            size = len(self.prompt) + len(key)
            rows = self.engine.evaluate([*self.prompt, *key, *ahead], [size + offset for offset in offsets])
            if not np.isfinite(rows[0].max()):
                raise ModelError(
                    f"{self.engine.path} is damaged: it computes no numbers. Delete it and fetch it again."
                )
            self._known = dict(list(self._known.items())[len(rows) - _REMEMBERED :])
            self._known |= {(*key, *ahead[:offset]): row for offset, row in zip(offsets, rows, strict=True)}
        return self._known[key]

    def aside(self, tokens: Sequence[int]) -> Logits | None:
        """The logits after `tokens`, which do not join the reply. None if the context has no room for them."""
        key = tuple(self.tokens)
        size = len(self.prompt) + len(key)
        if size + len(tokens) > self.engine.context:
            return None
        lengths = [size + len(tokens)] if key in self._known else [size, size + len(tokens)]
        *here, after = self.engine.evaluate([*self.prompt, *key, *tokens], lengths)
        self._known.update((key, logits) for logits in here)
        return after

    def pick(self, allowed: NDArray[np.bool_] | list[int], drafter: Drafter | None = None) -> int:
        logits = self.logits(drafter)
        if isinstance(allowed, list):
            token = allowed[self._sampling.pick(logits[allowed], self._random)]
        elif self._sampling.temperature > 0 or not allowed[token := int(logits.argmax())]:
            token = self._sampling.pick(np.where(allowed, logits, -np.inf), self._random)
        self.chances[len(self.tokens)] = float(softmax(logits)[token])
        return token
