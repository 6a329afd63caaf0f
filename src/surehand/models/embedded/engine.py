"""Each conversation asks for logits on its own thread, and the batcher serves those who wait in one pass.

A request names all its tokens, so a sequence that lost its cache to another just reads them again.
"""

import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...support.threads import checkpoint
from .backend import Backend, Full, Logits, Piece

MAX_SPAN = 64
GATHER = 0.02  # seconds that a pass waits for the other conversations to choose their tokens
WORTH_SHARING = 8  # tokens


def common_prefix(a: Sequence[int], b: Sequence[int]) -> int:
    size = min(len(a), len(b))
    return size if a[:size] == b[:size] else next(i for i in range(size) if a[i] != b[i])


class Engine:
    """One sequence of a loaded model."""

    def __init__(self, batcher: "Batcher", number: int) -> None:
        backend, self._batcher, self.number = batcher.backend, batcher, number
        self.backend, self.path, self.settings, self.context = backend, backend.path, backend.settings, backend.context
        self.vocabulary, self.template, self.can_rewind = backend.vocabulary, backend.template, backend.can_rewind
        self.cached: list[int] = []
        self.adapted = bool(backend.adapter)  # whether its tokens are read through the adapter
        self.since: float | None = None  # when its reply began; None while it is idle
        self.used, self.waits = 0.0, False  # it `waits` for another reply to end once it was evicted in mid-reply

    @contextmanager
    def active(self) -> Iterator[None]:
        self.since = time.monotonic()
        try:
            yield
        finally:
            self.since, self.used = None, time.monotonic()
            self._batcher.release()

    def adapt(self, on: bool) -> None:
        """What was read with the adapter is of no use without it, and the other way round."""
        if self.backend.adapter and on != self.adapted:
            with self._batcher.lock:
                self.keep(0)
                self.adapted = on

    @property
    def alike(self) -> "list[Engine]":
        """The sequences whose cache this one can use, its own included."""
        return [peer for peer in self._batcher.peers if peer.adapted == self.adapted] if self.can_rewind else [self]

    def held(self, tokens: list[int]) -> int:
        """How many of `tokens` need no reading, since this sequence or another has them."""
        return max(common_prefix(list(e.cached), tokens) for e in self.alike)

    def keep(self, count: int) -> None:
        with self._batcher.lock:
            del self.cached[self.backend.cut(self.number, count) :]

    def evaluate(self, tokens: list[int], at: Sequence[int] = ()) -> list[Logits]:
        """Read what is not cached of `tokens`. For each length in `at`, give the logits after that many.

        `at` is ascending and within the last `MAX_SPAN` tokens.
        """
        return self._batcher.serve(_Job(self, tokens, at))

    def save(self, path: Path) -> bool:
        with self._batcher.lock:
            return self.backend.save(self.number, self.cached, path)

    def restore(self, path: Path) -> bool:
        with self._batcher.lock:
            self.cached = self.backend.restore(self.number, path)
        return bool(self.cached)


@dataclass(eq=False)
class _Job:
    engine: Engine
    tokens: list[int]
    at: Sequence[int]
    logits: list[Logits] | None = None

    @property
    def first(self) -> int:
        """From here on the tokens are read in any case, for their logits."""
        return self.at[0] - 1 if self.at else len(self.tokens)


class Batcher:
    def __init__(self, backend: Backend) -> None:
        self.backend, self.lock = backend, threading.RLock()
        self.peers: weakref.WeakSet[Engine] = weakref.WeakSet()  # weak, so that the model is freed with its owner
        self._jobs: list[_Job] = []
        self._changed, self._leading = threading.Condition(), False

    def open(self, count: int) -> list[Engine]:
        self.peers.update(engines := [Engine(self, number) for number in range(count)])
        return engines

    def release(self) -> None:
        with self._changed:
            for engine in self.peers:
                engine.waits = False
            self._changed.notify_all()

    def serve(self, job: _Job) -> list[Logits]:
        """Whoever finds no pass running leads the next one, for all."""
        with self._changed:
            self._jobs.append(job)
            self._changed.notify_all()
        try:
            while job.logits is None:
                checkpoint()
                with self._changed:
                    if self._leading or self._held_back(job.engine):
                        self._changed.wait(0.2)
                        continue
                    self._leading = True
                    self._changed.wait_for(self._all_ask, GATHER)
                    jobs = [other for other in self._jobs if other.logits is None and not self._held_back(other.engine)]
                try:
                    with self.lock:
                        self._pass(jobs)
                finally:
                    with self._changed:
                        self._leading = False
                        self._changed.notify_all()
            return job.logits
        finally:
            with self._changed:
                self._jobs.remove(job)

    def _held_back(self, engine: Engine) -> bool:
        return engine.waits and any(other.since is not None and not other.waits for other in self.peers)

    def _all_ask(self) -> bool:
        asking = {job.engine for job in self._jobs if job.logits is None}
        return all(engine in asking for engine in self.peers if engine.since is not None and not engine.waits)

    def _rewind(self, job: _Job) -> None:
        """Keep what the job can use of its own cache, or of another's that has more."""
        engine = job.engine
        own = min(common_prefix(engine.cached, job.tokens), job.first)
        if own < len(engine.cached):
            engine.keep(own)
        if engine.can_rewind and job.first - own > WORTH_SHARING:
            other = max(engine.alike, key=lambda peer: common_prefix(peer.cached, job.tokens))
            if (count := min(common_prefix(other.cached, job.tokens), job.first)) > own + WORTH_SHARING:
                self.backend.share(other.number, engine.number, count)
                engine.cached = job.tokens[:count]

    def _pass(self, jobs: list[_Job]) -> None:
        """The adapter is on or off for a whole pass. The job that has waited longest decides which."""
        if not jobs:
            return
        jobs = [job for job in jobs if job.engine.adapted == jobs[0].engine.adapted]
        self.backend.adapt(jobs[0].engine.adapted)
        for job in jobs:
            self._rewind(job)
        room, outputs, pieces = self.backend.chunk, self.backend.outputs, dict[_Job, Piece]()
        for job in sorted(jobs, key=lambda job: len(job.tokens) - len(job.engine.cached)):  # replies before prompts
            start = len(job.engine.cached)
            whole = len(job.tokens) - start <= room and len(job.at) <= outputs
            tokens = job.tokens[start:] if whole else job.tokens[start : min(start + room, job.first)]
            if tokens:
                pieces[job] = Piece(job.engine.number, start, tokens, [n - 1 - start for n in job.at if whole])
                room, outputs = room - len(tokens), outputs - len(pieces[job].rows)
            elif whole:
                job.logits = []
        try:
            found = self.backend.read(list(pieces.values()), interruptible=len(jobs) == 1) if pieces else []
        except BaseException as error:
            for job in pieces:
                job.engine.keep(len(job.engine.cached))
            if not (isinstance(error, Full) and self._evict()):
                raise
            return
        for (job, piece), logits in zip(pieces.items(), found, strict=True):
            job.engine.cached += piece.tokens
            if len(job.engine.cached) == len(job.tokens):
                job.logits = logits

    def _evict(self) -> bool:
        """The sequence that has been idle longest goes. If none is idle, the youngest reply waits."""
        if len(holders := [engine for engine in self.peers if engine.cached]) < 2:
            return False
        victim = min(holders, key=lambda engine: (0, engine.used) if engine.since is None else (1, -engine.since))
        victim.keep(0)
        victim.waits = victim.since is not None
        return True
