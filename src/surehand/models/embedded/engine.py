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
from typing import NamedTuple

from ...support.threads import checkpoint
from .backend import Backend, Full, Logits, Piece

MAX_SPAN = 64
GATHER = 0.02  # seconds that a pass waits for the other conversations to choose their tokens
WORTH_SHARING = 8  # tokens


def common_prefix(a: Sequence[int], b: Sequence[int]) -> int:
    size = min(len(a), len(b))
    if a[:size] == b[:size]:
        return size
    return next(i for i in range(size) if a[i] != b[i])


class _Checkpoint(NamedTuple):
    length: int
    state: bytes


class Engine:
    """One sequence of a loaded model."""

    def __init__(self, batcher: "Batcher", number: int) -> None:
        self._batcher = batcher
        self.number = number
        self.backend = backend = batcher.backend
        self.path = backend.path
        self.settings = backend.settings
        self.context = backend.context
        self.vocabulary = backend.vocabulary
        self.template = backend.template
        self.can_rewind = backend.can_rewind
        self.cached: list[int] = []
        self._checkpoints: dict[str, _Checkpoint] = {}  # each of a start of `cached`
        self.adapted = bool(backend.adapter)  # whether its tokens are read through the adapter
        self.since: float | None = None  # when its reply began; None while it is idle
        self.used = 0.0  # when its last reply ended
        self.waits = False  # it was evicted in mid-reply, and waits for another reply to end

    @property
    def is_replying(self) -> bool:
        return self.since is not None and not self.waits

    @contextmanager
    def active(self) -> Iterator[None]:
        self.since = time.monotonic()
        try:
            yield
        finally:
            self.since = None
            self.used = time.monotonic()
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
        if not self.can_rewind:
            return [self]
        return [peer for peer in self._batcher.peers if peer.adapted == self.adapted]

    def held(self, tokens: list[int]) -> int:
        """How many of `tokens` need no reading, since this sequence or another has them."""
        return max(common_prefix(list(peer.cached), tokens) for peer in self.alike)

    def keep(self, count: int) -> None:
        with self._batcher.lock:
            self._checkpoints = {name: saved for name, saved in self._checkpoints.items() if saved.length <= count}
            if self._checkpoints and count < len(self.cached):
                count, state = max(self._checkpoints.values(), key=lambda saved: saved.length)
                count = count if self.backend.set_state(self.number, state) else 0
            del self.cached[self.backend.cut(self.number, count) :]
            if not self.cached:
                self._checkpoints.clear()

    def checkpoint(self, name: str, tokens: list[int]) -> None:
        """Read `tokens`, and keep the recurrent state after them, to which `keep` can then go back."""
        if not tokens or common_prefix(self.cached, tokens) == len(tokens) < len(self.cached):
            return  # it is behind us
        self.evaluate(tokens)
        with self._batcher.lock:
            if self.cached == tokens and (state := self.backend.get_state(self.number)):
                self._checkpoints[name] = _Checkpoint(len(tokens), state)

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
            self._checkpoints.clear()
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

    @property
    def unread(self) -> int:
        return len(self.tokens) - len(self.engine.cached)


def _eviction_rank(engine: Engine) -> tuple[int, float]:
    """The sequence that has been idle longest goes first. If none is idle, the youngest reply does."""
    if engine.since is None:
        return 0, engine.used
    return 1, -engine.since


class Batcher:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.lock = threading.RLock()  # held while the backend is in use
        self.peers: weakref.WeakSet[Engine] = weakref.WeakSet()  # weak, so that the model is freed with its owner
        self._changed = threading.Condition()  # guards the two below
        self._jobs: list[_Job] = []
        self._leading = False

    def open(self, count: int) -> list[Engine]:
        engines = [Engine(self, number) for number in range(count)]
        self.peers.update(engines)
        return engines

    def release(self) -> None:
        """A reply has ended, so those that were evicted may go on."""
        with self._changed:
            for engine in self.peers:
                engine.waits = False
            self._changed.notify_all()

    def serve(self, job: _Job) -> list[Logits]:
        with self._changed:
            self._jobs.append(job)
            self._changed.notify_all()
        try:
            while job.logits is None:
                checkpoint()
                self._lead_or_wait(job.engine)
            return job.logits
        finally:
            with self._changed:
                self._jobs.remove(job)

    def _lead_or_wait(self, engine: Engine) -> None:
        """Whoever finds no pass running leads the next one, for all."""
        with self._changed:
            if self._leading or self._held_back(engine):
                self._changed.wait(0.2)
                return
            self._leading = True
            self._changed.wait_for(self._all_ask, GATHER)
            jobs = [job for job in self._jobs if job.logits is None and not self._held_back(job.engine)]
        try:
            with self.lock:
                self._pass(jobs)
        finally:
            with self._changed:
                self._leading = False
                self._changed.notify_all()

    def _held_back(self, engine: Engine) -> bool:
        return engine.waits and any(peer.is_replying for peer in self.peers)

    def _all_ask(self) -> bool:
        asking = {job.engine for job in self._jobs if job.logits is None}
        return all(peer in asking for peer in self.peers if peer.is_replying)

    def _pass(self, jobs: list[_Job]) -> None:
        """The adapter is on or off for a whole pass. The job that has waited longest decides which."""
        if not jobs:
            return
        adapted = jobs[0].engine.adapted
        jobs = [job for job in jobs if job.engine.adapted == adapted]
        self.backend.adapt(adapted)
        for job in jobs:
            self._rewind(job)
        if pieces := self._plan(jobs):
            self._read(pieces, interruptible=len(jobs) == 1)

    def _rewind(self, job: _Job) -> None:
        """Keep what the job can use of its own cache, or of another's that has more."""
        engine = job.engine
        own = min(common_prefix(engine.cached, job.tokens), job.first)
        if own < len(engine.cached):
            engine.keep(own)
        if not engine.can_rewind or job.first - own <= WORTH_SHARING:
            return
        other = max(engine.alike, key=lambda peer: common_prefix(peer.cached, job.tokens))
        shared = min(common_prefix(other.cached, job.tokens), job.first)
        if shared > own + WORTH_SHARING:
            self.backend.share(other.number, engine.number, shared)
            engine.cached = job.tokens[:shared]

    def _plan(self, jobs: list[_Job]) -> dict[_Job, Piece]:
        """Share out the room of one pass, to replies before prompts. A job with nothing to read is done at once."""
        room = self.backend.chunk
        outputs = self.backend.outputs
        pieces: dict[_Job, Piece] = {}
        for job in sorted(jobs, key=lambda job: job.unread):
            start = len(job.engine.cached)
            fits = job.unread <= room and len(job.at) <= outputs
            if fits:
                tokens = job.tokens[start:]
                rows = [length - 1 - start for length in job.at]
            else:  # a job's logits must all come from its last pass
                tokens = job.tokens[start : min(start + room, job.first)]
                rows = []
            if tokens:
                pieces[job] = Piece(job.engine.number, start, tokens, rows)
                room -= len(tokens)
                outputs -= len(rows)
            elif fits:
                job.logits = []
        return pieces

    def _read(self, pieces: dict[_Job, Piece], interruptible: bool) -> None:
        try:
            found = self.backend.read(list(pieces.values()), interruptible=interruptible)
        except BaseException as error:
            for job in pieces:  # the pass may have left some of its tokens in the cache
                job.engine.keep(len(job.engine.cached))
            if isinstance(error, Full) and self._evict():
                return
            raise
        for (job, piece), logits in zip(pieces.items(), found, strict=True):
            job.engine.cached += piece.tokens
            if job.unread == 0:
                job.logits = logits

    def _evict(self) -> bool:
        """Drop one sequence's cache. False if that would help no other."""
        holders = [engine for engine in self.peers if engine.cached]
        if len(holders) < 2:
            return False
        victim = min(holders, key=_eviction_rank)
        victim.keep(0)
        victim.waits = victim.since is not None
        return True
