"""An agent in a TOML file."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..bridges.mcp_client import connect
from ..bridges.mcp_config import read_entry, read_servers
from ..bridges.openapi import openapi_tools
from ..bridges.registry import load_tool
from ..models import Model, RemoteModel, local_model
from ..support.errors import UsageError
from ..support.files import is_url, read_text
from .toolset import Toolset


def read_agent_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keyword arguments for `Agent`. MCP servers start last, once the rest of the file has proved sound."""
    from .file_schema import validate  # noqa: PLC0415 (loads pydantic)

    path = Path(path).expanduser()
    text = read_text(path)
    folder = path.resolve().parent
    with _inside(str(path)):
        options = validate(_parse(text))
        for key in ("model", "escalate"):
            if key in options:
                options[key] = _model(options[key], key, folder)
        if "store" in options and "://" not in options["store"]:
            options["store"] = _beside(folder, options["store"])
        servers = _servers(options.pop("mcp", {}), options.pop("mcp_config", None), folder)
        tools = _tools(options["tools"], folder)
        tools += _apis(options.pop("openapi", {}), folder)
        if servers:
            tools += connect(servers)
        return options | {"tools": tools}


def _parse(text: str) -> dict[str, Any]:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        message = f"this is not valid TOML: {error}."
        if ":\\" in text:
            message += " Write a Windows path in 'single quotes'."
        if set(text) & set("\xa0\u3000“”"):
            message += " It holds a special space or quotation mark."
        raise UsageError(message) from error
    if not document:
        raise UsageError('it is empty. Start with a line like tools = ["calculator"].')
    return document


@contextmanager
def _inside(where: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from error


def _beside(folder: Path, name: str) -> str:
    return os.path.normpath(folder / os.path.expanduser(name))


def _anchored(folder: Path, value: Any) -> Any:
    """Only the tool knows which of its options are paths, so a leading ./ or ../ marks one."""
    if isinstance(value, list):
        return [_anchored(folder, item) for item in value]
    if not isinstance(value, str):
        return value
    first_part = value.replace("\\", "/").partition("/")[0]
    return _beside(folder, value) if first_part in (".", "..") else value


def _model_name(name: str, folder: Path) -> str:
    """A file beside the agent file goes before a preset or a repository of that name."""
    if name and os.path.exists(_beside(folder, name)):
        return _beside(folder, name)
    return _anchored(folder, name)


def _model(given: str | dict[str, Any], key: str, folder: Path) -> str | Model:
    if isinstance(given, str):
        return _model_name(given, folder)
    options = dict(given)
    name = _model_name(options.pop("name", ""), folder)
    if not options:
        return name
    with _inside(key):
        if is_url(name):
            for_server = options.pop("options", {})
            return RemoteModel(name, **for_server | options)
        if options.get("adapter", "auto") != "auto":
            options["adapter"] = None if options["adapter"] == "none" else _beside(folder, options["adapter"])
        return local_model(name or os.environ.get("SUREHAND_MODEL"), **options)


def _tools(entries: list[tuple[str, dict[str, Any]]], folder: Path) -> list[Any]:
    tools: list[Any] = []
    for name, options in entries:
        if name.endswith(".py"):
            toolset = Toolset([_beside(folder, name)])
            tools += [replace(tool, **options) for tool in toolset.tools.values()]
        else:
            tool = load_tool(name, **{key: _anchored(folder, value) for key, value in options.items()})
            tools.append(tool if options else name)  # by name, two aliases of one tool stay apart
    return tools


def _servers(tables: dict[str, Any], config: str | None, folder: Path) -> list[Any]:
    configured = read_servers(Path(_beside(folder, config))) if config else {}
    servers = []
    for name, entry in (configured | tables).items():
        cwd = _beside(folder, str(entry.get("cwd", ".")))
        label, connection = read_entry(name, entry | {"cwd": cwd})
        table = tables.get(name, {})  # in another program's configuration, these keys may mean something else
        options = {key: table[key] for key in ("only", "trust", "approval", "timeout") if key in table}
        servers.append((label, connection, options))
    return servers


def _apis(tables: dict[str, Any], folder: Path) -> list[Any]:
    tools = []
    for name, table in tables.items():
        with _inside(f"openapi.{name}"):
            spec = table.pop("spec", None)
            if not spec:
                raise UsageError("give 'spec', a file or a URL.")
            if not is_url(spec):
                spec = _beside(folder, spec)
            tools += openapi_tools(spec, **table)
    return tools
