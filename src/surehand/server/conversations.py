"""The routes of conversations, which are runs that share a first one."""

import logging
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import JSONResponse

from ..store import Summary
from ..store.damage import UNREADABLE
from ..store.database import is_id
from ..store.serving import conversations, load_alone
from ..support.errors import StoreError
from ..support.threads import in_thread
from .runner import held_elsewhere
from .service import Service
from .views import damaged_view, event_view, numbered, question_of


def _turn(service: Service, summary: Summary) -> dict[str, Any]:
    try:
        run = load_alone(service.reader, summary)
        view = service.describe(run, summary, service.runner.is_running(run))
        return view | {"events": [event_view(run.id, event) for event in numbered(run.events)]}
    except (StoreError, *UNREADABLE) as error:
        logging.getLogger("surehand.server").error("Cannot read run %s: %r", summary.id, error)
        return damaged_view(summary)


def router(service: Service) -> APIRouter:
    routes = APIRouter(prefix="/api/conversations", tags=["conversations"])

    async def summaries(request: Request, id: str) -> list[Summary]:
        """Oldest first."""
        find = partial(service.reader.runs, limit=2**31, conversation=id, owner=request.state.owner)
        found = await in_thread(find) if is_id(id) else []
        if not found:
            raise HTTPException(404, f"There is no conversation {id[:100]!r}. /api/conversations lists what there is.")
        return found[::-1]

    @routes.get("")
    async def list_conversations(
        request: Request, limit: Annotated[int, Query(ge=1, le=500)] = 50, before: float = 1e18
    ) -> JSONResponse:
        """This client's conversations, newest first. `before` takes the `updated` of the last one seen."""
        rows = await in_thread(partial(conversations, service.reader, request.state.owner, before, limit))
        return JSONResponse([{"id": id, "title": question_of(text), "updated": at} for id, at, text in rows])

    @routes.get("/{id}")
    async def get_conversation(request: Request, id: str) -> JSONResponse:
        """The runs of all its branches, oldest first, each with its `parent` and its events."""
        found = await summaries(request, id)
        return await in_thread(lambda: JSONResponse({"id": id, "runs": [_turn(service, each) for each in found]}))

    @routes.delete("/{id}", status_code=204)
    async def delete_conversation(request: Request, id: str) -> None:
        """Stop its runs, and erase them with their uploads and media."""
        runner = service.runner
        unfinished = [summary.id for summary in await summaries(request, id) if summary.status == "running"]
        for run in unfinished:
            await runner.check_can_stop(run)
        for run in unfinished:
            if await runner.is_going(run):
                await runner.stop(run)
            if await in_thread(partial(service.reader.is_alive, run)):
                raise held_elsewhere(run)
        await in_thread(partial(service.store.delete_conversation, id, request.state.owner))
        runner.forget(id)

    return routes
