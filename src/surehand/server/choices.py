"""Check what a client chooses against the operator's offer, and make the agent for it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..agent.config import AgentConfig
from ..agent.toolset import Toolset
from ..bridges.registry import Alias, catalogue
from ..core.model import Model
from ..core.tools import Tool
from ..store import Store
from ..strategies.registry import NAMES, find_strategy, strategy_name
from ..support.errors import UsageError, suggest
from ..toolbox.readiness import lacks

Granted = frozenset[str] | None  # the tools that a token may use; None for all


class Forbidden(UsageError):
    """The token does not allow this."""


class NotOffered(UsageError):
    """The server has no such model, strategy or tool."""


@dataclass(frozen=True)
class Choice:
    model: str
    strategy: str
    instructions: str
    tools: tuple[str, ...]


def _short(name: str) -> str:
    return name.replace("\\", "/").rstrip("/").rpartition("/")[2].removesuffix(".gguf")


def model_name(model: Model) -> str:
    """Short, and with no folder in it."""
    name = str(getattr(model, "name", None) or "default")
    return " then ".join(map(_short, name.split(" then ")))


def _check_offered(kind: str, name: str, offered: Iterable[str]) -> None:
    if name not in offered:
        raise NotOffered(f"This server offers no {kind} {name[:100]!r}. {suggest(name[:100], offered)}")


class Choices:
    def __init__(
        self, agent: AgentConfig, models: Mapping[str, Model], tools: Iterable[Any], strategies: Iterable[str]
    ) -> None:
        self.flags_for: Callable[[Choice], dict[str, Any]] | None = None  # set by the command line
        self.toolset = agent.toolset | Toolset(tools)
        self.tools = self.toolset.tools
        self.agent = replace(agent, toolset=self.toolset)  # with all that is offered

        name = next((name for name, model in models.items() if model is agent.model), model_name(agent.model))
        if models.get(name, agent.model) is not agent.model:
            raise UsageError(f"Two models are named {name!r}. Offer each once, under a name of its own.")
        self.models = {name: agent.model, **models}

        self.default = Choice(name, strategy_name(agent.strategy), agent.fixed_instructions, tuple(agent.toolset.tools))
        self.strategies = list(dict.fromkeys([self.default.strategy, *strategies]))
        for strategy in self.strategies[1:]:
            if strategy not in NAMES:
                raise UsageError(f"There is no strategy named {strategy!r}. {suggest(strategy, NAMES)}")

    def served_as(self, name: str) -> str | None:
        """The name here of the tool that a token names, perhaps by an alias."""
        if name in self.tools:
            return name
        for served, asked in self.toolset.loaded_as.items():
            if asked == name:
                return served
        alias = catalogue().get(name)
        return self.served_as(alias.tool) if isinstance(alias, Alias) else None

    def granted(self, names: Granted) -> Granted:
        if names is None:
            return None
        return frozenset(filter(None, map(self.served_as, names)))

    def allowed(self, granted: Granted) -> dict[str, Tool]:
        return {name: tool for name, tool in self.tools.items() if granted is None or name in granted}

    def tool(self, name: str, granted: Granted) -> Tool:
        if name not in self.tools:
            _check_offered("tool", name, self.allowed(granted))
        if granted is not None and name not in granted:
            raise Forbidden(f"This token may not use {name!r}. Ask the server's operator for one that may.")
        return self.tools[name]

    def choose(self, wanted: Mapping[str, Any], granted: Granted = None) -> Choice:
        """Only names come from a client, and each is looked up. None is ever loaded."""
        allowed = self.allowed(granted)
        usual = replace(self.default, tools=tuple(name for name in self.default.tools if name in allowed))
        given = {name: wanted[name] for name in vars(usual) if wanted.get(name) is not None}
        choice = replace(usual, **given)
        _check_offered("model", choice.model, self.models)
        _check_offered("strategy", choice.strategy, self.strategies)
        chosen = {self.tool(name, granted).name for name in choice.tools}
        # In the operator's order, so that equal choices share a cached prompt.
        return replace(choice, tools=tuple(name for name in self.tools if name in chosen))

    def agent_for(self, choice: Choice, store: Store) -> AgentConfig:
        keeps_strategy = choice.strategy == self.default.strategy  # which may have its own prompt
        keeps_instructions = choice.instructions == self.default.instructions  # which a function may give
        return replace(
            self.agent,
            model=self.models[choice.model],
            strategy=self.agent.strategy if keeps_strategy else find_strategy(choice.strategy),
            instructions=self.agent.instructions if keeps_instructions else choice.instructions,
            toolset=self.toolset.only(choice.tools),
            store=store,
        )

    def setup(self, choice: Choice) -> dict[str, Any]:
        """What a run keeps, so that its agent can be made again."""
        setup = {"choice": vars(choice) | {"tools": list(choice.tools)}}
        if self.flags_for:
            setup["flags"] = self.flags_for(choice)
        return setup

    def describe(self, granted: Granted) -> list[dict[str, Any]]:
        return [self._describe(tool) for tool in self.allowed(granted).values()]

    def _describe(self, tool: Tool) -> dict[str, Any]:
        loaded_as = self.toolset.loaded_as.get(tool.name)
        lacking = lacks(loaded_as) if loaded_as else []
        return {
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
            "effects": tool.effects,
            "exposure": tool.exposure,
            "approval": bool(tool.approval),  # a client cannot tell which calls a function would let pass
            "pauses_on_doubt": tool.pauses_on_doubt,
            "lacks": lacking,
            "ready": not lacking,
        }
