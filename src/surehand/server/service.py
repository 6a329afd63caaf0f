"""What a client may do with runs: only its own, and only with what its token allows."""

from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from fastapi import HTTPException, Request

from ..agent.config import AgentConfig
from ..agent.decisions import check_is_current, decide, needs_result
from ..agent.opening import RESUMED, begin, can_resume, check_question, equip, first_event
from ..agent.teams import transfer_name
from ..core.events import Ended, Event, Said
from ..core.media import File
from ..core.messages import Message, open_calls
from ..core.run_state import SUPERSEDED, RunState
from ..store import Store, Summary
from ..store.database import Conflict
from ..store.serving import find_by_key, save_setup
from ..store.turns import Turns
from ..support.errors import SurehandError, UsageError
from ..support.threads import in_thread
from .choices import Choice, Choices
from .deps import deps_of
from .idempotency import Key
from .runner import Runner
from .views import run_view


class Service:
    def __init__(self, choices: Choices, store: Store, reader: Store, runner: Runner) -> None:
        self.choices = choices
        self.store = store
        self.reader = reader
        self.runner = runner

    async def own(self, request: Request, id: str) -> Summary:
        """Another's run looks like one that does not exist."""
        with suppress(UsageError):
            summary = await in_thread(partial(self.reader.summary, id))
            if summary.owner == request.state.owner:
                return summary
        raise HTTPException(404, f"There is no run {id[:100]!r}. /api/conversations lists what there is.")

    async def load(self, request: Request, id: str) -> RunState:
        await self.own(request, id)
        return await self.runner.load(id)

    def describe(self, run: RunState, summary: Summary, running: bool) -> dict[str, Any]:
        return run_view(run, summary, running) | {"needs_result": needs_result(self.choices.agent, run)}

    async def view(self, run: RunState, summary: Summary | None = None) -> dict[str, Any]:
        summary = summary or await in_thread(partial(self.reader.summary, run.id))
        return self.describe(run, summary, await self.runner.running(run))

    async def _at_rest(self, id: str) -> RunState:
        await self.runner.let_go(id)
        run = await self.runner.load(id)
        if await self.runner.running(run):
            raise _conflict("run_going", f"Run {id} is still going. Wait for its end, or stop it.")
        return run

    def _choice(self, request: Request, run: RunState, needed: Container[str] = ()) -> Choice:
        """The run's own, less the tools that were withdrawn since. If one of those is `needed`, it is refused."""
        if "choice" not in run.setup:
            message = f"This run began outside the server. Carry it on with `surehand resume {run.id}`."
            raise _conflict("run_outside", message, run=run.id)
        chosen = run.setup["choice"]
        allowed = self.choices.allowed(request.state.tools)
        had = chosen.get("tools", self.choices.default.tools)
        tools = [name for name in had if name in allowed or name in needed]
        return self.choices.choose(chosen | {"tools": tools}, request.state.tools)

    async def _agent_to_go_on(self, request: Request, run: RunState) -> AgentConfig:
        needed = {call.name for call in open_calls(run.messages)[:1]}
        if run.agent:  # it was handed over
            needed.update(transfer_name(other.config) for other in self.choices.agent.handoffs)
        choice = self._choice(request, run, needed)
        if set(choice.tools) != set(run.setup["choice"].get("tools", ())):
            run.setup |= self.choices.setup(choice)
            await in_thread(partial(save_setup, self.store, run))
        return self._agent(choice)

    def agent_of(self, request: Request, run: RunState) -> AgentConfig:
        return self._agent(self._choice(request, run))

    def _agent(self, choice: Choice) -> AgentConfig:
        return self.choices.agent_for(choice, self.store)

    async def once(self, request: Request, key: Key | None, start: Callable[[], Awaitable[RunState]]) -> RunState:
        """The run that this key has started, or else a new one. The store's unique index settles a race."""
        if first := await self._started_by(request, key):
            return first
        try:
            return await start()
        except (HTTPException, SurehandError):
            if first := await self._started_by(request, key):
                return first
            raise

    async def _started_by(self, request: Request, key: Key | None) -> RunState | None:
        if key is None:
            return None
        id = await in_thread(partial(find_by_key, self.reader, request.state.owner, key.name))
        if id is None:
            return None
        first = await self.runner.load(id)
        key.check(first)
        return first

    async def _launch(
        self, choice: Choice, run: RunState, first: Event, key: Key | None, here: bool = False, **setup: Any
    ) -> RunState:
        run.setup = self.choices.setup(choice) | setup
        if key:
            key.stamp(run)
        agent = replace(self._agent(choice), **setup.get("settings", {}))
        await self.runner.launch(agent, run, first, here)
        return run

    async def start(
        self,
        request: Request,
        question: str,
        after: str | None,
        key: Key | None,
        files: Sequence[File] = (),
        wanted: Mapping[str, Any] | None = None,
        detached: bool = False,
    ) -> RunState:
        choice = self.choices.choose(wanted or {}, request.state.tools)
        earlier = None
        if after:
            await self.own(request, after)
            earlier = await self._at_rest(after)
        run, first = await begin(self._agent(choice), question, earlier, list(files), **await _caller(request))
        _check_handover(run, earlier, choice)
        return await self._launch(choice, run, first, key, detached=detached)

    async def start_unattended(
        self, request: Request, question: str, history: Sequence[Message], key: Key | None, settings: dict[str, Any]
    ) -> RunState:
        """A run of the default agent for the gateway, whose client cannot approve a doubtful call."""
        choice = self.choices.default
        run, first = await begin(self._agent(choice), question, history, **await _caller(request))
        return await self._launch(
            choice, run, first, key, here=True, detached=False, unattended=True, settings=settings
        )

    async def retry(self, request: Request, id: str, key: Key | None, question: str | None = None) -> RunState:
        await self.own(request, id)
        old = await self._at_rest(id)
        choice = self._choice(request, old)
        first = old.events[0]
        if not isinstance(first, Said):
            raise _conflict("question_refused", f"{old.reason} Ask another.")
        if question is not None:
            check_question(question, None)
            first = await first_event(self._agent(choice), question, first.message.files)
        earlier = await self._at_rest(old.parent) if old.parent else None
        run = RunState(earlier) if earlier else await in_thread(partial(self._with_history_of, old))
        equip(self._agent(choice), run, **await _caller(request))
        _check_handover(run, earlier, choice)
        await self._launch(choice, run, first, key, detached=old.setup.get("detached", False), replaces=old.id)
        if old.pending:  # or the user could approve the same call in both
            with suppress(Conflict):
                await in_thread(partial(self.store.log.append, old, Ended("cancelled", SUPERSEDED)))
        return run

    def _with_history_of(self, old: RunState) -> RunState:
        """A run with no parent may still have a history: one that the gateway got, or that of a deleted turn."""
        beginning = Turns(self.reader.database, old.conversation, only=old.id).beginning(old.id)
        run = RunState(beginning.messages)
        run.conversation = old.conversation
        run.private = beginning.private
        return run

    async def resume(self, request: Request, summary: Summary) -> RunState:
        run = await self._at_rest(summary.id)
        if not can_resume(run):
            advice = "Send a decision on its call" if run.pending else "Retry it, or ask more after it"
            raise HTTPException(409, f"This run is {run.status}, so it cannot be resumed. {advice}.")
        agent = await self._agent_to_go_on(request, run)
        equip(agent, run, deps=await deps_of(request))
        await self.runner.launch(agent, run, RESUMED)
        return run

    async def decide(self, request: Request, summary: Summary, call_id: str, **decision: Any) -> RunState:
        run = await self._at_rest(summary.id)
        check_is_current(run, call_id)
        agent = await self._agent_to_go_on(request, run)
        equip(agent, run, deps=await deps_of(request))
        await self.runner.launch(agent, run, decide(agent, run, call_id, **decision))
        return run


async def _caller(request: Request) -> dict[str, Any]:
    return {"user": request.state.owner or None, "deps": await deps_of(request)}


def _conflict(code: str, message: str, **fields: str) -> HTTPException:
    return HTTPException(409, {"message": message, "code": code, **fields})


def _check_handover(run: RunState, earlier: RunState | None, choice: Choice) -> None:
    """With other tools, the one that handed the conversation over may be allowed no longer."""
    if earlier is None:
        return
    earlier_tools = earlier.setup.get("choice", {}).get("tools")
    if earlier_tools != list(choice.tools):
        run.agent = ""
