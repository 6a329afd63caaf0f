"""What an operator lets clients choose from, and the agent for each choice."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..agent import Agent
from ..agent.hosting import strategy_name, toolset_of, variant
from ..agent.toolset import Toolset
from ..bridges.registry import Alias, catalogue
from ..core.model import Model
from ..core.tools import Tool
from ..store import Store
from ..strategies.registry import NAMES
from ..support.errors import UsageError, suggest
from ..toolbox.readiness import lacks

_STRATEGIES = tuple(name for name in NAMES if name != "code")  # a model's code runs only if the operator says so


class Forbidden(UsageError):
    """The token does not allow this."""


@dataclass(frozen=True)
class Choice:
    model: str
    strategy: str
    instructions: str
    tools: tuple[str, ...]


def model_name(model: Model) -> str:
    """Short, and with no folder in it."""
    name = str(getattr(model, "name", None) or "default")
    return " then ".join(
        part.replace("\\", "/").rstrip("/").rpartition("/")[2].removesuffix(".gguf") for part in name.split(" then ")
    )


class Offer:
    """What clients may choose from. `agent` gives the defaults, and `models`, `tools` and `strategies` add to them."""

    def __init__(
        self,
        agent: Agent,
        *,
        models: Mapping[str, Model] | None = None,
        tools: Iterable[Any] = (),
        strategies: Iterable[str] = _STRATEGIES,
    ) -> None:
        self._toolset = toolset_of(agent) | Toolset(tools)
        self._agent = variant(agent, toolset=self._toolset)  # with all that is offered
        self._tools = self._toolset.tools
        self._models = dict(models or {})
        name = next((name for name, model in self._models.items() if model is agent.model), model_name(agent.model))
        if self._models.get(name, agent.model) is not agent.model:
            raise UsageError(f"Two models are named {name!r}. Offer each once, under a name of its own.")
        self._models = {name: agent.model} | self._models
        self._default = Choice(name, strategy_name(agent), agent.instructions, tuple(toolset_of(agent).tools))
        self._strategies = list(dict.fromkeys([self._default.strategy, *strategies]))
        if unknown := [name for name in self._strategies[1:] if name not in NAMES]:
            raise UsageError(f"There is no strategy named {unknown[0]!r}. {suggest(unknown[0], NAMES)}")

    def _served_as(self, name: str) -> str | None:
        """The name here of the tool that a token names, perhaps by an alias."""
        if name in self._tools:
            return name
        for served, asked in self._toolset.loaded_as.items():
            if asked == name:
                return served
        alias = catalogue().get(name)
        return self._served_as(alias.tool) if isinstance(alias, Alias) else None

    def _granted(self, names: frozenset[str] | None) -> frozenset[str] | None:
        if names is None:
            return None
        return frozenset(filter(None, map(self._served_as, names)))

    def _allowed(self, allowed: frozenset[str] | None) -> dict[str, Tool]:
        return {name: tool for name, tool in self._tools.items() if allowed is None or name in allowed}

    def _tool(self, name: str, allowed: frozenset[str] | None) -> Tool:
        if name not in self._tools:
            raise UsageError(
                f"This server offers no tool {name[:100]!r}. {suggest(name[:100], self._allowed(allowed))}"
            )
        if allowed is not None and name not in allowed:
            raise Forbidden(f"This token may not use {name!r}. Ask the server's operator for one that may.")
        return self._tools[name]

    def _choose(self, wanted: Mapping[str, Any], allowed: frozenset[str] | None = None) -> Choice:
        """Only names come from a client, and each is looked up. None is ever loaded."""
        usual = tuple(name for name in self._default.tools if allowed is None or name in allowed)
        given = {name: value for name in vars(self._default) if (value := wanted.get(name)) is not None}
        values: dict[str, Any] = vars(self._default) | {"tools": usual} | given
        for kind, offered in (("model", self._models), ("strategy", self._strategies)):
            if values[kind] not in offered:
                name = values[kind][:100]
                raise UsageError(f"This server offers no {kind} {name!r}. {suggest(name, offered)}")
        tools = {self._tool(name, allowed).name for name in values["tools"]}
        # In the operator's order, so that equal choices share a cached prompt.
        values["tools"] = tuple(name for name in self._tools if name in tools)
        return Choice(**values)

    def _agent_for(self, choice: Choice, store: Store) -> Agent:
        agent = variant(self._agent, toolset=self._toolset.only(choice.tools), strategy=choice.strategy)
        agent.model, agent.instructions, agent.store = self._models[choice.model], choice.instructions, store
        return agent

    def _setup(self, choice: Choice) -> dict[str, Any]:
        """What a run keeps, so that its agent can be made again."""
        return {"choice": vars(choice) | {"tools": list(choice.tools)}}

    def _describe(self, allowed: frozenset[str] | None) -> list[dict[str, Any]]:
        fields = ("name", "description", "parameters", "effects", "exposure")
        lacking = {name: lacks(asked) for name, asked in self._toolset.loaded_as.items()}
        return [
            {field: getattr(tool, field) for field in fields}
            | {"approval": bool(tool.approval), "pauses_on_doubt": tool.approval is None}
            | {"lacks": lacking.get(name, []), "ready": not lacking.get(name)}
            for name, tool in self._allowed(allowed).items()
        ]
