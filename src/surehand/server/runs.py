"""The routes of runs."""

import json
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from contextlib import aclosing, suppress
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Header, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field

from ..core.citations import sources_of
from ..core.events import CallFinished, Event, Nested, Said
from ..core.media import File
from ..core.run_state import RunState
from ..core.values import jsonable
from ..store import Summary
from ..support.errors import SurehandError
from ..support.threads import in_thread
from .files import Files, download
from .idempotency import KeyHeader, key_of
from .queue import while_connected
from .service import Service
from .views import event_view, numbered

_LAST = 2**31 - 2  # the highest position that a store can hold


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")
    question: str
    after: str | None = Field(None, description="The id of the conversation's previous run.")
    files: list[str] = Field([], max_length=20, description="Ids of uploads.")
    model: str | None = None
    strategy: str | None = None
    instructions: str | None = Field(None, max_length=50_000)
    tools: list[str] | None = None
    detached: bool = Field(False, description="Go on even if nobody follows the run.")


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid")
    call_id: str = Field(description="The id of the pending call.")
    approve: bool | None = None
    arguments: dict[str, Any] | None = Field(None, description="Approve the call with these arguments changed.")
    result: Any = Field(None, description="The call's result, in place of running it.")


class Retry(BaseModel):
    model_config = ConfigDict(extra="forbid")
    question: str = Field(description="Ask this in place of the run's question, with the same files.")


class Mark(BaseModel):
    mark: Literal["good", "bad", ""]


def _files(events: Iterable[Event]) -> Iterator[File]:
    for event in events:
        match event:
            case Said(message):
                yield from message.files
            case CallFinished(files=files):
                yield from files
            case Nested(event=inner):
                yield from _files([inner])


def _frame(event: dict[str, Any]) -> str:
    id = f"id: {event['position']}\n" if "position" in event else ""
    return f"{id}data: {json.dumps(event)}\n\n"


async def _stream(service: Service, id: str, position: int) -> AsyncIterator[str]:
    with suppress(SurehandError):  # deleted meanwhile, or the store failed: the next request says which
        run = await service.runner.load(id)
        while await service.runner.running(run):
            async with aclosing(service.runner.follow(run, position)) as batches:
                async for batch in batches:
                    position += sum("position" in event for event in batch)
                    yield "".join(_frame(event_view(id, event)) for event in batch) or ": ping\n\n"
            if not run.has_ended:  # it is a copy of a run in another process
                run = await service.runner.load(id)
        rest = [event_view(id, event) for event in numbered(run.events[position:], position)]
        yield "".join(map(_frame, [*rest, {"type": "closed", "run": await service.view(run)}]))


def _form_route(body_bytes: int) -> type[APIRoute]:
    class FormRoute(APIRoute):
        """It reads the form first, since Starlette would by default refuse a field of over 1 MB."""

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def read_first(request: Request) -> Response:
                try:
                    await request.form(max_part_size=body_bytes)
                except ValueError as error:
                    raise HTTPException(400, "The body is not a valid form. /docs shows what it takes.") from error
                return await handle(request)

            return read_first

    return FormRoute


def router(service: Service, files: Files, body_bytes: int) -> APIRouter:
    routes = APIRouter(tags=["runs"])

    async def answer(run: RunState, summary: Summary | None = None, status: int = 200) -> JSONResponse:
        return JSONResponse(await service.view(run, summary), status)

    async def chat(
        request: Request,
        message: Annotated[str, Form()],
        after: Annotated[str | None, Form()] = None,
        idempotency_key: KeyHeader = None,
    ) -> JSONResponse:
        """Ask, and wait for the answer. Hanging up stops the run, unless the request has an `Idempotency-Key`."""
        key = key_of(request, idempotency_key, [message, after])

        async def ask() -> RunState:
            run = await service.once(request, key, partial(service.start, request, message, after, key))
            return await service.runner.finished(run)

        view = await service.view(await while_connected(request, ask()))
        outcome = {name: view[name] for name in ("id", "status", "reason")}
        if view["status"] == "failed":
            raise HTTPException(502, {"message": view["reason"], "code": "run_failed", "run": view["id"]})
        has_answer = view["answer"] and view["status"] != "cancelled"
        return JSONResponse({"responses": [view["answer"] if has_answer else view["reason"]], **outcome})

    routes.add_api_route("/chat", chat, methods=["POST"], route_class_override=_form_route(body_bytes))

    @routes.post("/api/runs", status_code=201)
    async def start_run(request: Request, body: Question, idempotency_key: KeyHeader = None) -> JSONResponse:
        """Start a run, and answer at once. Follow it through its events."""
        key = key_of(request, idempotency_key, vars(body))

        async def start() -> RunState:
            attached = await in_thread(partial(files.find_all, request.state.owner, body.files)) if body.files else []
            return await service.start(request, body.question, body.after, key, attached, vars(body), body.detached)

        return await answer(await service.once(request, key, start), status=201)

    @routes.get("/api/runs/{id}")
    async def get_run(request: Request, id: str) -> JSONResponse:
        """A run as it stands. Asking for it counts as following it."""
        summary = await service.own(request, id)
        return await answer(await service.runner.load(id), summary)

    @routes.get("/api/runs/{id}/events", response_class=StreamingResponse)
    async def follow_run(
        request: Request,
        id: str,
        after: Annotated[int, Query(ge=-1, le=_LAST)] = -1,
        last_event_id: Annotated[int, Header(ge=-1, le=_LAST)] = -1,
    ) -> StreamingResponse:
        """Server-sent events: the log after a position, the reply so far, and all that follows until `closed`."""
        await service.own(request, id)
        stream = _stream(service, id, max(after, last_event_id) + 1)
        return StreamingResponse(stream, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    @routes.post("/api/runs/{id}/stop")
    async def stop_run(request: Request, id: str) -> JSONResponse:
        """Cancel a run that is going. It can be resumed."""
        summary = await service.own(request, id)
        await service.runner.stop(id)
        return await answer(await service.runner.load(id), summary)

    @routes.post("/api/runs/{id}/resume")
    async def resume_run(request: Request, id: str) -> JSONResponse:
        """Carry on a run that was stopped, failed or was cut off by a crash. No finished call runs again."""
        summary = await service.own(request, id)
        return await answer(await service.resume(request, summary), summary)

    @routes.post("/api/runs/{id}/retry", status_code=201)
    async def retry_run(
        request: Request, id: str, body: Retry | None = None, idempotency_key: KeyHeader = None
    ) -> JSONResponse:
        """Ask the question anew, or an edited one. The new run `replaces` this one, which stays in the conversation."""
        question = body.question if body else None
        key = key_of(request, idempotency_key, question)
        run = await service.once(request, key, partial(service.retry, request, id, key, question))
        return await answer(run, status=201)

    @routes.post("/api/runs/{id}/decision")
    async def decide_call(request: Request, id: str, body: Decision) -> JSONResponse:
        """Approve, edit or reject the call that a paused run waits on, or give its result."""
        results = {body.call_id: body.result} if "result" in body.model_fields_set else None
        if results is None and body.approve is None and body.arguments is None:
            raise HTTPException(400, 'A decision needs "approve", "arguments" or "result".')
        decision = {"approve": body.approve, "arguments": body.arguments, "results": results}
        summary = await service.own(request, id)
        return await answer(await service.decide(request, summary, body.call_id, **decision), summary)

    @routes.put("/api/runs/{id}/mark", status_code=204)
    async def mark_run(request: Request, id: str, body: Mark) -> None:
        """Say whether a run is one to learn from."""
        await service.own(request, id)
        await in_thread(partial(service.store.mark, id, body.mark))

    @routes.get("/api/runs/{id}/sources")
    async def get_sources(request: Request, id: str) -> JSONResponse:
        """The retrieved passages that the run's answer rests on."""
        run = await service.load(request, id)
        return JSONResponse(jsonable(await in_thread(partial(sources_of, run))))

    @routes.get("/api/runs/{id}/files/{handle}")
    async def get_run_file(request: Request, id: str, handle: str) -> FileResponse:
        """A file that the run's question or one of its results holds."""
        run = await service.load(request, id)
        found = [file for file in _files(run.events) if file.handle == handle]
        if not found:
            raise HTTPException(404, f"Run {id} has no file {handle[:100]!r}. Take a file's address from its `url`.")
        return download(found[-1])

    return routes
