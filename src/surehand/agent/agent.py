"""An agent's configuration, and the ways to start its loop."""

import os
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterable, Mapping, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, Literal

from ..core.events import Event
from ..core.messages import Message
from ..core.model import Model
from ..core.run import Run
from ..core.tools import Tool
from ..models import resolve_model
from ..models.escalating import EscalatingModel
from ..strategies.actions import Strategy
from ..strategies.registry import find_strategy
from ..support.errors import UsageError
from ..support.threads import iterate, wait
from .decisions import decide
from .journal import Journal, drain
from .opening import RESUMED, begin, can_resume, check_question, equip, look_up
from .teams import as_tool, transfer_tool
from .toolset import Toolset

if TYPE_CHECKING:
    from .. import store as stores

Filter = Callable[[str], str | Awaitable[str | None] | None]
Callback = Callable[[Event], object]
ModelName = str | os.PathLike[str] | Model
_LIMITS = ("max_steps", "max_seconds", "max_tokens", "max_result_tokens", "max_history_tokens", "tool_timeout")


def _listed(functions: Any) -> list[Any]:
    return [functions] if callable(functions) else list(functions)


class Agent:
    """A model, its tools and its limits. It keeps no conversation: pass a run as `after=` to go on.

    Args:
        model: A preset, a hub repository, a path, a URL or a `Model`. By default, `SUREHAND_MODEL` or the best preset.
        tools: Functions, toolkits, schemas, built-in names, Python files, other agents, and lists of these.
        instructions: The system message.
        strategy: A built-in strategy's name, or a function from a request to the next action.
        prompt: Replaces a built-in strategy's prompt: one text, or one each for "en" and "zh".
        output: A type for the answer.
        store: A SQLite path, a Postgres URL or a `Store`. Without one, nothing is stored.
        escalate: A larger model, for the steps that the first is unsure of.
        memory: Whether old turns are dropped ("window") or summed up ("summary").
        name: What other agents call this one.
        description: What they are told that it does.
        handoffs: The agents that it may pass the conversation to.
        max_steps: Replies of the model in one turn.
        max_seconds: Time for one turn.
        max_tokens: Tokens generated in one turn.
        max_retries: Further tries after an unusable reply, and after a tool's error.
        max_result_tokens: How much of one result the model sees.
        max_history_tokens: How much the earlier turns may take.
        tool_timeout: Seconds for a tool that sets no `timeout`.
        tracing: Whether runs make OpenTelemetry spans. By default, only if `SUREHAND_TRACING` is 1.
        on_question: Functions that take the question, and return new text or `None`, or raise `ValueError`.
            They may be `async`, as may the others.
        on_answer: The same for the answer.
        on_event: Functions that get every event.
    """

    def __init__(
        self,
        model: ModelName | None = None,
        *,
        tools: Iterable[Any] = (),
        instructions: str = "",
        strategy: str | Strategy = "functions",
        prompt: str | Mapping[str, str] | None = None,
        output: Any = None,
        store: "str | os.PathLike[str] | stores.Store | None" = None,
        escalate: ModelName | None = None,
        memory: Literal["window", "summary"] = "window",
        name: str = "",
        description: str = "",
        handoffs: Iterable["Agent"] = (),
        max_steps: int = 10,
        max_seconds: float | None = None,
        max_tokens: int | None = None,
        max_retries: int = 2,
        max_result_tokens: int | None = None,
        max_history_tokens: int | None = None,
        tool_timeout: float | None = 120,
        tracing: bool | None = None,
        on_question: Filter | Iterable[Filter] = (),
        on_answer: Filter | Iterable[Filter] = (),
        on_event: Callback | Iterable[Callback] = (),
    ) -> None:
        self.max_steps, self.max_seconds, self.max_tokens = max_steps, max_seconds, max_tokens
        self.max_result_tokens, self.max_history_tokens = max_result_tokens, max_history_tokens
        self.max_retries, self.tool_timeout = max_retries, tool_timeout
        for option in _LIMITS:
            if (limit := getattr(self, option)) is not None and not (isinstance(limit, int | float) and limit > 0):
                raise UsageError(f"{option} must be a number above 0, not {limit!r}.")
        if memory not in ("window", "summary"):
            raise UsageError(f"memory must be 'window' or 'summary', not {memory!r}.")
        self.name, self.description, self.instructions = name, description, instructions
        self.output, self.memory, self.tracing = output, memory, tracing
        self.on_question, self.on_answer, self.on_event = map(_listed, (on_question, on_answer, on_event))
        self._strategy, self._toolset = find_strategy(strategy, prompt), Toolset(tools)
        self.handoffs: tuple[Agent, ...] = ()
        self.add_handoffs(*handoffs)
        self.model, self._borrows_model = resolve_model(model), model is None and escalate is None
        if escalate is not None:
            self.model = EscalatingModel(self.model, resolve_model(escalate))
        self._setup: dict[str, Any] = {}  # goes into each stored run
        self.store: stores.Store | None = None
        if store is not None:
            from ..store import Store

            self.store = store if isinstance(store, Store) else Store(store)

    @staticmethod
    def from_file(path: str | os.PathLike[str], **overrides: Any) -> "Agent":
        """The agent that a TOML file describes. `overrides` replace its options."""
        from .file import read_agent_file

        return Agent(**read_agent_file(path) | overrides)

    @property
    def tools(self) -> list[Tool]:
        """The tools that the model is offered."""
        return list(self._toolset.tools.values())

    def as_tool(self) -> Tool:
        """What `tools=[agent]` offers: a tool that puts a question to this agent."""
        return as_tool(self)

    def add_handoffs(self, *agents: "Agent") -> None:
        """Let this agent pass the conversation to others. Unlike `handoffs=`, it can close a circle."""
        for agent in agents:
            self._toolset.add(transfer_tool(agent))
            self.handoffs += (agent,)

    def _team(self) -> dict[str, "Agent"]:
        team, reached = {self.name: self}, [self]
        while reached := [other for agent in reached for other in agent.handoffs if other.name not in team]:
            team |= {agent.name: agent for agent in reached}
        return team

    def astream(
        self,
        question: str,
        *,
        after: Run | str | Sequence[dict[str, Any] | Message] | None = None,
        files: Sequence[Any] = (),
        output: Any = None,
        user: Any = None,
        deps: Any = None,
    ) -> AsyncGenerator[Event, None]:
        """The run's events. The last is `Ended`, which holds the run. `user` and `deps` reach tools."""
        check_question(question, after)
        return self._events(question, after, files, output=output, user=user, deps=deps)

    async def _events(self, question: str, after: Any, files: Any, **options: Any) -> AsyncGenerator[Event, None]:
        run, opening = await begin(self, question, after, files, **options)
        async with aclosing(Journal(self, run).advance([opening])) as events:
            async for event in events:
                yield event

    def stream(self, question: str, **options: Any) -> Generator[Event, None, None]:
        """As `astream`, for blocking code. Closing the generator cancels the run."""
        return iterate(self.astream(question, **options))

    async def arun(self, question: str, **options: Any) -> Run:
        """As `run`, on the caller's event loop."""
        return await drain(self.astream(question, **options))

    def run(self, question: str, **options: Any) -> Run:
        """Answer a question. It takes the options of `astream`."""
        return wait(self.arun(question, **options))

    async def aresume(
        self,
        run: Run | str,
        *,
        approve: bool | None = None,
        call: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        results: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Run:
        """Carry a run on, after a pause, a crash or a failure. `options` are `output`, `user` and `deps`.

        A pending call is approved, rejected, approved with other `arguments`, or given its result by id. With no such
        decision, a stored run that is paused or over is returned as it is.

        `call` is the id of the call that the decision is for. By default it is the one that the `Run` object showed as
        pending. With a run's id, it may be left out only for the run's first decision.
        """
        by_id, undecided = isinstance(run, str), approve is None and arguments is None and results is None
        found = equip(self, (await look_up(self, run))._view(), **options)
        if found._setup.get("typed") and not found._output_type:
            raise UsageError("This run was asked for a typed answer, and a store keeps no types. Pass output= again.")
        if found._setup.get("typed") and found.status == "answered":
            found.output = found._output_type.parse(found.answer)
        if undecided and can_resume(found):
            first: Event = RESUMED
        elif undecided and by_id:
            found._shown = next((pending.id for pending in found._pending), None)
            return found
        else:
            answered = next((pending.id for pending in found._pending if pending.id in (results or ())), None)
            shown = None if isinstance(run, str) else run._shown
            first = decide(self, found, call or answered or shown, approve, arguments, results)
        return await drain(Journal(self, found).advance([first]))

    def resume(self, run: Run | str, **decision: Any) -> Run:
        """As `aresume`, for blocking code."""
        return wait(self.aresume(run, **decision))
