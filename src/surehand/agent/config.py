"""An agent's settings, frozen. The loop reads these, and never the `Agent`."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ..core.context import Context
from ..core.events import Event
from ..core.model import Model
from ..core.run import Run
from ..core.tools import Tool
from ..store import Store
from ..strategies.actions import Strategy
from .settings import check_settings
from .toolset import Toolset

Filter = Callable[[str], str | Awaitable[str | None] | None]
Callback = Callable[[Event], object]
Instructions = str | Callable[[Context], str | Awaitable[str]]


class Member(Protocol):
    """An agent in a team. Its settings are looked up when they are needed, since a team may be a circle."""

    config: "AgentConfig"

    def run(self, question: str) -> Run: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class AgentConfig:
    """The fields that share a name with an argument of `Agent` mean the same."""

    model: Model
    borrows_model: bool  # it was given none, so in a team it uses that of the agent before it
    toolset: Toolset
    instructions: Instructions
    strategy: Strategy
    output: Any
    store: Store | None
    memory: Literal["window", "summary"]
    name: str
    description: str
    max_steps: int
    max_seconds: float | None
    max_tokens: int | None
    max_retries: int
    max_result_tokens: int | None
    max_history_tokens: int | None
    tool_timeout: float | None
    tracing: bool | None
    on_question: tuple[Filter, ...]
    on_answer: tuple[Filter, ...]
    on_event: tuple[Callback, ...]
    handoffs: tuple[Member, ...] = ()
    sampling: Mapping[str, Any] = field(default_factory=dict)  # of one run, over the model's own
    setup: Mapping[str, Any] = field(default_factory=dict)  # goes into each stored run, to make the agent again

    def __post_init__(self) -> None:
        check_settings(vars(self))

    @property
    def fixed_instructions(self) -> str:
        """Empty where a function gives them."""
        return "" if callable(self.instructions) else self.instructions

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(self.toolset.tools.values())

    def member(self, name: str) -> "AgentConfig":
        """The agent of this name that hand-overs can reach, or else this one."""
        return next((config for config in self.team() if config.name == name), self)

    def team(self) -> Iterator["AgentConfig"]:
        """This agent, and each that hand-overs can reach."""
        reached = [self]
        names = {self.name}
        for config in reached:  # the list grows meanwhile
            yield config
            for other in config.handoffs:
                if other.config.name not in names:
                    names.add(other.config.name)
                    reached.append(other.config)
