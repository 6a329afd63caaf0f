"""An MCP server's tools as ours."""

import base64
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from ..core.media import File
from ..core.tools import Effects, Tool
from ..support.errors import ToolError, UsageError
from .content import as_file, combined
from .mcp_config import Source, read_entry, read_servers
from .mcp_connection import START_SECONDS, Connection
from .schemas import approval_for, chosen, make_tool, tidy
from .secrets import checked_headers

MAX_PAGES = 100


class ServerTools(list[Tool]):
    """A list of tools that can also stop its servers. A later call starts them again."""

    def __init__(self, connections: list[Connection]) -> None:
        self._connections = connections

    def close(self) -> None:
        """Stop the servers."""
        for connection in self._connections:
            connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def mcp_tools(
    server: Source,
    *,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    only: Iterable[str] | None = None,
    approval: bool | None = None,
    timeout: float | None = None,
) -> ServerTools:
    """Start or reach MCP servers, and list their tools.

    `server` is a command line or its words, a URL, an `mcpServers` dict, or a JSON file that holds one. `approval`
    is asked for the tools that the server marks as destructive; `True` asks for all but reads, and `False` for none.
    """
    servers = {name: read_entry(name, entry) for name, entry in read_servers(server).items()}
    over_http = ["url" in entry for _, entry in servers.values()]
    if env and all(over_http):
        raise UsageError("env is for a server that a command starts. For a URL, pass its key in headers.")
    if headers and not any(over_http):
        raise UsageError("headers is for a server at a URL. For a command, pass its key in env.")
    for _, entry in servers.values():
        key, extra = ("headers", headers) if "url" in entry else ("env", env)
        entry[key] |= checked_headers(extra or {}) if key == "headers" else extra or {}
    tools = connect([(*server, {"approval": approval, "timeout": timeout}) for server in servers.values()])
    by_name = {tool.name: tool for tool in tools}
    try:
        tools[:] = [by_name[name] for name in chosen(by_name, only, "The MCP server")]
    except UsageError:
        tools.close()
        raise
    return tools


def connect(servers: Iterable[tuple[str, dict[str, Any], dict[str, Any]]]) -> ServerTools:
    """Each server is a name, an entry and options. A tool name that two servers share gets their names before it."""
    connections: list[Connection] = []
    tools = ServerTools(connections)
    owners = []
    try:
        for name, entry, options in servers:
            connection = Connection(name, entry)
            connections.append(connection)
            listed = {spec.name: spec for spec in connection.request(_list, START_SECONDS)}
            for wanted in chosen(listed, options.get("only"), connection.label):
                try:
                    tools.append(_tool(connection, listed[wanted], options.get("approval"), options.get("timeout")))
                    owners.append(name)
                except UsageError as error:
                    logging.getLogger("surehand").warning("%s has a tool that is left out. %s", connection.label, error)
    except BaseException as error:
        tools.close()
        if isinstance(error, ToolError):
            raise UsageError(str(error)) from None
        raise
    uses = Counter(tool.name for tool in tools)
    tools[:] = [replace(t, name=f"{o}_{t.name}") if uses[t.name] > 1 else t for t, o in zip(tools, owners, strict=True)]
    return tools


async def _list(client: Any) -> list[Any]:
    specs, cursor = [], None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        specs += page.tools
        if not (cursor := page.next_cursor):
            return specs
    raise ToolError(f"The MCP server lists more than {MAX_PAGES} pages of tools.")


def _tool(connection: Connection, spec: Any, approval: bool | None, timeout: float | None) -> Tool:
    def call(**arguments: Any) -> Any:
        return _value(
            connection.request(lambda client: client.call_tool(spec.name, arguments), timeout), connection.hide
        )

    hints = spec.annotations.model_dump(exclude_none=True) if spec.annotations else {}
    effects: Effects | None = None
    if hints.get("read_only_hint"):
        effects = "read"
    elif hints.keys() & {"read_only_hint", "idempotent_hint", "destructive_hint"}:
        effects = "idempotent" if hints.get("idempotent_hint") else "write"
    wanted = (bool(hints.get("destructive_hint")) or None) if approval is None else approval
    asks = approval_for(effects, wanted)
    about = spec.description or spec.title
    return make_tool(spec.name, about, tidy(spec.input_schema), call, effects=effects, approval=asks, timeout=timeout)


def _value(result: Any, hide: Callable[[Any], Any]) -> Any:
    parts = [hide(_part(block)) for block in result.content]
    value, data = combined(parts), hide(result.structured_content)
    if result.is_error:
        raise ToolError(str(value or data or "The tool failed, and gave no reason."))
    with suppress(ValueError, TypeError):
        if json.loads(value) == data:
            return data
    return value if parts else data


def _part(block: Any) -> str | File:
    if block.type in ("image", "audio"):
        return as_file(base64.b64decode(block.data), block.mime_type, block.type)
    if block.type == "resource_link":
        return f"{block.name}: {block.uri}"
    block = getattr(block, "resource", block)
    if hasattr(block, "blob"):
        return as_file(base64.b64decode(block.blob), block.mime_type, unquote(urlsplit(str(block.uri)).path))
    return block.text
