"""An agent's settings, frozen. The loop reads these, and never the `Agent`."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ..core.events import Event
from ..core.model import Model
from ..core.run import Run
from ..core.tools import Tool
from ..store import Store
from ..strategies.actions import Strategy
from ..support.errors import UsageError
from .toolset import Toolset

Filter = Callable[[str], str | Awaitable[str | None] | None]
Callback = Callable[[Event], object]
_LIMITS = ("max_steps", "max_seconds", "max_tokens", "max_result_tokens", "max_history_tokens", "tool_timeout")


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
    instructions: str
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
    setup: Mapping[str, Any] = field(default_factory=dict)  # goes into each stored run, to make the agent again

    def __post_init__(self) -> None:
        for option in _LIMITS:
            limit = getattr(self, option)
            is_positive = isinstance(limit, int | float) and limit > 0
            if limit is not None and not is_positive:
                raise UsageError(f"{option} must be a number above 0, not {limit!r}.")
        if self.memory not in ("window", "summary"):
            raise UsageError(f"memory must be 'window' or 'summary', not {self.memory!r}.")

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(self.toolset.tools.values())

    def member(self, name: str) -> "AgentConfig":
        """The agent of this name that hand-overs can reach, or else this one."""
        reached = [self]
        names = {self.name}
        for config in reached:  # the list grows meanwhile
            if config.name == name:
                return config
            for other in config.handoffs:
                if other.config.name not in names:
                    names.add(other.config.name)
                    reached.append(other.config)
        return self
