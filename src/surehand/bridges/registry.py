"""Find tools by name, through the entry points of the group `surehand.tools`.

An entry point is a `@tool` function, a factory that takes options and returns one, or a list of `Listing`s and
`Alias`es, which tells about many tools without importing them.
"""

import functools
import inspect
import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from ..core.tools import MARK, Exposure, Tool
from ..support.errors import UsageError, suggest
from ..support.extras import install_command


@dataclass(frozen=True)
class Listing:
    name: str
    target: str  # "module:attribute" of a `@tool` function or its factory
    keys: tuple[str, ...] = ()  # environment variables that it needs; "A|B" for either
    extra: str = ""
    modules: tuple[str, ...] = ()  # what it needs of that extra
    checked: str = ""  # for the reference: what it has been run against
    exposure: Exposure | None = None

    def lacks(self) -> list[str]:
        missing = [key.replace("|", " or ") for key in self.keys if not _is_set(key)]
        if not all(find_spec(module) for module in self.modules):
            missing.append(install_command(self.extra))
        return missing


def _is_set(key: str) -> bool:
    return any(os.environ.get(variable) for variable in key.split("|"))


@dataclass(frozen=True)
class Alias:
    """A name that people know from elsewhere."""

    name: str
    tool: str
    options: Mapping[str, Any] = field(default_factory=dict)
    keys: tuple[str, ...] = ()  # in place of the tool's own
    retired: str = ""  # said on loading, if a successor stands in for the service


@functools.cache
def catalogue() -> dict[str, Listing | Alias]:
    from importlib.metadata import entry_points  # noqa: PLC0415 (slow to import)

    found: dict[str, Listing | Alias] = {}
    for entry in entry_points(group="surehand.tools"):
        listed = entry.load() if entry.attr == "CATALOGUE" else [Listing(entry.name, entry.value)]
        found |= {item.name: item for item in listed}
    return found


def tool_names() -> list[str]:
    """Aliases load too, and are not listed."""
    return sorted(name for name, item in catalogue().items() if isinstance(item, Listing))


def load_tool(name: str, /, **options: Any) -> Tool:
    """A tool to call, or to give to an agent. `name`, `description`, `approval` and `timeout` work for all."""
    item = catalogue().get(name)
    if item is None:
        raise UsageError(f"There is no tool named {name!r}. {suggest(name, catalogue())}")
    if isinstance(item, Alias):
        if item.retired:
            logging.getLogger("surehand").warning("%s: %s", name, item.retired)
        return load_tool(item.tool, **{**item.options, **options})
    return _make_tool(item, options)


def _make_tool(listing: Listing, options: dict[str, Any]) -> Tool:
    target = resolve_name(listing.target)
    is_factory = not hasattr(target, MARK)
    own = list(inspect.signature(target).parameters) if is_factory else []
    known = [*own, "name", "description", "approval", "timeout"]
    for option in options:
        if option not in known:
            raise UsageError(f"Tool {listing.name!r} has no option {option!r}. {suggest(option, known)}")
    marks: dict[str, Any] = {"name": listing.name, "exposure": listing.exposure}
    marks |= {option: value for option, value in options.items() if option not in own}
    if is_factory:
        target = target(**{option: value for option, value in options.items() if option in own})
    if isinstance(target, Tool):
        return replace(target, **marks)
    return Tool.from_function(target, **marks)


def load_tools(names: Iterable[str]) -> list[Tool]:
    """Two aliases of one tool keep the names that they were asked by, so that an agent can have both."""
    if isinstance(names, str):
        names = [names]
    loaded = {name: load_tool(name) for name in names}
    uses = Counter(tool.name for tool in loaded.values())
    return [replace(tool, name=name) if uses[tool.name] > 1 else tool for name, tool in loaded.items()]
