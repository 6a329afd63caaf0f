"""An agent as another's tool, and as the one to take a conversation over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.events import HandedOver
from ..core.messages import Message, current_turn, finished_calls
from ..core.tools import Effects, Tool
from ..support.errors import ToolError, UsageError
from .config import AgentConfig, Member

_QUESTION = {
    "type": "object",
    "properties": {"question": {"type": "string", "minLength": 1, "description": "The whole task, in plain words."}},
    "required": ["question"],
}


@dataclass(frozen=True, eq=False)
class AgentTool(Tool):
    """The loop serves a call to it with a child run, whose events join the parent's log."""

    agent: Member = field(kw_only=True)


def _tool_name(config: AgentConfig) -> str:
    if not config.name:
        raise UsageError("An agent in a team needs a name. Make it with Agent(name=..., description=...).")
    return re.sub(r"\W+", "_", config.name)


def as_tool(agent: Member) -> AgentTool:
    def ask(question: str) -> str:
        run = agent.run(question)
        if run.status != "answered":
            raise ToolError(run.reason)
        return run.answer

    config = agent.config
    only_reads = all(tool.effects == "read" for tool in config.tools)
    effects: Effects | None = "read" if only_reads else None
    about = config.description or config.fixed_instructions[:200] or f"Ask {config.name}."
    return AgentTool(_tool_name(config), about, _QUESTION, ask, effects, approval=False, agent=agent)


def transfer_name(config: AgentConfig) -> str:
    return f"transfer_to_{_tool_name(config)}"


def transfer_tool(config: AgentConfig) -> Tool:
    about = f"Hand the conversation over to {config.name}. {config.description}".strip()
    schema = {"type": "object", "properties": {}}
    return Tool(transfer_name(config), about, schema, lambda **_: f"{config.name} takes over.", "read")


def handover(config: AgentConfig, messages: Sequence[Message]) -> HandedOver | None:
    """The event, if a finished call has passed the conversation on."""
    if not config.handoffs:
        return None
    targets = {transfer_name(other.config): other.config.name for other in config.handoffs}
    for call in finished_calls(current_turn(messages)):
        if call.name in targets and not call.error:
            return HandedOver(targets[call.name], call.id)
    return None
