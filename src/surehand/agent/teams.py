"""An agent as another's tool, and as the one to take a conversation over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..core.messages import Message, current_turn, finished_calls
from ..core.tools import Tool
from ..support.errors import ToolError, UsageError

if TYPE_CHECKING:
    from .agent import Agent

_QUESTION = {
    "type": "object",
    "properties": {"question": {"type": "string", "minLength": 1, "description": "The whole task, in plain words."}},
    "required": ["question"],
}


@dataclass(frozen=True, eq=False)
class AgentTool(Tool):
    """The loop serves a call to it with a child run, whose events join the parent's log."""

    agent: Any = None


def _name(agent: "Agent") -> str:
    if not agent.name:
        raise UsageError("An agent in a team needs a name. Make it with Agent(name=..., description=...).")
    return re.sub(r"\W+", "_", agent.name)


def as_tool(agent: "Agent") -> AgentTool:
    def ask(question: str) -> str:
        if (run := agent.run(question)).status != "answered":
            raise ToolError(run.reason)
        return run.answer

    reads = all(tool.effects == "read" for tool in agent.tools)
    about = agent.description or agent.instructions[:200] or f"Ask {agent.name}."
    return AgentTool(_name(agent), about, _QUESTION, ask, "read" if reads else None, approval=False, agent=agent)


def transfer_name(agent: "Agent") -> str:
    return f"transfer_to_{_name(agent)}"


def transfer_tool(agent: "Agent") -> Tool:
    about = f"Hand the conversation over to {agent.name}. {agent.description}".strip()
    schema = {"type": "object", "properties": {}}
    return Tool(transfer_name(agent), about, schema, lambda **_: f"{agent.name} takes over.", "read")


def handover(agent: "Agent", messages: Sequence[Message]) -> tuple[str, str] | None:
    """The agent that a finished call has passed the conversation to, and that call's id."""
    targets = {transfer_name(other): other.name for other in agent.handoffs}
    calls = finished_calls(current_turn(messages)) if targets else []
    return next(((targets[call.name], call.id) for call in calls if call.name in targets and not call.error), None)
