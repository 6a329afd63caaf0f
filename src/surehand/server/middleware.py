"""What every request passes first: its Host and Origin, its token, its rate and its size."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import cookie_parser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..store.tokens import PREFIX, Token, Tokens
from ..support.errors import StoreError
from ..support.hosts import is_loopback, parse_address
from ..support.threads import in_thread
from .choices import Choices
from .errors import explain
from .limits import Limits, Rates
from .metrics import Metrics

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
    "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    b"content-security-policy": _POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"no-cache",
}
_OPEN = ("/", "/health", "/docs", "/openapi.json", "/api/session")
_OPEN_FOLDERS = ("/static/", "/docs/")
_FORM_OVERHEAD = 10_000  # bytes around the file in an upload's form


def _without_port(host: str) -> str:
    name, _, port = host.lower().rpartition(":")
    return name if name and port.isdigit() else host.lower()


def cookie_name(scope: Scope) -> str:
    """Browsers share a host's cookies between its ports."""
    return f"surehand_{(scope.get('server') or ('', 0))[1]}"


def unauthorised(problem: str) -> HTTPException:
    advice = "Send one as `Authorization: Bearer TOKEN`. The operator makes it with `surehand tokens create NAME`."
    return HTTPException(401, f"{problem} {advice}", {"WWW-Authenticate": "Bearer"})


class AccessMiddleware:
    """Sets `request.state.owner`, the token's name, and `request.state.tools`, its tools or None for all."""

    def __init__(
        self,
        app: ASGIApp,
        tokens: Tokens,
        choices: Choices,
        limits: Limits,
        metrics: Metrics,
        hosts: Iterable[str],
        require_token: bool,
    ) -> None:
        self._app = app
        self._tokens = tokens
        self._choices = choices
        self._limits = limits
        self._metrics = metrics
        self._hosts = {_without_port(host) for host in hosts}
        self._rates = Rates()
        self._requires_token = require_token or bool(self._hosts)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        status = 500

        async def marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = list(message.get("headers", ()))
                own = {name for name, _ in message["headers"]}
                message["headers"] += [pair for pair in _HEADERS.items() if pair[0] not in own]
            await send(message)

        try:
            try:
                headers = Headers(scope=scope)
                self._check_site(headers)
                is_open = scope["path"] in _OPEN or scope["path"].startswith(_OPEN_FOLDERS)
                if not is_open:
                    await self._identify(scope, headers)
                receive = self._bounded(scope, headers, receive)
            except (HTTPException, StoreError) as error:
                await explain(error)(scope, receive, marked)
            else:
                await self._app(scope, receive, marked)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)

    def _check_site(self, headers: Headers) -> None:
        """A page elsewhere can point a name of its own at this server, but cannot fake an address or its Origin."""
        host = headers.get("host", "").lower()
        name = _without_port(host)
        is_own_name = name == "localhost" or name in self._hosts
        if not is_own_name and not parse_address(name):
            raise HTTPException(403, f"This server does not answer to {name!r}. Start it with --allow-host NAME.")
        if (origin := headers.get("origin")) is not None:
            site = origin.lower().partition("://")[2]
            if site != host and site not in self._hosts:
                raise HTTPException(403, "A page of another site may not use this server. Open the server's own page.")

    def _token(self, scope: Scope, headers: Headers) -> Token | None:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        sent = secret.strip() if scheme.lower() == "bearer" else ""
        secret = sent or cookie_parser(headers.get("cookie", "")).get(cookie_name(scope), "")
        if secret.startswith(PREFIX) and (token := self._tokens.find(secret)):
            return replace(token, tools=self._choices.granted(token.tools))
        is_forwarded = "x-forwarded-for" in headers or "forwarded" in headers
        is_local = is_loopback((scope.get("server") or ("",))[0]) and not is_forwarded
        # OpenAI's clients always send a key, so an open server ignores one that is not of its own kind.
        may_be_open = is_local and not self._requires_token and not sent.startswith(PREFIX)
        if not may_be_open or self._tokens.is_locked():
            raise unauthorised("The token is unknown or revoked." if secret else "This server needs a token.")
        return None

    async def _identify(self, scope: Scope, headers: Headers) -> None:
        token = await in_thread(partial(self._token, scope, headers))
        state = scope.setdefault("state", {})
        if token is None:
            state.update(owner="", tools=None)
            return
        self._check_rate(scope, token)
        state.update(owner=token.name, tools=token.tools)

    def _check_rate(self, scope: Scope, token: Token) -> None:
        stops_a_run = scope["path"].startswith("/api/runs/") and scope["path"].endswith("/stop")
        if scope["method"] != "POST" or stops_a_run:
            return
        if seconds := math.ceil(self._rates.take(token.name, token.rate)):
            message = f"This token may make {token.rate} requests a minute. Try again in {seconds} s."
            raise HTTPException(429, message, {"Retry-After": str(seconds)})

    def _bounded(self, scope: Scope, headers: Headers, receive: Receive) -> Receive:
        upload = scope["path"] == "/api/files"
        limit = self._limits.upload_bytes if upload else self._limits.body_bytes
        left = limit + _FORM_OVERHEAD * upload
        message = f"The {'file' if upload else 'body'} is larger than the limit of {limit:,} bytes. Send less."
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > left:
            raise HTTPException(413, message)

        async def counted() -> Message:
            nonlocal left
            received = await receive()
            left -= len(received.get("body", b""))
            if left < 0:
                raise HTTPException(413, message)
            return received

        return counted
