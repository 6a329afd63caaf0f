"""OpenAI's chat API, over a model or over an agent with its own tools."""

import json
import os
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from ...core.events import Said, Usage
from ...core.model import Reply
from ...core.openai import call_to_openai, from_openai
from ...support.errors import ContextOverflow, ModelError, SurehandError, UsageError
from ...support.words import estimate_tokens
from ..errors import explain
from ..filters import filtered_questions
from .completion import complete
from .request import Chat
from ..idempotency import Key, KeyHeader, key_of
from ..queue import Queue, while_connected
from ..service import Service

Items = AsyncGenerator[str | Reply, None]


async def _from_agent(chat: Chat, service: Service, request: Request, key: Key | None) -> Items:
    allowed = request.state.tools
    if allowed is not None and not allowed.issuperset(service.choices.default.tools):
        raise HTTPException(403, f"This token may not use all the tools of {chat.model!r}. Choose another model.")
    *earlier, question = from_openai(chat.messages)
    wants_text = chat.response_format in (None, {"type": "text"})
    if chat.tools or not wants_text or question.role != "user":
        raise UsageError(f"{chat.model!r} is an agent: send no tools or response_format, and end on a user's message.")
    history = await filtered_questions(service.choices.agent, earlier)
    run = await service.once(request, key, partial(service.start_unattended, request, question.text, history, key))
    # A stream cannot take text back, so the answer is sent once it stands.
    run = await service.runner.finished(run)
    if not isinstance(run.events[0], Said):  # `on_question` refused it
        raise UsageError(run.reason)
    if run.status == "failed":
        raise run.error or ModelError(run.reason)
    if run.status == "cancelled":
        raise HTTPException(409, f"Run {run.id} was stopped or cut off. Resume it at /api/runs/{run.id}/resume.")
    yield run.answer
    if run.status == "paused":
        yield f"{run.reason} Decide on run {run.id}."
    yield Reply(usage=run.usage, cut=run.status == "exhausted")


async def _until(items: Items, stops: tuple[str, ...]) -> Items:
    """Cut the text before the first stop. What may be the start of one is held back."""
    held = ""
    tokens = 0
    reach = max(map(len, stops), default=1) - 1
    async with aclosing(items):
        async for item in items:
            if isinstance(item, Reply):
                yield held
                yield item
                return
            held += item
            tokens += estimate_tokens(item)
            if found := [held.index(stop) for stop in stops if stop in held]:
                yield held[: min(found)]
                yield Reply(usage=Usage(generated=tokens))
                return
            if (free := len(held) - reach) > 0:
                yield held[:free]
                held = held[free:]


def _usage(usage: Usage) -> dict[str, Any]:
    counts = {"prompt_tokens": usage.prompt, "completion_tokens": usage.generated}
    return counts | {"total_tokens": sum(counts.values()), "prompt_tokens_details": {"cached_tokens": usage.cached}}


def _finish(reply: Reply) -> str:
    if reply.calls:
        return "tool_calls"
    return "length" if reply.cut else "stop"


async def _whole(items: Items, head: dict[str, Any]) -> Response:
    async with aclosing(items):
        found: list[Any] = [item async for item in items]
    *pieces, reply = found
    message: dict[str, Any] = {"role": "assistant", "content": "".join(pieces)}
    if reply.calls:
        message["content"] = message["content"] or None
        message["tool_calls"] = list(map(call_to_openai, reply.calls))
    choice = {"index": 0, "message": message, "finish_reason": _finish(reply), "logprobs": None}
    return JSONResponse(head | {"object": "chat.completion", "choices": [choice], "usage": _usage(reply.usage)})


async def _chunks(items: Items, head: dict[str, Any], with_usage: bool) -> AsyncGenerator[str, None]:
    head = head | {"object": "chat.completion.chunk"}
    started = False

    def chunk(delta: dict[str, Any], finish: str | None = None) -> str:
        return f"data: {json.dumps(head | {'choices': [{'index': 0, 'delta': delta, 'finish_reason': finish}]})}\n\n"

    try:
        async with aclosing(items):
            async for item in items:
                if item and not started:
                    started = True
                    yield chunk({"role": "assistant", "content": ""})
                if isinstance(item, Reply):
                    for index, call in enumerate(item.calls):
                        yield chunk({"tool_calls": [{"index": index, **call_to_openai(call)}]})
                    yield chunk({}, _finish(item))
                    if with_usage:
                        yield f"data: {json.dumps(head | {'choices': [], 'usage': _usage(item.usage)})}\n\n"
                elif item:
                    yield chunk({"content": item})
    except (SurehandError, HTTPException) as error:
        if not started:
            raise
        yield f"data: {bytes(explain(error).body).decode()}\n\n"
    yield "data: [DONE]\n\n"


class _Stream(StreamingResponse):
    """It waits for its first chunk before it answers, so that an early error gets its own status."""

    def __init__(self, request: Request, first: str, rest: AsyncGenerator[str, None]) -> None:
        async def body() -> AsyncGenerator[str, None]:
            yield first
            async for chunk in rest:
                yield chunk

        super().__init__(body(), media_type="text/event-stream", headers={"Cache-Control": "no-store"})
        self._request = request
        self._rest = rest

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._rest):
            with suppress(HTTPException, OSError):  # the client hung up
                await while_connected(self._request, self.stream_response(send))


def router(service: Service, queue: Queue) -> APIRouter:
    routes = APIRouter(prefix="/v1", tags=["gateway"])
    created = int(time.time())
    agent = service.choices.agent
    models = service.choices.models
    agent_name = agent.name or "agent"
    if agent_name in models:
        agent_name += "-agent"
    names = [*models, agent_name]

    def describe(name: str) -> dict[str, Any]:
        return {"id": name, "object": "model", "created": created, "owned_by": "surehand"}

    async def from_model(chat: Chat, name: str) -> Items:
        async with queue.admit(), aclosing(complete(chat, models[name], agent)) as items:
            async for item in items:
                yield item

    async def reply(chat: Chat, name: str, request: Request, header: str | None) -> Items:
        if name == agent_name:
            items = _from_agent(chat, service, request, key_of(request, header, vars(chat)))
        else:
            items = from_model(chat, name)
        try:
            async with aclosing(_until(items, chat.stops)) as cut:
                async for item in cut:
                    yield item
        except ContextOverflow as error:
            detail = {"message": str(error), "code": "context_length_exceeded", "param": "messages"}
            raise HTTPException(400, detail) from error

    @routes.get("/models")
    async def list_models() -> dict[str, Any]:
        """The models that are offered, and the agent."""
        return {"object": "list", "data": [describe(name) for name in names]}

    @routes.get("/models/{name:path}")
    async def one_model(name: str) -> dict[str, Any]:
        """One entry of /v1/models."""
        if name not in names:
            raise HTTPException(
                404, {"message": "There is no such model. /v1/models lists them.", "code": "model_not_found"}
            )
        return describe(name)

    @routes.post("/chat/completions")
    async def chat_completions(chat: Chat, request: Request, idempotency_key: KeyHeader = None) -> Response:
        """A name that is not served gets the first model, so that a program needs only its base URL changed."""
        name = chat.model if chat.model in names else names[0]
        head = {"id": f"chatcmpl-{os.urandom(12).hex()}", "created": int(time.time()), "model": name}
        items = reply(chat, name, request, idempotency_key)
        if not chat.stream:
            return await while_connected(request, _whole(items, head))
        chunks = _chunks(items, head, bool((chat.stream_options or {}).get("include_usage")))
        return _Stream(request, await while_connected(request, anext(chunks)), chunks)

    return routes
