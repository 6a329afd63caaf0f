"""The queue: a fixed number of places, each held until its work ends or its client hangs up."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import TypeVar

from fastapi import HTTPException, Request

T = TypeVar("T")


class Queue:
    def __init__(self, count: int) -> None:
        self._count = count
        self.taken = 0

    def check(self, elsewhere: int = 0) -> None:
        if self.taken + elsewhere >= self._count:
            message = f"All {self._count} places in the server's queue are taken. Try again shortly."
            raise HTTPException(429, message, {"Retry-After": "1"})

    @asynccontextmanager
    async def admit(self, elsewhere: int = 0) -> AsyncIterator[None]:
        self.check(elsewhere)
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Cancel `work` if the client hangs up. The request's body must have been read."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    task = asyncio.ensure_future(work)
    watch = asyncio.ensure_future(hang_up())
    try:
        await asyncio.wait([task, watch], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watch.cancel()
        has_hung_up = task.cancel()
        if has_hung_up:
            await asyncio.wait([task])
    if has_hung_up:
        raise HTTPException(408, "The client hung up.")
    return task.result()
