"""Turn what the user says of a paused run into an event of its log."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.errors import ToolError, UsageError
from ..core.events import Decided
from ..core.messages import files_of, open_calls
from ..core.run import Run
from ..core.tools import Context
from .teams import AgentTool

if TYPE_CHECKING:
    from .agent import Agent


def decide(
    agent: "Agent",
    run: Run,
    approve: bool | None = None,
    arguments: Mapping[str, Any] | None = None,
    results: Mapping[str, Any] | None = None,
) -> Decided:
    if not run.pending:
        raise UsageError(f"This run is {run.status}, not paused. To ask more, use run(..., after=run).")
    call, toolset = open_calls(run.messages)[0], agent._team().get(run.agent, agent)._toolset
    if (tool := toolset.tools.get(call.name)) is None:
        raise UsageError(f"This agent has no tool {call.name!r}. Resume the run on the agent that began it.")
    if isinstance(tool, AgentTool) and call.id in run._children:
        return decide(tool.agent, run._children[call.id], approve, arguments, results)
    if results and call.id in results:
        return Decided(replace(call, result=results[call.id]), "answered")
    if approve is False:
        return Decided(call, "rejected")
    if not (tool.function and (approve is True or arguments is not None)):
        raise UsageError(f"{run.reason} Pass approve=True or False, or results={{{call.id!r}: value}}.")
    if arguments is not None:
        call = replace(call, arguments=tool.mend(call.arguments | dict(arguments)))
        try:
            toolset.bind(call, Context(files=files_of(run.messages)))
        except ToolError as error:
            raise UsageError(f"{error}. The run is still paused.") from error
    return Decided(call, "approved")
