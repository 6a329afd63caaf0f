"""The routes under /v1. Both APIs bring a `Chat`, and differ only in how its reply is written."""

import time
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from ...support.errors import ContextOverflow
from ..idempotency import KeyHeader, key_of
from ..queue import Queue
from ..service import Service
from .agent import from_agent
from .chat import Chat
from .chat_writer import ChatWriter
from .completion import complete
from .delivery import Items, deliver, until
from .fields import Body, Refusal
from .responses import Responses
from .responses_writer import ResponsesWriter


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

    def served(body: Body) -> str:
        return body.model if body.model in names else names[0]

    async def from_model(chat: Chat) -> Items:
        async with queue.admit():
            for choice in chat.choices():
                async with aclosing(until(complete(choice, models[served(chat)], agent), chat.stops)) as items:
                    async for item in items:
                        yield item

    async def answer(body: Chat | Responses, request: Request, header: str | None) -> Items:
        chat = body.to_chat()
        if served(chat) == agent_name:
            key = key_of(request, header, vars(chat))
            items = until(from_agent(chat, service, request, key), chat.stops)
        else:
            items = from_model(chat)
        try:
            async with aclosing(items):
                async for item in items:
                    yield item
        except ContextOverflow as error:
            detail = {"message": str(error), "code": "context_length_exceeded", "param": body.name_of("messages")}
            raise HTTPException(400, detail) from error
        except Refusal as error:
            raise Refusal(body.name_of(error.field), error.reason) from error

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
    async def chat_completions(body: Chat, request: Request, idempotency_key: KeyHeader = None) -> Response:
        """A name that is not served gets the first model, so that a program needs only its base URL changed."""
        items = answer(body, request, idempotency_key)
        return await deliver(request, items, ChatWriter(body, served(body)), bool(body.stream))

    @routes.post("/responses")
    async def responses(body: Responses, request: Request, idempotency_key: KeyHeader = None) -> Response:
        """As chat completions, in the shapes of OpenAI's Responses API. No response is stored."""
        items = answer(body, request, idempotency_key)
        return await deliver(request, items, ResponsesWriter(body, served(body)), bool(body.stream))

    return routes
