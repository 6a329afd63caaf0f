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
from ..core.values import jsonable
from ..store import Store
from ..store.runs import default_store
from ..store.serving import reader_of
from ..store.tokens import Tokens
from ..support.errors import SurehandError, suggest
from ..support.threads import in_thread
from . import conversations, files, gateway, hub, runs
from .errors import handle_errors
from .guard import Guard, cookie_name, unauthorised
from .health import Health
from .limits import Limits
from .mcp import Mcp
from .metrics import Metrics
from .offer import Offer
from .pages import add_pages
from .queue import Places
from .runner import Runner
from .service import Service

if TYPE_CHECKING:
    from .workers import Workers

_SESSION_SECONDS = 30 * 24 * 3600


class Login(BaseModel):
    token: str


async def _warm_up(agent: Agent) -> None:
    try:
        await agent.model.load()
    except SurehandError as error:  # the tools still work, and each run tries again
        logging.getLogger("surehand.server").error("%s", error)


def _report_unknown_tools(offer: Offer, tokens: Tokens) -> None:
    for token in tokens.all():
        for name in sorted(token.tools or ()):
            if offer._served_as(name) is None:
                message = "The token of %s names the tool %r, which this server does not have. %s"
                logging.getLogger("surehand.server").warning(message, token.name, name, suggest(name, offer._tools))


def create_app(
    agent: Agent | Offer,
    *,
    store: str | os.PathLike[str] | Store | None = None,
    limits: Limits | None = None,
    hosts: Iterable[str] = (),
    require_token: bool = False,
    workers: "Workers | None" = None,
) -> FastAPI:
    """An ASGI app. `store` defaults to the agent's, or else the command line's. `hosts` are the server's DNS names."""
    offer, limits = agent if isinstance(agent, Offer) else Offer(agent), limits or Limits()
    store = store or offer._agent.store or default_store()
    opened = store if isinstance(store, Store) else Store(store)
    reader = reader_of(opened)
    tokens = Tokens(reader)
    _report_unknown_tools(offer, tokens)
    uploads = files.Files(opened)
    store_health = Health(reader)
    places, metrics = Places(limits.queue), Metrics(offer._tools)
    metrics.places.set_function(lambda: places.taken)
    runner = Runner(opened, reader, places, limits.grace_seconds, metrics, workers)
    service = Service(offer, opened, reader, runner)
    tools = hub.Hub(offer, places, metrics)
    mcp = Mcp(tools, limits.body_bytes)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if reader is not opened:
                stack.push_async_callback(in_thread, reader.close)
            if workers:
                await workers._recover(opened)
            else:
                stack.callback(asyncio.create_task(_warm_up(offer._agent)).cancel)
            stack.callback(mcp.close)
            stack.push_async_callback(runner.close)
            yield

    app = FastAPI(title="Surehand", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan)
    app.add_middleware(Guard, tokens, offer, limits, metrics, hosts, require_token)
    handle_errors(app)
    app.include_router(runs.router(service, uploads, limits.body_bytes))
    app.include_router(conversations.router(service))
    app.include_router(files.router(uploads, limits.upload_bytes))
    app.include_router(hub.router(tools, offer, uploads))
    app.include_router(gateway.router(service, places))
    app.router.add_route("/mcp", mcp, methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]
    add_pages(app)

    @app.get("/api/config", tags=["server"])
    async def config(request: Request) -> Response:
        """What this client may choose from."""
        offered = {"models": list(offer._models), "strategies": offer._strategies}
        own = {"tools": offer._describe(request.state.tools), "defaults": offer._choose({}, request.state.tools)}
        return JSONResponse(
            jsonable({"version": __version__, "user": request.state.owner, **offered, **own, "limits": limits})
        )

    @app.post("/api/session", status_code=204, tags=["server"])
    async def log_in(request: Request, response: Response, body: Login) -> None:
        """Keep a token in a cookie that scripts cannot read, for a browser's images and event streams."""
        secret = body.token.strip()
        if not await in_thread(partial(tokens.find, secret)):
            raise unauthorised("The token is unknown or revoked.")
        name, secure = cookie_name(request.scope), request.url.scheme == "https"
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
