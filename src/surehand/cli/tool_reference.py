"""The built-in tools as a page of Markdown. It comes out the same on every computer."""

import inspect
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

from ..bridges.registry import Alias, Listing, load_tool
from ..core.tools import MARK, Tool
from ..support.extras import install_command
from ..support.schema import alternatives
from ..toolbox import CATALOGUE

_CHECKED = {"stand-in": "only against a local stand-in", "real": "for real", "": "not stated"}
_HEAD = """\
# Tool reference

`surehand tools reference --out docs/tool-reference.md` generates this page from the catalogue.

A name or alias loads with `tools=["NAME"]`, `--tools NAME` or `load_tool("NAME", **options)`. Every tool also takes the
options `approval`, `timeout` and `description`. `surehand tools` shows what each lacks on your computer.

## Calling a tool from the shell

```sh
surehand tools call calculator "2 ** 10"                        # values, in the parameters' order
surehand tools call read_file path=notes.txt -o folder=~/work   # KEY=VALUE; -o sets an option
surehand tools call sql '{"query": "SELECT 1"}' -f shop.db      # a JSON object; -f attaches a file
surehand tools call ocr image=scan.png --json                   # a media parameter takes a path
surehand tools call seats IC204 --tools trains.py               # a tool of your own
```

Write a value that starts with `-` as `KEY=VALUE`. No approval is asked.

The exit status is 1 if the tool fails, and 2 if the command is wrong. `--json` prints `name`,
`arguments`, `result`, `error` and `files`.

## All tools

A tool that was checked only against a local stand-in has never been run against the live service.

| Tool | Does | Checked |
|---|---|---|"""


def signature(tool: Tool) -> str:
    required = tool.parameters.get("required", ())
    names = [name if name in required else f"{name}?" for name in tool.parameters["properties"]]
    return f"{tool.name}({', '.join(names)})"


def marks(tool: Tool) -> str:
    effects = tool.effects or "unmarked"
    return f"{effects}, needs approval" if tool.approval else effects


def _is_setting(variable: str) -> bool:
    return variable.startswith("SUREHAND_") and variable != "SUREHAND_HOME"


@contextmanager
def _unset(keys: set[str]) -> Iterator[None]:
    """A tool may word itself by its settings, as `sql` does with the user's tables."""
    names = [name for name in os.environ if name in keys or _is_setting(name)]
    saved = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(saved)


def _plain(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _keys(keys: tuple[str, ...]) -> list[str]:
    return [" or ".join(f"`{name}`" for name in key.split("|")) for key in keys]


def _option(name: str, value: Any) -> str:
    return f"`{name}={value!r}`" if isinstance(value, str | int | float) else f"`{name}`"


def _kind(tool: Tool, name: str, node: dict[str, Any]) -> str:
    if name in tool.media:
        return tool.media[name].kind
    words: list[Any] = []
    for option in alternatives(node, tool.parameters):
        if option.get("type") != "null":
            words += option.get("enum", [option.get("type", "any")])
    return " or ".join(map(str, words))


def _parameter(tool: Tool, name: str, node: dict[str, Any]) -> str:
    about = _kind(tool, name, node)
    if node.get("default") not in (None, ""):
        about += f", default `{node['default']!r}`"
    line = f"- `{name}` ({about})"
    if node.get("description"):
        line += f": {node['description']}"
    return line


def _alias(alias: Alias) -> str:
    notes = [_option(name, value) for name, value in alias.options.items() if value]
    notes += _keys(alias.keys)
    if alias.retired:
        notes.append(_plain(alias.retired).rstrip("."))
    if not notes:
        return f"`{alias.name}`"
    return f"`{alias.name}` ({'; '.join(notes)})"


def _needs(listing: Listing) -> str:
    needs = _keys(listing.keys)
    if listing.extra:
        needs.append(f"`{install_command(listing.extra)}`")
    return ", ".join(needs)


def _factory(listing: Listing) -> tuple[dict[str, Any], str]:
    """The defaults of its options, and its docstring. A plain tool has neither."""
    target = resolve_name(listing.target)
    if hasattr(target, MARK):
        return {}, ""
    defaults = {name: option.default for name, option in inspect.signature(target).parameters.items()}
    doc = inspect.getdoc(getattr(target, "func", target)) or ""
    return defaults, " ".join(doc.split())


def _table(facts: dict[str, str]) -> str:
    rows = [f"| {name} | {fact} |" for name, fact in facts.items() if fact]
    return "\n".join(["| | |", "|---|---|", *rows])


def _entry(listing: Listing) -> tuple[str, str]:
    """A row of the index, and a section."""
    defaults, about_options = _factory(listing)
    options = {"isolation": "bubblewrap"} if "isolation" in defaults else {}
    tool = load_tool(listing.name, **options)
    aliases = [item for item in CATALOGUE if isinstance(item, Alias) and item.tool == listing.name]
    checked = _plain(_CHECKED.get(listing.checked, listing.checked))
    facts = {
        "Effects": marks(tool),
        "Needs": _needs(listing),
        "Options": ", ".join(_option(name, default) for name, default in defaults.items()),
        "Aliases": ", ".join(map(_alias, aliases)),
        "Checked": checked,
    }
    parameters = "\n".join(_parameter(tool, name, node) for name, node in tool.parameters["properties"].items())
    parts = [f"## {tool.name}", tool.description, parameters, about_options, _table(facts)]
    row = f"| [`{tool.name}`](#{tool.name}) | {_plain(tool.description)} | {checked} |"
    return row, "\n\n".join(filter(None, parts))


def reference() -> str:
    keys = {name for item in CATALOGUE for key in item.keys for name in key.split("|")}
    with _unset(keys):
        entries = [_entry(item) for item in CATALOGUE if isinstance(item, Listing)]
    index = "\n".join([_HEAD, *(row for row, _ in entries)])
    return "\n\n".join([index, *(section for _, section in entries)]) + "\n"
