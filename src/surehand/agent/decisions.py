"""Turn what the user says of a paused run into an event of its log."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.context import Context
from ..core.events import Decided
from ..core.messages import Call, files_of, open_calls
from ..core.run import SUPERSEDED, Run
from ..support.errors import StaleDecision, ToolError, UsageError
from .teams import AgentTool
from .toolset import Toolset

if TYPE_CHECKING:
    from .agent import Agent


def _waiting(agent: "Agent", run: Run) -> tuple[Run, Call, Toolset]:
    """The run whose own call waits, which may be a child, with that call and its agent's tools."""
    call, toolset = open_calls(run.messages)[0], agent._team().get(run.agent, agent)._toolset
    if isinstance(tool := toolset.tools.get(call.name), AgentTool) and call.id in run._children:
        return _waiting(tool.agent, run._children[call.id])
    return run, call, toolset


def needs_result(agent: "Agent", run: Run) -> bool:
    """Whether the run waits on a call that approval cannot carry out, since its tool has no function."""
    if not run._pending:
        return False
    _, call, toolset = _waiting(agent, run)
    return call.name in toolset.tools and toolset.tools[call.name].function is None


def check_is_current(run: Run, named: str | None) -> Call:
    """The pending call, if the decision is for it. One that names no call can only be the run's first."""
    if run.reason == SUPERSEDED:
        raise StaleDecision(f"{SUPERSEDED} Its call can no longer be decided. Ask for it again.")
    decided = any(isinstance(event, Decided) for event in run.events)
    if not run._pending:
        state = "Its call was already decided" if decided else "It has no call to decide"
        raise StaleDecision(f"This run is {run.status}, not paused. {state}. To ask more, use run(..., after=run).")
    [pending] = run._pending
    now = f"The run now waits on {pending}. To decide that, name its id: {pending.id}."
    if named is None and decided:
        raise StaleDecision(f"This run has had a decision already, so a further one must name its call. {now}")
    if named not in (None, pending.id):
        raise StaleDecision(f"The call {str(named)[:100]!r} was already decided, or is not this run's. {now}")
    return pending


def decide(
    agent: "Agent",
    run: Run,
    call: str | None = None,
    approve: bool | None = None,
    arguments: Mapping[str, Any] | None = None,
    results: Mapping[str, Any] | None = None,
) -> Decided:
    """`call` is the id of the pending call that the decision is for."""
    pending = check_is_current(run, call)
    run, waiting, toolset = _waiting(agent, run)
    if (tool := toolset.tools.get(waiting.name)) is None:
        raise UsageError(f"This agent has no tool {waiting.name!r}. Resume the run on the agent that began it.")
    if results and pending.id in results:
        return Decided(replace(waiting, result=results[pending.id]), "answered")
    if approve is False:
        return Decided(waiting, "rejected")
    if not (tool.function and (approve is True or arguments is not None)):
        verdicts = "True or False" if tool.function else "False"
        raise UsageError(f"{run.reason} Pass approve={verdicts}, or results={{{pending.id!r}: value}}.")
    if arguments is not None:
        waiting = replace(waiting, arguments=tool.mend(waiting.arguments | dict(arguments)))
        try:
            toolset.bind(waiting, Context(files=files_of(run.messages)))
        except ToolError as error:
            raise UsageError(f"{error}. The run is still paused.") from error
    return Decided(waiting, "approved")
