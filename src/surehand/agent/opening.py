"""How a run begins or is taken up again, before the loop has it."""

from collections.abc import Sequence
from typing import Any

from ..core.events import Ended, Event, Notice, Said
from ..core.media import File, attach
from ..core.messages import Message
from ..core.openai import from_openai
from ..core.run import Run, state_of
from ..core.run_state import SUPERSEDED, RunState, owner_of
from ..core.values import clean
from ..support.errors import UsageError
from ..support.threads import in_thread
from .attachments import mention
from .config import AgentConfig
from .filters import Refused, filtered

RESUMED = Notice("The run was resumed.")  # its place in the log fences off any other writer


def check_question(question: str, after: Any) -> None:
    if not isinstance(question, str) or not question.strip():
        raise UsageError(f"The question must be some text, not {question!r}.")
    if not isinstance(after, Run | RunState | str | list | tuple | None):
        raise UsageError("after= takes an earlier Run, its id, or a list of messages in OpenAI's format.")


async def begin(
    agent: AgentConfig, question: str, after: Any = None, files: Any = (), **options: Any
) -> tuple[RunState, Event]:
    """A new run, and its first event, which is not logged yet. `options` are those of `equip`."""
    check_question(question, after)
    earlier = await _earlier(agent, after)
    run = RunState(earlier)
    equip(agent, run, **options)
    run.setup = dict(agent.setup)
    if run.output_type:
        run.setup["typed"] = True
    if not isinstance(files, list | tuple):
        files = [files]
    first = await first_event(agent, question, [attach(file) for file in files])
    if isinstance(earlier, RunState) and run.cancels_parent:
        _cancel(earlier)
    return run, first


async def _earlier(agent: AgentConfig, after: Any) -> RunState | tuple[Message, ...]:
    if isinstance(after, list | tuple | None):
        return from_openai(after or ())
    run = await _find(agent, after)
    store = agent.store
    if store is None:
        return run
    # A run may have gone on elsewhere since this object was made, and the next turn must know what it did.
    if await in_thread(lambda: store.log.length(run.id)) <= len(run.events):
        return run
    current = await _find(agent, run.id)
    current.live = run.live
    return current


def _cancel(earlier: RunState) -> None:
    """The new turn is told that the open calls did not run. A store records the same with that turn's first event."""
    if earlier.lease:
        raise UsageError(f"Run {earlier.id} is still going. Wait for its end or stop it, and then ask again.")
    earlier.append(Ended("cancelled", SUPERSEDED))


async def _find(agent: AgentConfig, run: Run | RunState | str) -> RunState:
    if isinstance(run, RunState):
        return run
    if isinstance(run, Run):
        return state_of(run)
    store = agent.store
    if store is None:
        raise UsageError("To find a run by its id, make the agent with store=.")
    return await in_thread(lambda: store.log.load(run))


async def reopen(agent: AgentConfig, run: Run | str, **options: Any) -> RunState:
    """An earlier run, ready to go on. `options` are those of `equip`."""
    state = await _find(agent, run)
    equip(agent, state, **options)
    if not state.setup.get("typed"):
        return state
    if not state.output_type:
        raise UsageError("This run was asked for a typed answer, and a store keeps no types. Pass output= again.")
    if state.status == "answered":
        state.output = state.output_type.parse(state.answer)
    return state


def equip(agent: AgentConfig, run: RunState, output: Any = None, user: Any = None, deps: Any = None) -> None:
    """Give a run what its log cannot hold."""
    if user is not None:
        owner = owner_of(user)
        if run.owner not in ("", owner):
            raise UsageError("That run belongs to another user. Pass its own user, or start a new conversation.")
        run.owner = owner
        run.live.user = user
    if deps is not None:
        run.live.deps = deps
    if not output and not run.output_type:
        output = agent.output
    if output is not None:
        from .output import Output  # noqa: PLC0415 (pydantic is slow to import)

        run.output_type = Output(output)


def can_resume(run: RunState) -> bool:
    """Whether it goes on with no decision. A run whose question was refused has nothing to go on from."""
    if run.status not in ("cancelled", "failed"):
        return False
    return isinstance(run.events[0], Said) and run.reason != SUPERSEDED


async def first_event(agent: AgentConfig, question: str, files: Sequence[File]) -> Event:
    try:
        question = await filtered(clean(question), agent.on_question)
    except Refused as error:
        return Ended("failed", f"The question was refused: {error}")
    return Said(Message("user", "\n".join([question, *map(mention, files)]), files=tuple(files)))
