"""A service is declared as data. A session with it adds the keys, and turns each refusal into advice."""

import base64
import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

import httpx

from ...support.errors import SurehandError, ToolError
from ...support.http.retries import retry_after
from ...support.redaction import fits_header, redact
from .fetch import UNSURE, configured_url, fetch, same_site
from .text import clip, reply_text

_MISREAD = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError)
_turns: dict[str, float] = {}  # when each paced service may next be asked
_turns_lock = threading.Lock()


@dataclass(frozen=True)
class Service:
    name: str
    url: str
    keys: tuple[str, ...] = ()  # environment variables; "A|B" for either
    key_optional: bool = False
    url_variables: str = ""  # likewise, for a service that has no one address
    headers: Mapping[str, str] = field(default_factory=dict)  # templates of {key}, or of {basic} for two keys
    key_parameter: str = ""  # for a key that goes in the query
    # What a reply means, as an HTTP status, where the service says it otherwise. It gets the status and the JSON.
    status: Callable[[int, Any], int | None] = lambda status, data: None
    advice: Mapping[int, str] = field(default_factory=dict)  # by status, in place of the usual words
    pause: float = 0  # seconds that it asks for between requests

    @contextmanager
    def session(
        self, base_url: str | None, timeout: float | None, *keys: str | None, write: bool = False
    ) -> Iterator["Session"]:
        """Read replies inside the block, so that one of another shape becomes a `ToolError`."""
        session = Session(self, base_url, timeout, keys, write)
        try:
            yield session
        except SurehandError:
            raise
        except _MISREAD:
            raise ToolError(f"{self.name} sent an incomplete reply. {session.next_step}") from None


def setting(given: str | None, variables: str) -> str:
    return (given or next(filter(None, map(os.environ.get, filter(None, variables.split("|")))), "")).strip()


def required(given: str | None, variables: str, who: str) -> str:
    if not (value := setting(given, variables)):
        raise ToolError(f"{who} is not set up. Tell the user to set {variables.replace('|', ' or ')}.")
    return value


def message_in(data: Any, depth: int = 4) -> str:
    """The message in any of the shapes that services give errors."""
    if isinstance(data, list) and data and depth:
        return message_in(data[0], depth - 1)
    if isinstance(data, dict) and depth:
        names = (
            "error",
            "errors",
            "tasks",
            "detail",
            "message",
            "Message",
            "status_message",
            "info",
            "reason",
            "title",
        )
        return next(filter(None, (message_in(data.get(name), depth - 1) for name in names)), "")
    return data if isinstance(data, str) else ""


class Session:
    def __init__(
        self, service: Service, base_url: str | None, timeout: float | None, given: Sequence[str | None], write: bool
    ) -> None:
        self.service, self._timeout, self._write = service, timeout, write
        self.next_step = UNSURE if write else "Tell the user."
        self.keys = [
            setting(value, variables) if service.key_optional else required(value, variables, service.name)
            for value, variables in zip(given, service.keys, strict=False)
        ]
        if not all(fits_header(key) for key in self.keys):
            raise ToolError(f"The key for {service.name} has a stray character. Tell the user to copy it again.")
        base = setting(base_url, service.url_variables) or service.url
        self._base = configured_url(required(base, service.url_variables, service.name))
        self._pause = service.pause if base == service.url else 0
        key, basic = "".join(self.keys[:1]), base64.b64encode(":".join(self.keys).encode()).decode()
        self._headers = {name: value.format(key=key, basic=basic) for name, value in service.headers.items()}
        self._query = {service.key_parameter: key} if service.key_parameter and key else {}
        self.secrets = [*self.keys, basic]

    def get(self, path: str, /, **query: Any) -> Any:
        return self.json(self.send(self.request("GET", path, query)))

    def post(self, path: str, body: Any) -> Any:
        return self.json(self.send(self.request("POST", path, json=body)))

    def xml(self, path: str, /, **query: Any) -> ElementTree.Element:
        text = self.text(self.send(self.request("GET", path, query)))
        with suppress(ElementTree.ParseError):
            if "<!ENTITY" not in text:  # entities can expand without bound
                return ElementTree.fromstring(text)
        raise ToolError(f"{self.service.name} is unavailable (its reply is not XML). {self.next_step}")

    def request(self, method: str, path: str, query: Mapping[str, Any] | None = None, **body: Any) -> httpx.Request:
        """The base URL may end with `path` already, as other frameworks' settings do."""
        try:
            url = self._base
            if path:
                url = url.copy_with(path=url.path.rstrip("/").removesuffix(path) + path)
            if parameters := {
                name: value for name, value in {**(query or {}), **self._query}.items() if value is not None
            }:
                url = url.copy_merge_params(parameters)
            return httpx.Request(method, url, **body)
        except (httpx.InvalidURL, UnicodeError):
            raise ToolError("The request is too long or has a broken character. Write a shorter one.") from None

    def send(self, request: httpx.Request) -> httpx.Response:
        self._wait_for_turn()
        name = self.service.name
        response = fetch(request, name, self._route, write=self._write, timeout=self._timeout, pause=self._pause)
        status, data = response.status_code, self._parse(response)
        with suppress(*_MISREAD):
            status = self.service.status(status, data) or status
        if not 200 <= status < 300:
            raise ToolError(self._refusal(status, response, data))
        return response

    def text(self, response: httpx.Response) -> str:
        long_secrets = [secret for secret in self.secrets if len(secret) >= 16]  # a short one may be a common word
        return redact(reply_text(response), long_secrets)

    def json(self, response: httpx.Response) -> Any:
        if (data := self._parse(response)) is None:
            raise ToolError(f"{self.service.name} is unavailable (its reply is not JSON). {self.next_step}")
        return data

    def _parse(self, response: httpx.Response) -> Any:
        with suppress(ValueError, RecursionError):
            return json.loads(self.text(response))
        return None

    def _route(self, url: httpx.URL) -> tuple[None, Mapping[str, str]]:
        if not same_site(url, self._base):
            raise ToolError(f"{self.service.name} redirects to another site. Tell the user to check base_url.")
        return None, self._headers

    def _wait_for_turn(self) -> None:
        if self._pause:
            with _turns_lock:
                wait = max(0, _turns.get(self.service.name, 0) - time.monotonic())
                if (self._timeout and wait > self._timeout) or wait > 30:
                    raise ToolError(f"Too many requests are waiting for {self.service.name}. Try again later.")
                _turns[self.service.name] = time.monotonic() + wait + self._pause
            time.sleep(wait)

    def _refusal(self, status: int, response: httpx.Response, data: Any) -> str:
        service = self.service
        said = message_in(data) if data is not None else self.text(response).strip()
        said = "" if said.startswith("<") else clip(redact(said, self.secrets), 300).rstrip(".")
        why = f"({said or f'HTTP {response.status_code}'})"
        if status in service.advice:
            return service.advice[status].format(why=why)
        if status in (401, 403):
            keys = " and ".join(service.keys).replace("|", " or ") or "the tool's settings"
            return f"{service.name} refused access {why}. Tell the user to check {keys}."
        if status == 402:
            return f"{service.name}'s credit limit is reached {why}. Tell the user to check the account."
        if status == 429:
            when = f"in {wait:.0f} s" if (wait := retry_after(response)) else "later"
            return f"{service.name}'s request limit is reached {why}. Tell the user to try {when}."
        if 400 <= status < 500 and status != 408:
            return f"{service.name} rejected the request {why}. Correct it, or tell the user."
        return f"{service.name} is unavailable {why}. {self.next_step}"
