"""The agent that users hold, and the ways to start its loop."""

import os
from collections.abc import AsyncGenerator, Generator, Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any, Generic, Literal, TypeVar

from ..core.events import Event
from ..core.messages import Message
from ..core.model import Model
from ..core.run import Run, shown_call_id
from ..core.tools import Tool
from ..models import resolve_model
from ..models.escalating import EscalatingModel
from ..store import Store
from ..strategies.actions import Strategy
from ..strategies.registry import find_strategy
from ..support.errors import UsageError
from ..support.threads import iterate, wait
from .config import AgentConfig, Callback, Filter, Instructions
from .decisions import decide
from .explanation import Step, as_text, explain
from .journal import Journal, drain
from .opening import RESUMED, begin, can_resume, check_question, reopen
from .replacing import check_none_is_lost, remember, take_replacements, with_replacements
from .teams import as_tool, transfer_tool
from .toolset import Toolset

T = TypeVar("T")
ModelName = str | os.PathLike[str] | Model


def _as_tuple(given: Any) -> tuple[Any, ...]:
    is_several = isinstance(given, Iterable) and not (callable(given) or isinstance(given, str))
    return tuple(given) if is_several else (given,)


def _open_store(store: Any) -> Store:
    if isinstance(store, Store):
        return store
    if not isinstance(store, str | os.PathLike):
        raise UsageError(f"store must be a path, a Postgres URL or a Store, not {type(store).__name__}.")
    return Store(store)


class _Setting(Generic[T]):
    """A field of the agent's `config`. Setting it affects the runs that start later."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, agent: "Agent", _: type) -> T:
        return getattr(agent.config, self._name) if agent else self  # type: ignore[return-value]

    def __set__(self, agent: "Agent", value: Any) -> None:
        agent.config = replace(agent.config, **{self._name: value})


class Agent:
    """A model, its tools and its limits. It keeps no conversation: pass a run as `after=` to go on.

    Args:
        model: A preset, a hub repository, a path, a URL or a `Model`. By default, `SUREHAND_MODEL` or `qwen3-4b`.
        tools: Functions, toolkits, schemas, built-in names, Python files, other agents, and lists of these.
        instructions: The system message, or a function of the `Context` that gives it for each run.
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

    model = _Setting[Model]()
    instructions = _Setting[Instructions]()
    output = _Setting[Any]()
    store = _Setting[Store | None]()
    memory = _Setting[str]()
    name = _Setting[str]()
    description = _Setting[str]()
    handoffs = _Setting[tuple["Agent", ...]]()
    max_steps = _Setting[int]()
    max_seconds = _Setting[float | None]()
    max_tokens = _Setting[int | None]()
    max_retries = _Setting[int]()
    max_result_tokens = _Setting[int | None]()
    max_history_tokens = _Setting[int | None]()
    tool_timeout = _Setting[float | None]()
    tracing = _Setting[bool | None]()
    on_question = _Setting[tuple[Filter, ...]]()
    on_answer = _Setting[tuple[Filter, ...]]()
    on_event = _Setting[tuple[Callback, ...]]()

    def __init__(
        self,
        model: ModelName | None = None,
        *,
        tools: Iterable[Any] = (),
        instructions: Instructions = "",
        strategy: str | Strategy = "functions",
        prompt: str | Mapping[str, str] | None = None,
        output: Any = None,
        store: str | os.PathLike[str] | Store | None = None,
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
        resolved = resolve_model(model)
        if escalate is not None:
            resolved = EscalatingModel(resolved, resolve_model(escalate, "escalate"))
        self.config = AgentConfig(
            model=resolved,
            borrows_model=model is None and escalate is None,
            strategy=find_strategy(strategy, prompt),
            toolset=Toolset(tools),
            instructions=instructions,
            output=output,
            store=None,
            memory=memory,
            name=name,
            description=description,
            max_steps=max_steps,
            max_seconds=max_seconds,
            max_tokens=max_tokens,
            max_retries=max_retries,
            max_result_tokens=max_result_tokens,
            max_history_tokens=max_history_tokens,
            tool_timeout=tool_timeout,
            tracing=tracing,
            on_question=_as_tuple(on_question),
            on_answer=_as_tuple(on_answer),
            on_event=_as_tuple(on_event),
        )
        self.add_handoffs(*_as_tuple(handoffs))
        if store is not None:  # last, so that a wrong option leaves no file behind
            self.store = _open_store(store)

    @staticmethod
    def from_file(path: str | os.PathLike[str], **overrides: Any) -> "Agent":
        """The agent that a TOML file describes. `overrides` replace its options."""
        from .file import read_agent_file  # noqa: PLC0415 (pydantic and the bridges are slow to import)

        return Agent(**read_agent_file(path) | overrides)

    @property
    def tools(self) -> list[Tool]:
        """The tools that the model is offered."""
        return list(self.config.tools)

    def as_tool(self) -> Tool:
        """What `tools=[agent]` offers: a tool that puts a question to this agent."""
        return as_tool(self)

    def add_handoffs(self, *agents: "Agent") -> None:
        """Let this agent pass the conversation to others. Unlike `handoffs=`, it can close a circle."""
        for agent in agents:
            if not isinstance(agent, Agent):
                raise UsageError(f"handoffs must be agents, not {agent!r:.100}.")
        toolset = self.config.toolset | Toolset([transfer_tool(agent.config) for agent in agents])
        self.config = replace(self.config, toolset=toolset, handoffs=(*self.config.handoffs, *agents))

    def astream(
        self,
        question: str,
        *,
        after: Run | str | Sequence[dict[str, Any] | Message] | None = None,
        files: Sequence[Any] = (),
        output: Any = None,
        user: Any = None,
        deps: Any = None,
        instructions: Instructions | None = None,
        tools: Iterable[Any] | None = None,
        sampling: Mapping[str, Any] | None = None,
    ) -> AsyncGenerator[Event, None]:
        """The run's events. The last is `Ended`, which holds the run. `user` and `deps` reach tools.

        `instructions` and `tools` replace the agent's for this run, and `sampling` the model's own, such as its
        `temperature`.
        """
        check_question(question, after)
        replacements = take_replacements({"instructions": instructions, "tools": tools, "sampling": sampling})
        config = with_replacements(self.config, replacements)

        async def events() -> AsyncGenerator[Event, None]:
            run, opening = await begin(config, question, after, files, output=output, user=user, deps=deps)
            remember(run, replacements)
            if replacements.keys() & {"instructions", "tools"}:
                run.agent = ""  # they are this agent's, so it takes the conversation back after a hand-over
            async with aclosing(Journal(config, run).advance([opening])) as stream:
                async for event in stream:
                    yield event

        return events()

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
        """Carry a run on, after a pause, a crash or a failure. `options` are those of `astream` that no store keeps.

        A pending call is approved, rejected, approved with other `arguments`, or given its result by id. With no such
        decision, a stored run that is paused or over is returned as it is.

        `call` is the id of the call that the decision is for. By default it is the one that the `Run` object showed as
        pending. With a run's id, it may be left out only for the run's first decision.
        """
        replacements = take_replacements(options)
        state = await reopen(self.config, run, **options)
        remember(state, replacements)
        is_undecided = approve is None and arguments is None and results is None
        goes_on = is_undecided and can_resume(state)
        if is_undecided and not goes_on and isinstance(run, str):
            return Run(state)

        check_none_is_lost(state)
        config = with_replacements(self.config, state.replacements)
        if goes_on:
            return await drain(Journal(config, state).advance([RESUMED]))

        if not call and state.pending and state.pending.id in (results or ()):
            call = state.pending.id
        if not call:
            call = shown_call_id(run) if isinstance(run, Run) else None
        decision = decide(config, state, call, approve, arguments, results)
        return await drain(Journal(config, state).advance([decision]))

    def resume(self, run: Run | str, **decision: Any) -> Run:
        """As `aresume`, for blocking code."""
        return wait(self.aresume(run, **decision))

    def explain(self, run: Run | str, **options: Any) -> str:
        """Each step's prompt, reply, refusals, tokens and time. `options` are those of `aresume`."""

        async def steps() -> list[Step]:
            replacements = take_replacements(options)
            state = await reopen(self.config, run, **options)
            config = with_replacements(self.config, state.replacements | replacements)
            return await explain(config, state)

        return as_text(wait(steps()))
