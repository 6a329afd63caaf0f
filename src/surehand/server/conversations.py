"""The routes of conversations, which are runs that share a first one."""

import logging
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from ..store import Summary
from ..store.conversations import newest, rename, search
from ..store.damage import UNREADABLE
from ..store.database import is_id
from ..store.serving import load_alone
from ..support.errors import StoreError
from ..support.threads import in_thread
from .runner import held_elsewhere
from .service import Service
from .views import damaged_view, event_view, numbered, question_of


class Title(BaseModel):
    model_config = ConfigDict(extra="forbid")
    title: str = Field(max_length=200, pattern=r"^[^\x00]*$", description="If empty, the first question stands in.")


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
        request: Request,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        before: float = 1e18,
        q: Annotated[str, Query(max_length=200, description="Words in the title, the questions or the answers.")] = "",
    ) -> JSONResponse:
        """This client's conversations, newest first. `before` takes the `updated` of the last one seen."""
        owner = request.state.owner
        if q:
            found = await in_thread(partial(search, service.reader, owner, q, before, limit))
        else:
            found = await in_thread(partial(newest, service.reader, owner, before, limit))
        return JSONResponse(
            [{"id": id, "title": title or question_of(question), "updated": at} for id, at, title, question in found]
        )

    @routes.get("/{id}")
    async def get_conversation(
        request: Request,
        id: str,
        since: Annotated[float, Query(description="Leave out the runs whose `created` is earlier.")] = 0,
    ) -> JSONResponse:
        """The runs of all its branches, oldest first, each with its `parent` and its events."""
        found = [summary for summary in await summaries(request, id) if summary.created >= since]
        return await in_thread(lambda: JSONResponse({"id": id, "runs": [_turn(service, each) for each in found]}))

    @routes.put("/{id}/title", status_code=204)
    async def rename_conversation(request: Request, id: str, body: Title) -> None:
        """Give it the title under which it is listed."""
        await summaries(request, id)
        await in_thread(partial(rename, service.store, request.state.owner, id, body.title.strip()))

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
