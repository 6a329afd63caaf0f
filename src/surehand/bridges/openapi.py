"""An OpenAPI spec's operations as tools."""

import base64
import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from ..core.tools import Effects, Tool
from ..core.values import as_text
from ..support.errors import ToolError, UsageError
from ..support.files import read_text
from ..support.schema import Schema
from ..support.text import NotText, decode
from .openapi_operation import Operation
from .openapi_spec import MAX_BYTES, Spec, origin, parse
from .schemas import approval_for, chosen, make_tool
from .secrets import Hider, checked_headers

SECONDS = 60
_EFFECTS: dict[str, Effects] = {
    "get": "read",
    "head": "read",
    "put": "idempotent",
    "delete": "idempotent",
    "post": "write",
    "patch": "write",
}
_MALFORMED = (AttributeError, LookupError, TypeError, RecursionError)


def openapi_tools(
    spec: str | os.PathLike[str] | Mapping[str, Any],
    *,
    base_url: str | None = None,
    key: str | None = None,
    headers: Mapping[str, str] | None = None,
    query: Mapping[str, str] | None = None,
    only: Iterable[str] | None = None,
    approval: bool = True,
    timeout: float | None = None,
) -> list[Tool]:
    """A tool for each operation of a spec: a file or URL of JSON or YAML, or a dict.

    `key` goes where the spec's security scheme says. It, `headers` and `query` are sent with every request, and the
    model sees none of them. With `approval`, every method but GET and HEAD needs it.
    """
    url = spec if isinstance(spec, str) and spec.startswith(("http://", "https://")) else ""
    where = f"The spec at {origin(url)}" if url else "The spec" if isinstance(spec, Mapping) else str(spec)
    headers, query, tools, problems = checked_headers(headers or {}), dict(query or {}), [], []
    own = base_url and url and origin(base_url) == origin(url)
    document = _fetch(url, headers if own else {}, where) if url else _read(spec)
    try:
        api = Spec(document, where)
        schemes = _schemes(api)
        if key:
            _place(key.strip(), schemes, headers, query)
        hide = Hider(headers, query, {"key": (key or "").strip()})
        fixed = {name.lower() for name in (*headers, *query, *(s["name"] for s in schemes if "name" in s))}
        found = _operations(api)
        for name in chosen(found, only, where):
            method, path, item = found[name]
            base = base_url or _base(api, item[method].get("servers") or item.get("servers"), url)
            if not re.match(r"https?://[^/{]", base):
                raise UsageError(f"{where} does not say where the API is. Give base_url, such as https://host/v1.")
            if url and not base_url and (headers or query) and origin(base) != origin(url):
                raise UsageError(f"{where} points to {origin(base)}. To send your key there, give it as base_url.")
            try:
                operation = Operation(api, path, item, item[method], fixed)
                call = _caller(operation, method.upper(), base.rstrip("/"), headers, query, hide, timeout or SECONDS)
                marks = {"effects": _EFFECTS[method], "approval": approval_for(_EFFECTS[method], approval)}
                about = _about(item[method]) or f"{method.upper()} {path}"
                tools.append(
                    make_tool(name, about, operation.schema, call, timeout=timeout, exposure="private", **marks)
                )
            except (UsageError, *_MALFORMED) as error:
                cause = str(error).rstrip(".") if isinstance(error, UsageError) else f"it is malformed ({error!r})"
                problems.append(f"{where}: cannot use {method.upper()} {path}: {cause}.")
    except _MALFORMED as error:
        raise UsageError(f"{where} is malformed ({error!r}). Check it with an OpenAPI validator.") from error
    if not tools or (problems and only is not None):
        raise UsageError(problems[0] if problems else f"{where} has no operations under 'paths'.")
    for problem in problems:
        logging.getLogger("surehand").warning("%s", problem)
    return tools


def _read(spec: str | os.PathLike[str] | Mapping[str, Any]) -> Any:
    if isinstance(spec, Mapping):
        return dict(spec)
    if (path := Path(spec).expanduser()).is_file() and path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 10**6} MB. Cut it down to the operations that you need.")
    return parse(read_text(path), str(path))


def _fetch(url: str, headers: dict[str, str], where: str) -> Any:
    from .http import send  # noqa: PLC0415 (httpx is slow to import)

    try:
        response = send("GET", url, SECONDS, anywhere=not headers, headers=headers)
    except ToolError as error:
        raise UsageError(f"{where} cannot be fetched. {error}") from None
    if not response.is_success:
        raise UsageError(f"{where} gives HTTP {response.status_code}. Check the URL, or download it and give the file.")
    try:
        return parse(decode(response.content, response.charset_encoding).text, where)
    except NotText:
        raise UsageError(f"{where} is not text in a known encoding. Check the URL.") from None


def _schemes(api: Spec) -> list[Schema]:
    """Those that the whole API asks for come first."""
    document = api.document
    schemes = (document.get("components") or {}).get("securitySchemes") or document.get("securityDefinitions") or {}
    asked = [name for option in document.get("security") or () for name in option if name in schemes]
    return [api.follow(schemes[name]) for name in (*asked, *schemes)]


def _place(key: str, schemes: list[Schema], headers: dict[str, str], query: dict[str, str]) -> None:
    scheme = schemes[0] if schemes else {}
    if scheme.get("in") == "query":
        query[scheme["name"]] = key
    elif scheme.get("in") == "cookie":
        headers["Cookie"] = f"{scheme['name']}={key}"
    elif scheme.get("in") == "header":
        headers[scheme["name"]] = key
    elif str(scheme.get("scheme") or scheme.get("type")).lower() == "basic":
        headers["Authorization"] = f"Basic {base64.b64encode(key.encode()).decode()}"
    else:
        headers["Authorization"] = f"Bearer {key}"
    checked_headers(headers)


def _operations(api: Spec) -> dict[str, tuple[str, str, Schema]]:
    found: dict[str, tuple[str, str, Schema]] = {}
    uses: Counter[str] = Counter()
    for path, item in (api.document.get("paths") or {}).items():
        item = api.follow(item) if path.startswith("/") else {}
        for method in (method for method in item or () if method in _EFFECTS):
            name = stem = re.sub(r"\W+", "_", str(item[method].get("operationId") or f"{method} {path}")).strip("_")
            while name in found:
                uses[stem] += 1
                name = f"{stem}_{uses[stem] + 1}"
            found[name] = (method, path, item)
    return found


def _base(api: Spec, servers: list[Schema] | None, url: str) -> str:
    document = api.document
    if "host" in document:  # Swagger 2
        schemes = document.get("schemes") or [urlsplit(url).scheme or "https"]
        return f"{'https' if 'https' in schemes else schemes[0]}://{document['host']}{document.get('basePath', '')}"
    server = (servers or document.get("servers") or [{"url": document.get("basePath", "/")}])[0]
    base = server["url"]
    for name, variable in (server.get("variables") or {}).items():
        base = base.replace(f"{{{name}}}", str(variable["default"]))
    return urljoin(url.partition("?")[0], base)


def _about(operation: Schema) -> str:
    """The summary, and the description's first paragraph."""
    parts = [operation.get("summary") or "", (operation.get("description") or "").strip().partition("\n\n")[0][:400]]
    parts = [part.strip() for part in parts if part.strip()]
    return parts[-1] if len(parts) == 2 and parts[1].startswith(parts[0]) else ": ".join(parts).replace(".: ", ". ", 1)


def _caller(
    operation: Operation,
    method: str,
    base: str,
    headers: dict[str, str],
    query: dict[str, str],
    hide: Hider,
    seconds: float,
) -> Callable[..., Any]:
    from .http import decoded, send  # noqa: PLC0415 (httpx is slow to import)

    def call(**arguments: Any) -> Any:
        path, options = operation.encode(arguments)
        cookies = [given["Cookie"] for given in (headers, options["headers"]) if "Cookie" in given]
        options["headers"] = checked_headers(options["headers"]) | headers
        options["headers"] |= {"Cookie": "; ".join(cookies)} if cookies else {}
        options["params"] = [*(pair for pair in options["params"] if pair[0] not in query), *query.items()] or None
        try:
            response = send(method, base + path, seconds, **options)
        except ToolError as error:
            raise ToolError(hide(str(error))) from None
        value = hide(decoded(response))
        if not response.is_success:
            advice = " The API's key is missing or wrong: tell the user." * (response.status_code == 401)
            raise ToolError(
                f"HTTP {response.status_code} {response.reason_phrase}.{advice} {as_text(value)[:1000]}".strip()
            )
        return value

    return call
