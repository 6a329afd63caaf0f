"""An MCP server's tools as ours."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from ..core.tools import Effects, Tool
from ..support.errors import ToolError, UsageError
from .mcp_config import Source, read_entry, read_servers
from .mcp_connection import START_SECONDS, Connection
from .mcp_results import value_of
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
    trust: bool | Iterable[str] = False,
    approval: bool | None = None,
    timeout: float | None = None,
) -> ServerTools:
    """Start or reach MCP servers, and list their tools.

    `server` is a command line or its words, a URL, an `mcpServers` dict, or a JSON file that holds one. A tool needs
    approval unless the server marks it as read-only or not destructive. `trust` lifts that for the tools that it
    names, or with `True` for all. `approval=True` asks for all but reads, and `False` not even about a doubtful call.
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
        trusted = _trusted(by_name, trust, "The MCP server")
        kept = chosen(by_name, only, "The MCP server")
        tools[:] = [_with_trust(by_name[name], trusted) for name in kept]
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
            trusted = _trusted(listed, options.get("trust", False), connection.label)
            for wanted in chosen(listed, options.get("only"), connection.label):
                try:
                    tool = _tool(connection, listed[wanted], options.get("approval"), options.get("timeout"))
                    tools.append(_with_trust(tool, trusted))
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


def _trusted(names: Collection[str], trust: bool | Iterable[str], where: str) -> Collection[str]:
    if trust is True:
        return names
    return chosen(names, trust or (), where)


def _with_trust(tool: Tool, trusted: Collection[str]) -> Tool:
    """A trusted tool is like one of the user's own: only a doubtful call pauses."""
    if tool.approval and tool.name in trusted:
        return replace(tool, approval=None)
    return tool


def _effects(hints: dict[str, Any]) -> Effects | None:
    if hints.keys().isdisjoint({"read_only_hint", "idempotent_hint", "destructive_hint"}):
        return None
    if hints.get("read_only_hint"):
        return "read"
    return "idempotent" if hints.get("idempotent_hint") else "write"


def _tool(connection: Connection, spec: Any, approval: bool | None, timeout: float | None) -> Tool:
    def call(**arguments: Any) -> Any:
        result = connection.request(lambda client: client.call_tool(spec.name, arguments), timeout)
        return value_of(result, connection.hide)

    hints = spec.annotations.model_dump(exclude_none=True) if spec.annotations else {}
    effects = _effects(hints)
    is_destructive = hints.get("destructive_hint", True)  # the specification's default
    if approval is None and is_destructive:
        approval = True
    return make_tool(
        spec.name,
        spec.description or spec.title,
        tidy(spec.input_schema),
        call,
        effects=effects,
        approval=approval_for(effects, approval),
        timeout=timeout,
        exposure="private",
    )
