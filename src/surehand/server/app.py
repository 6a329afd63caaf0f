"""Put the server together."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from .. import __version__
from ..agent import Agent
from ..agent.config import AgentConfig
from ..core.values import jsonable
from ..store import Store
from ..store.runs import default_store
from ..store.serving import reader_of
from ..store.tokens import Tokens
from ..support.errors import SurehandError, UsageError, suggest
from ..support.threads import in_thread
from . import conversations, facts, files, gateway, hub, operator, runs
from .choices import Choices
from .deps import MakeDeps
from .errors import handle_errors
from .health import Health
from .limits import Limits
from .mcp import Mcp
from .metrics import Metrics
from .middleware import AccessMiddleware, cookie_name, unauthorised
from .offer import Offer, choices_of
from .pages import add_pages
from .queue import Queue
from .runner import Runner
from .service import Service

if TYPE_CHECKING:  # Temporal is an extra
    from .workers import Workers

_SESSION_SECONDS = 30 * 24 * 3600


class Login(BaseModel):
    token: str


async def _warm_up(agent: AgentConfig) -> None:
    try:
        await agent.model.load()
    except SurehandError as error:  # the tools still work, and each run tries again
        logging.getLogger("surehand.server").error("%s", error)


def _report_unknown_tools(choices: Choices, tokens: Tokens) -> None:
    for token in tokens.all():
        for name in sorted(token.tools or ()):
            if choices.served_as(name) is None:
                message = "The token of %s names the tool %r, which this server does not have. %s"
                logging.getLogger("surehand.server").warning(message, token.name, name, suggest(name, choices.tools))


def create_app(
    agent: Agent | Offer,
    *,
    store: str | os.PathLike[str] | Store | None = None,
    deps: MakeDeps | None = None,
    limits: Limits | None = None,
    hosts: Iterable[str] = (),
    require_token: bool = False,
    workers: "Workers | None" = None,
) -> FastAPI:
    """An ASGI app. `store` defaults to the agent's, or else the command line's. `hosts` are the server's DNS names.

    `deps` makes a `Context`'s `deps` from each request that starts or carries on a run, or calls a tool.
    """
    if not (deps is None or callable(deps)):
        raise UsageError("deps= takes a function of the request, such as `lambda request: database`.")
    if deps and workers:
        raise UsageError("What deps= makes cannot reach a worker's process. There, look it up by `context.user`.")
    choices = choices_of(agent)
    limits = limits or Limits()
    dispatcher = workers.dispatcher if workers else None
    store = store or choices.agent.store or default_store()
    opened = store if isinstance(store, Store) else Store(store)
    reader = reader_of(opened)
    tokens = Tokens(reader)
    _report_unknown_tools(choices, tokens)
    uploads = files.Files(opened)
    store_health = Health(reader)
    queue = Queue(limits.queue)
    metrics = Metrics(choices.tools)
    metrics.places.set_function(lambda: queue.taken)
    runner = Runner(opened, reader, queue, limits.grace_seconds, metrics, dispatcher)
    service = Service(choices, opened, reader, runner)
    tools = hub.Hub(choices, queue, metrics, opened)
    mcp = Mcp(tools, limits.body_bytes)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if reader is not opened:
                stack.push_async_callback(in_thread, reader.close)
            if dispatcher:
                await dispatcher.recover(opened)
            else:
                stack.callback(asyncio.create_task(_warm_up(choices.agent)).cancel)
            stack.callback(mcp.close)
            stack.push_async_callback(runner.close)
            yield

    app = FastAPI(title="Surehand", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.make_deps = deps
    app.add_middleware(AccessMiddleware, tokens, choices, limits, metrics, hosts, require_token)
    handle_errors(app)
    app.include_router(runs.router(service, uploads, limits.body_bytes))
    app.include_router(operator.router(service))
    app.include_router(conversations.router(service))
    app.include_router(facts.router(opened))
    app.include_router(files.router(uploads, limits.upload_bytes))
    app.include_router(hub.router(tools, choices, uploads))
    app.include_router(gateway.router(service, queue))
    app.router.add_route("/mcp", mcp, methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]
    add_pages(app)

    @app.get("/api/config", tags=["server"])
    async def config(request: Request) -> Response:
        """What this client may choose from."""
        offered = {"models": list(choices.models), "strategies": choices.strategies}
        own = {"tools": choices.describe(request.state.tools), "defaults": choices.choose({}, request.state.tools)}
        client = {"user": request.state.owner, "operator": operator.is_operator(request, service)}
        return JSONResponse(jsonable({"version": __version__, **client, **offered, **own, "limits": limits}))

    @app.post("/api/session", status_code=204, tags=["server"])
    async def log_in(request: Request, response: Response, body: Login) -> None:
        """Keep a token in a cookie that scripts cannot read, for a browser's images and event streams."""
        secret = body.token.strip()
        if not await in_thread(partial(tokens.find, secret)):
            raise unauthorised("The token is unknown or revoked.")
        name = cookie_name(request.scope)
        secure = request.url.scheme == "https"
        response.set_cookie(name, secret, _SESSION_SECONDS, httponly=True, samesite="strict", secure=secure)

    @app.delete("/api/session", status_code=204, tags=["server"])
    async def log_out(request: Request, response: Response) -> None:
        """Drop the token's cookie."""
        response.delete_cookie(cookie_name(request.scope))

    @app.get("/health", tags=["server"])
    async def health() -> dict[str, str]:
        """503 if the store cannot be reached."""
        await store_health.check()
        return {"status": "ok"}

    @app.get("/metrics", tags=["server"], response_class=Response)
    async def prometheus() -> Response:
        """Counts of requests, runs, calls and tokens, as Prometheus text."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    described = app.openapi
    security = {"token": {"type": "http", "scheme": "bearer"}}

    def openapi() -> dict[str, Any]:
        schema = described()
        schema.setdefault("components", {})["securitySchemes"] = security
        return schema | {"security": [{"token": []}, {}]}

    app.openapi = openapi  # type: ignore[method-assign]
    return app
