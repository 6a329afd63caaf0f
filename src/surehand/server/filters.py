"""The served agent's filters, for the gateway's requests, which bring their own history and may name a bare model."""

from collections.abc import Iterable
from dataclasses import replace

from ..agent.config import AgentConfig
from ..agent.filters import Refused, filtered
from ..core.messages import Message
from ..support.errors import UsageError


async def filtered_questions(agent: AgentConfig, messages: Iterable[Message]) -> tuple[Message, ...]:
    """A client sends its earlier questions again as it wrote them, so each passes `on_question` again."""
    passed = []
    for message in messages:
        if message.role in ("user", "note"):
            try:
                message = replace(message, text=await filtered(message.text, agent.on_question))
            except Refused as error:
                raise UsageError(f"The question was refused: {error}") from error
        passed.append(message)
    return tuple(passed)
