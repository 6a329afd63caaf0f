"""The ways to name an MCP server, read into one form."""

import json
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..support.errors import UsageError
from ..support.files import read_text
from .secrets import checked_headers, expand

Source = str | os.PathLike[str] | Sequence[str] | Mapping[str, Any]
_TYPES = {"command": (str, list), "args": list, "env": Mapping, "cwd": str, "url": str, "headers": Mapping}


def read_servers(source: Source) -> dict[str, Any]:
    """Entries by name, as in an `mcpServers` object."""
    if isinstance(source, str) and source.startswith(("http://", "https://")):
        return {"": {"url": source}}
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _is_config(source)):
        path = Path(source).expanduser()
        try:
            config = json.loads(read_text(path))
        except (json.JSONDecodeError, RecursionError) as error:
            raise UsageError(f"{path} is not valid JSON: {error}.") from error
        return _listed(config, str(path))
    if isinstance(source, Mapping):
        return _listed(source, "The MCP configuration")
    return {"": {"command": source if isinstance(source, str) else list(source)}}


def _is_config(text: str) -> bool:
    """A command may end in the name of a JSON file too."""
    return text.lower().endswith(".json") and (os.path.isfile(os.path.expanduser(text)) or " " not in text)


def _listed(config: Any, where: str) -> dict[str, Any]:
    if isinstance(config, Mapping) and ("command" in config or "url" in config):
        return {"": expand(config, where)}
    servers = config.get("mcpServers", config.get("servers", config)) if isinstance(config, Mapping) else None
    if not (servers and isinstance(servers, Mapping) and all(isinstance(e, Mapping) for e in servers.values())):
        raise UsageError(f'{where} names no server. Write {{"mcpServers": {{"NAME": {{"command": ...}}}}}}.')
    return {name: expand(entry, where) for name, entry in servers.items() if not entry.get("disabled")}


def read_entry(name: str, given: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A name that is safe to show, and the entry as `Connection` takes it. Other programs' own keys are ignored."""
    where = f"The MCP server {name!r}" if name else "The MCP server"
    entry = {key: value for key, value in given.items() if value is not None}
    for key, kind in _TYPES.items():
        if key in entry and not isinstance(entry[key], kind):  # type: ignore[arg-type]
            raise UsageError(f"{where}: {key!r} cannot be a {type(entry[key]).__name__}. See docs/bridges.md.")
    if url := entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl"):
        try:
            host = urlsplit(url).hostname if url.startswith(("http://", "https://")) else None
        except ValueError:
            host = None
        if not host:
            raise UsageError(f"{where} has a malformed URL. Write it like http://localhost:8000/mcp.")
        kind = entry.get("type") or ("sse" if urlsplit(url).path.endswith("/sse") else "http")
        return name or host, {"url": url, "type": kind, "headers": checked_headers(entry.get("headers", {}))}
    env = {key: v if isinstance(v, str) else json.dumps(v) for key, v in entry.get("env", {}).items()}
    cwd = os.path.abspath(os.path.expanduser(entry.get("cwd", ".")))
    if not os.path.isdir(cwd):
        raise UsageError(f"{where}: there is no folder at {cwd}. Check cwd.")
    if not (words := _words(entry.get("command", []), cwd, where)):
        raise UsageError(f"{where} needs a 'command' or a 'url'.")
    words = [str(word) for word in (*words, *entry.get("args", ()))]
    program = os.path.expanduser(words[0])
    found = shutil.which(os.path.join(cwd, program) if os.path.dirname(program) else program, path=env.get("PATH"))
    if found is None:
        raise UsageError(f"{where}: there is no program {words[0]!r}. Install it, or give its full path.")
    return name or Path(program).name, {"command": [found, *words[1:]], "env": env, "cwd": cwd}


def _words(command: str | list[str], cwd: str, where: str) -> list[str]:
    if isinstance(command, list):
        return command
    if os.path.isfile(os.path.join(cwd, command)):  # a path may hold spaces
        return [command]
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if os.name == "nt" else "\\"
    try:
        return list(lexer)
    except ValueError as error:
        raise UsageError(f"{where}: a quotation in its command is not closed.") from error
