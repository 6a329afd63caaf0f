"""Let tools tell the model what bears on a question, before its first reply."""

from ..core.context import Context
from ..core.events import Said
from ..core.messages import Message
from ..core.tools import Tool
from ..core.values import clean
from ..support.threads import in_thread


async def brief(tools: tuple[Tool, ...], context: Context) -> Said | None:
    """One note for all. It follows the question, so the cached prefix stays valid."""
    briefings = {tool: tool.briefing for tool in tools if tool.briefing}
    if not briefings:
        return None
    texts = await in_thread(lambda: {tool: briefing(context) for tool, briefing in briefings.items()})
    texts = {tool: text for tool, text in texts.items() if text}
    if not texts:
        return None
    is_private = any(tool.exposure == "private" for tool in texts)
    return Said(Message("note", clean("\n".join(texts.values()))), private=is_private)
