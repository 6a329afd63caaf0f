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
    return f"{tool.name}({', '.join(name + '?' * (name not in required) for name in tool.parameters['properties'])})"


def marks(tool: Tool) -> str:
    return (tool.effects or "unmarked") + (", needs approval" if tool.approval else "")


@contextmanager
def _unset(keys: set[str]) -> Iterator[None]:
    """A tool may word itself by its settings, as `sql` does with the user's tables."""
    names = [name for name in os.environ if name in keys or (name.startswith("SUREHAND_") and name != "SUREHAND_HOME")]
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


def _parameter(tool: Tool, name: str, node: dict[str, Any]) -> str:
    kinds = [kind for kind in alternatives(node, tool.parameters) if kind.get("type") != "null"]
    words = [" or ".join(map(str, kind.get("enum", [kind.get("type", "any")]))) for kind in kinds]
    kind = tool.media[name].kind if name in tool.media else " or ".join(words)
    default = f", default `{node['default']!r}`" if node.get("default") not in (None, "") else ""
    return f"- `{name}` ({kind}{default})" + (f": {node['description']}" if node.get("description") else "")


def _alias(alias: Alias) -> str:
    notes = [*(_option(name, value) for name, value in alias.options.items() if value), *_keys(alias.keys)]
    notes += [_plain(alias.retired).rstrip(".")] if alias.retired else []
    return f"`{alias.name}`" + (f" ({'; '.join(notes)})" if notes else "")


def _entry(listing: Listing, aliases: list[Alias]) -> tuple[str, str]:
    """A row of the index, and a section."""
    target = resolve_name(listing.target)
    options = {} if hasattr(target, MARK) else dict(inspect.signature(target).parameters)
    tool = load_tool(listing.name, **({"isolation": "bubblewrap"} if "isolation" in options else {}))
    checked = _plain(_CHECKED.get(listing.checked, listing.checked))
    facts = {
        "Effects": marks(tool),
        "Needs": ", ".join(_keys(listing.keys) + [f"`{install_command(listing.extra)}`"] * bool(listing.extra)),
        "Options": ", ".join(_option(name, option.default) for name, option in options.items()),
        "Aliases": ", ".join(map(_alias, aliases)),
        "Checked": checked,
    }
    parts = [
        f"## {tool.name}",
        tool.description,
        "\n".join(_parameter(tool, *item) for item in tool.parameters["properties"].items()),
        "" if hasattr(target, MARK) else " ".join((inspect.getdoc(getattr(target, "func", target)) or "").split()),
        "\n".join(["| | |", "|---|---|", *(f"| {name} | {fact} |" for name, fact in facts.items() if fact)]),
    ]
    return f"| [`{tool.name}`](#{tool.name}) | {_plain(tool.description)} | {checked} |", "\n\n".join(
        filter(None, parts)
    )


def reference() -> str:
    from ..toolbox import CATALOGUE

    aliases = [item for item in CATALOGUE if isinstance(item, Alias)]
    with _unset({name for item in CATALOGUE for key in item.keys for name in key.split("|")}):
        entries = [
            _entry(item, [alias for alias in aliases if alias.tool == item.name])
            for item in CATALOGUE
            if isinstance(item, Listing)
        ]
    return "\n\n".join(["\n".join([_HEAD, *(row for row, _ in entries)]), *(text for _, text in entries)]) + "\n"
