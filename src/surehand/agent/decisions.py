"""Turn what the user says of a paused run into an event of its log."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..core.context import Context
from ..core.events import Decided
from ..core.messages import Call, files_of, open_calls
from ..core.run_state import SUPERSEDED, RunState
from ..core.tools import Tool
from ..support.errors import StaleDecision, ToolError, UsageError
from .config import AgentConfig
from .teams import AgentTool
from .toolset import Toolset


class OpenCall(NamedTuple):
    run: RunState  # whose own call it is, which may be a child
    call: Call
    toolset: Toolset

    @property
    def tool(self) -> Tool | None:
        return self.toolset.tools.get(self.call.name)


def open_call(agent: AgentConfig, run: RunState) -> OpenCall:
    """The call that a run is in, or waits on."""
    own = OpenCall(run, open_calls(run.messages)[0], agent.member(run.agent).toolset)
    if isinstance(own.tool, AgentTool) and own.call.id in run.children:
        return open_call(own.tool.agent.config, run.children[own.call.id])
    return own


def needs_result(agent: AgentConfig, run: RunState) -> bool:
    """Whether the run waits on a call that approval cannot carry out, since its tool has no function."""
    if not run.pending:
        return False
    tool = open_call(agent, run).tool
    return tool is not None and tool.function is None


def check_is_current(run: RunState, named: str | None) -> Call:
    """The pending call, if the decision is for it. One that names no call can only be the run's first."""
    if run.reason == SUPERSEDED:
        raise StaleDecision(f"{SUPERSEDED} Its call can no longer be decided. Ask for it again.")
    had_decision = any(isinstance(event, Decided) for event in run.events)
    pending = run.pending
    if pending is None:
        state = "Its call was already decided" if had_decision else "It has no call to decide"
        raise StaleDecision(f"This run is {run.status}, not paused. {state}. To ask more, use run(..., after=run).")
    now = f"The run now waits on {pending}. To decide that, name its id: {pending.id}."
    if named is None and had_decision:
        raise StaleDecision(f"This run has had a decision already, so a further one must name its call. {now}")
    if named not in (None, pending.id):
        raise StaleDecision(f"The call {str(named)[:100]!r} was already decided, or is not this run's. {now}")
    return pending


def decide(
    agent: AgentConfig,
    run: RunState,
    call_id: str | None = None,
    approve: bool | None = None,
    arguments: Mapping[str, Any] | None = None,
    results: Mapping[str, Any] | None = None,
) -> Decided:
    """`call_id` names the pending call that the decision is for."""
    pending = check_is_current(run, call_id)
    waiting = open_call(agent, run)
    call = waiting.call
    tool = waiting.tool
    if tool is None:
        raise UsageError(f"This agent has no tool {call.name!r}. Resume the run on the agent that began it.")
    if results and pending.id in results:
        return Decided(replace(call, result=results[pending.id]), "answered")
    if approve is False:
        return Decided(call, "rejected")

    is_approved = approve is True or arguments is not None
    if not is_approved or tool.function is None:
        verdicts = "True or False" if tool.function else "False"
        raise UsageError(f"{waiting.run.reason} Pass approve={verdicts}, or results={{{pending.id!r}: value}}.")
    if arguments is None:
        return Decided(call, "approved")

    edited = replace(call, arguments=tool.mend(call.arguments | dict(arguments)))
    try:
        waiting.toolset.bind(edited, Context(files=files_of(waiting.run.messages)))
    except ToolError as error:
        raise UsageError(f"{error}. The run is still paused.") from error
    return Decided(edited, "approved")
