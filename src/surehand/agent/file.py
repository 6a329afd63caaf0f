"""An agent in a TOML file."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..bridges.mcp_client import connect
from ..bridges.mcp_config import read_entry, read_servers
from ..bridges.openapi import openapi_tools
from ..bridges.registry import load_tool
from ..bridges.secrets import expand
from ..models import Model, RemoteModel, local_model
from ..strategies.registry import NAMES
from ..support.errors import UsageError, suggest
from ..support.files import read_text
from .toolset import Toolset

Keys = Mapping[str, tuple[type, ...]]
TEXT, WHOLE, NUMBER, FLAG, LIST, TABLE = (str,), (int,), (int, float), (bool,), (list,), (dict,)
_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a fraction",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}

_PROMPTS: Keys = {"instructions": TEXT, "description": TEXT, "prompt": TEXT + TABLE}
_TOP: Keys = {
    **_PROMPTS,
    **dict.fromkeys(["name", "strategy", "memory", "store", "mcp_config"], TEXT),
    **dict.fromkeys(["model", "escalate"], TEXT + TABLE),
    **dict.fromkeys(["max_steps", "max_tokens", "max_retries", "max_result_tokens", "max_history_tokens"], WHOLE),
    **dict.fromkeys(["max_seconds", "tool_timeout"], NUMBER),
    **{"tracing": FLAG, "tools": LIST + TABLE, "mcp": TABLE, "openapi": TABLE},
}
_MODEL: Keys = {"name": TEXT, "context": WHOLE, "temperature": NUMBER, "top_p": NUMBER, "top_k": WHOLE, "seed": WHOLE}
_EMBEDDED: Keys = {**_MODEL, "threads": WHOLE, "gpu_layers": WHOLE, "drafts": FLAG, "cache_bytes": WHOLE}
_TORCH: Keys = {**_MODEL, "threads": WHOLE, "device": TEXT, "dtype": TEXT, "trust_remote_code": FLAG}
_REMOTE: Keys = {**_MODEL, "api_key": TEXT, "calls": TEXT, "timeout": NUMBER, "retries": WHOLE, "options": TABLE}
_MARKS: Keys = {"approval": FLAG, "timeout": NUMBER}
_BRIDGE: Keys = {**_MARKS, "only": LIST, "headers": TABLE}
_MCP: Keys = {**_BRIDGE, "command": TEXT + LIST, "args": LIST, "env": TABLE, "cwd": TEXT, "url": TEXT, "type": TEXT}
_OPENAPI: Keys = {**_BRIDGE, "spec": TEXT, "base_url": TEXT, "key": TEXT, "query": TABLE}


def read_agent_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keyword arguments for `Agent`. MCP servers start last, once the rest of the file has proved sound."""
    path = Path(path).expanduser()
    text, folder = read_text(path), path.resolve().parent
    with _inside(str(path)):
        try:
            given = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            advice = " Write a Windows path in 'single quotes'." if ":\\" in text else ""
            advice += " It holds a special space or quotation mark." if set(text) & set("\xa0\u3000“”") else ""
            raise UsageError(f"this is not valid TOML: {error}.{advice}") from error
        if not given:
            raise UsageError('it is empty. Start with a line like tools = ["calculator"].')
        _check(given, _TOP, "")
        # A variable may hold a key, so none is filled into what the model reads.
        options = {key: value if key in _PROMPTS else expand(value, repr(key)) for key, value in given.items()}
        for key, known in (("strategy", NAMES), ("memory", ("window", "summary"))):
            if key in options and options[key] not in known:
                raise UsageError(f"there is no {key} {options[key]!r}. {suggest(options[key], known)}")
        for key in options.keys() & {"model", "escalate"}:
            options[key] = _model(options[key], key, folder)
        if "://" not in options.get("store", "://"):
            options["store"] = _beside(folder, options["store"])
        servers = _servers(options.pop("mcp", {}), options.pop("mcp_config", None), folder)
        tools = _tools(options.get("tools", []), folder) + _apis(options.pop("openapi", {}), folder)
        return options | {"tools": tools + (connect(servers) if servers else [])}


@contextmanager
def _inside(where: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from error


def _check(table: Any, keys: Keys, prefix: str) -> None:
    """No message quotes a value, which may be a key."""
    if not isinstance(table, dict):
        raise UsageError(f"{prefix[:-1]!r} must be a table. Start it with a line [{prefix.partition('.')[0]}.NAME].")
    for key, value in table.items():
        if key not in keys:
            advice = f"Move {key!r} above the first [table]." if key in _TOP else suggest(key, keys)
            raise UsageError(f"unknown key {prefix + key!r}. {advice}")
        if type(value) not in keys[key]:
            wanted = "a number" if keys[key] == NUMBER else " or ".join(_WORDS[kind] for kind in keys[key])
            raise UsageError(f"{prefix + key!r} must be {wanted}, not {_WORDS.get(type(value), 'a date')}.")


def _is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def _beside(folder: Path, name: str) -> str:
    return os.path.normpath(folder / os.path.expanduser(name))


def _anchored(folder: Path, value: Any) -> Any:
    """Only the tool knows which of its options are paths, so a leading ./ or ../ marks one."""
    if isinstance(value, list):
        return [_anchored(folder, item) for item in value]
    relative = isinstance(value, str) and value.replace("\\", "/").partition("/")[0] in (".", "..")
    return _beside(folder, value) if relative else value


def _model(given: str | dict[str, Any], key: str, folder: Path) -> str | Model:
    options: dict[str, Any] = {"name": given} if isinstance(given, str) else dict(given)
    remote = _is_url(str(options.get("name")))
    local = _TORCH if str(options.get("name")).startswith("transformers:") else _EMBEDDED
    _check(options, _REMOTE if remote else local, f"{key}.")
    name = options.pop("name", "")
    name = _beside(folder, name) if name and os.path.exists(_beside(folder, name)) else _anchored(folder, name)
    if not options:
        return name
    with _inside(key):
        if remote:
            return RemoteModel(name, **options.pop("options", {}) | options)
        return local_model(name or os.environ.get("SUREHAND_MODEL"), **options)


def _tools(given: list[Any] | dict[str, Any], folder: Path) -> list[Any]:
    entries = list(given.items()) if isinstance(given, dict) else [_named(item) for item in given]
    tools: list[Any] = []
    for name, options in entries:
        if not isinstance(options, dict):
            advice = "Move it above the first [table]." if name in _TOP else f"Write {name} = {{}} for no options."
            raise UsageError(f"'tools.{name}' must be a table of options. {advice}")
        if name.endswith(".py"):
            _check(options, _MARKS, f"tools.{name}.")
            tools += [replace(tool, **options) for tool in Toolset([_beside(folder, name)]).tools.values()]
        else:
            _check({key: value for key, value in options.items() if key in _MARKS}, _MARKS, f"tools.{name}.")
            tool = load_tool(name, **{key: _anchored(folder, value) for key, value in options.items()})
            tools.append(tool if options else name)  # by name, two aliases of one tool stay apart
    return tools


def _named(item: Any) -> tuple[str, Any]:
    options = dict(item) if isinstance(item, dict) else {"name": item}
    if not isinstance(name := options.pop("name", None), str):
        raise UsageError(
            "each of 'tools' is a name, a Python file, or a table like { name = \"calculator\", timeout = 5 }."
        )
    return name, options


def _servers(tables: dict[str, Any], config: str | None, folder: Path) -> list[Any]:
    entries = read_servers(Path(_beside(folder, config))) if config else {}
    servers = []
    for name, entry in (entries | tables).items():
        if name in tables:
            _check(entry, _MCP, f"mcp.{name}.")
            _check_transport(entry, name)
        options = {key: entry[key] for key in ("only", *_MARKS) if key in entry and name in tables}
        servers.append((*read_entry(name, entry | {"cwd": _beside(folder, str(entry.get("cwd", ".")))}), options))
    return servers


def _check_transport(entry: dict[str, Any], name: str) -> None:
    if "url" in entry:
        if unused := entry.keys() & {"command", "args", "env", "cwd"}:
            raise UsageError(f"'mcp.{name}.{min(unused)}' is not used beside 'url'. A key for it goes in 'headers'.")
    elif "headers" in entry:
        raise UsageError(f"'mcp.{name}.headers' is used only beside 'url'. A key for a command goes in 'env'.")


def _apis(tables: dict[str, Any], folder: Path) -> list[Any]:
    tools = []
    for name, table in tables.items():
        _check(table, _OPENAPI, f"openapi.{name}.")
        with _inside(f"openapi.{name}"):
            if not (spec := table.pop("spec", None)):
                raise UsageError("give 'spec', a file or a URL.")
            tools += openapi_tools(spec if _is_url(spec) else _beside(folder, spec), **table)
    return tools
