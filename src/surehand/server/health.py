"""Whether the store can be reached."""

import asyncio
from functools import partial

from fastapi import HTTPException

from ..store import Store
from ..support.threads import in_thread

_SECONDS = 2


class Health:
    """Checks share one probe, so that they do not pile up behind a store that hangs."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._probe: asyncio.Task[object] | None = None

    async def check(self) -> None:
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(in_thread(partial(self._store.runs, limit=1)))
        try:
            await asyncio.wait_for(asyncio.shield(self._probe), _SECONDS)
        except TimeoutError:
            raise HTTPException(503, "The server's store does not answer. See what has locked it.") from None
