"""The two bridges between blocking code and the one asynchronous loop.

All threads are daemons, so that a stuck tool never keeps the process alive.
`agent/writes.py` waits for those that change something.
"""

import asyncio
import contextvars
import inspect
import os
import queue
import threading
import weakref
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
_KEPT = 8  # idle threads

_stop: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("stop", default=None)
_loops: dict[tuple[int, int], asyncio.AbstractEventLoop] = {}
_loops_lock = threading.Lock()
_local = threading.local()
interrupting = threading.Event()  # set while Ctrl-C cancels a run


class Stopped(BaseException):
    """Unwinds a worker's job once nobody waits for it."""


def stopping() -> bool:
    """Whether the worker job that calls this was cancelled, or the program is ending."""
    stop = _stop.get()
    if stop is None:
        return False
    return stop.is_set() or not threading.main_thread().is_alive()


def checkpoint() -> None:
    if stopping():
        raise Stopped


def _serve(jobs: "queue.SimpleQueue[Callable[[], None] | None]") -> None:
    while job := jobs.get():
        job()
        del job  # or the job would keep its Worker, and so this thread, alive


class Worker:
    """One thread that runs blocking jobs in order, and ends with this object."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        threading.Thread(target=_serve, args=(self._jobs,), daemon=True, name="surehand-worker").start()
        weakref.finalize(self, self._jobs.put, None)

    def submit(self, job: Callable[[], None]) -> None:
        """Queue a job that reports its own outcome. It must not raise, which would end the thread."""
        self._jobs.put(job)

    async def call(self, function: Callable[[], T]) -> T:
        future: Future[T] = Future()
        stop = threading.Event()
        context = contextvars.copy_context()
        context.run(_stop.set, stop)

        def job() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(context.run(function))
                except (StopIteration, SystemExit) as error:  # asyncio cannot carry these
                    future.set_exception(RuntimeError(repr(error)))
                except BaseException as error:
                    future.set_exception(error)

        self.submit(job)
        try:
            return await asyncio.wrap_future(future)
        finally:
            stop.set()

    async def stream(self, produce: Callable[[], Iterator[T]]) -> AsyncGenerator[T, None]:
        """Run a generator as one job, so that no other job comes between its items."""
        loop = asyncio.get_running_loop()
        end = object()
        items: asyncio.Queue[Any] = asyncio.Queue()

        def pump() -> None:
            for item in produce():
                checkpoint()
                loop.call_soon_threadsafe(items.put_nowait, item)

        task = asyncio.ensure_future(self.call(pump))
        task.add_done_callback(lambda _: items.put_nowait(end))
        try:
            while (item := await items.get()) is not end:
                yield item
            await task
        finally:
            task.cancel()


async def resolved(value: Any) -> Any:
    """What a function returned, be it blocking or `async`."""
    return await value if inspect.isawaitable(value) else value


_idle: list[Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # their threads stay behind


def _take_worker() -> Worker:
    try:
        return _idle.pop()
    except IndexError:
        return Worker()


def _give_back(worker: Worker) -> None:
    if len(_idle) < _KEPT:
        _idle.append(worker)


async def in_thread(function: Callable[[], T]) -> T:
    """Keep a blocking call off the event loop. No call waits for another, as it would in a pool of fixed size."""
    worker = _take_worker()
    result = await worker.call(function)
    _give_back(worker)
    return result


async def uninterrupted(function: Callable[[], object], then: Callable[[], None] = lambda: None) -> None:
    """As `in_thread`, but a cancellation waits until `function` and, if that succeeded, `then` have run."""
    outcome: Future[object] = Future()
    outcome.set_running_or_notify_cancel()  # from here on, nothing can cancel it

    def job() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    worker = _take_worker()
    worker.submit(job)
    cancellation = None
    while not outcome.done():
        try:
            await asyncio.wrap_future(outcome)
        except asyncio.CancelledError as error:
            cancellation = error
    _give_back(worker)
    if not outcome.exception():
        then()
    if cancellation:
        raise cancellation
    outcome.result()


def _loop() -> asyncio.AbstractEventLoop:
    """Our own loop. An async tool that blocks on a nested run gets the next one down."""
    depth = getattr(_local, "depth", 0) + 1
    key = (os.getpid(), depth)
    with _loops_lock:
        if key not in _loops:
            loop = asyncio.new_event_loop()
            _loops[key] = loop
            loop.call_soon(setattr, _local, "depth", depth)
            threading.Thread(target=loop.run_forever, daemon=True, name="surehand-loop").start()
        return _loops[key]


def wait(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine from blocking code, leaving the caller's own loop alone."""
    ended = threading.Event()

    async def watched() -> T:
        try:
            return await coroutine
        finally:
            ended.set()

    future = asyncio.run_coroutine_threadsafe(watched(), _loop())
    try:
        while not ended.wait(0.2):  # an untimed wait ignores Ctrl-C on Windows
            pass
        return future.result()
    except KeyboardInterrupt:
        interrupting.set()
        future.cancel()
        ended.wait(1)
        interrupting.clear()
        raise


def iterate(source: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    async def step() -> list[T]:
        async for item in source:
            return [item]
        return []

    async def close() -> None:
        with suppress(RuntimeError):  # still unwinding from Ctrl-C
            await source.aclose()

    try:
        while items := wait(step()):
            yield items[0]
    finally:
        if threading.main_thread().is_alive():
            wait(close())
