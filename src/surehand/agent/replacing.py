"""The settings that one run has in place of its agent's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..core.run_state import RunState
from ..support.errors import UsageError
from .config import AgentConfig
from .toolset import Toolset, is_one_source

REPLACEABLE = ("instructions", "tools", "sampling")


def take_replacements(options: dict[str, Any]) -> dict[str, Any]:
    """Take them out of a run's options."""
    taken = {name: options.pop(name, None) for name in REPLACEABLE}
    if (tools := taken["tools"]) is not None:
        taken["tools"] = [tools] if is_one_source(tools) else list(tools)
    return {name: value for name, value in taken.items() if value is not None}


def with_replacements(agent: AgentConfig, replacements: Mapping[str, Any]) -> AgentConfig:
    if not replacements:
        return agent
    changes = dict(replacements)
    if "tools" in changes:
        changes["toolset"] = _toolset(agent, changes.pop("tools"))
    if isinstance(text := changes.get("instructions"), str):
        changes["instructions"] = lambda _: text  # what a function gives stays out of the cached prefix
    return replace(agent, **changes)


def _toolset(agent: AgentConfig, sources: list[Any]) -> Toolset:
    """A name means the agent's own tool, if it has one of that name."""
    own = [source for source in sources if isinstance(source, str) and source in agent.toolset.tools]
    others = [source for source in sources if source not in own]
    return agent.toolset.only(own) | Toolset(others)


def remember(run: RunState, replacements: Mapping[str, Any]) -> None:
    run.replacements |= replacements
    if run.replacements:
        run.setup["replaced"] = sorted(run.replacements)


def check_none_is_lost(run: RunState) -> None:
    """Otherwise a run that was given fewer tools would go on with all of the agent's."""
    lost = [f"{name}=" for name in run.setup.get("replaced", ()) if name not in run.replacements]
    if lost:
        raise UsageError(f"This run had settings of its own, which no store keeps. Pass {', '.join(lost)} again.")
