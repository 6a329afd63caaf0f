"""The routes of what the `memory` tool has kept."""

from functools import partial

from fastapi import APIRouter, HTTPException, Request

from ..store import Store
from ..store.facts import Fact
from ..support.threads import in_thread


def router(store: Store) -> APIRouter:
    routes = APIRouter(prefix="/api/facts", tags=["facts"])

    @routes.get("")
    async def list_facts(request: Request) -> list[Fact]:
        """What is remembered about this client, newest first."""
        return await in_thread(partial(store.facts.all, request.state.owner))

    @routes.delete("/{topic:path}", status_code=204)
    async def delete_fact(request: Request, topic: str) -> None:
        """Forget one topic."""
        if not await in_thread(partial(store.facts.delete, topic, request.state.owner)):
            raise HTTPException(404, f"Nothing is remembered under {topic[:100]!r}. /api/facts lists what there is.")

    return routes
