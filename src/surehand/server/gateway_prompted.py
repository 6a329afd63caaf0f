"""Some clients, as Qwen-Agent by default, send no `tools`: they list them in the prompt and read calls from the text.

Such a request becomes an ordinary one, since tags in a client's text never act as the model's own.
"""

import json
import re
from typing import Any

from ..core.openai import call_to_openai
from ..core.tools import Tool
from ..formats.reader import read_reply

_LISTING = re.compile(r"(?:# Tools\n.*?)?<tools>\n(\{.*?\})\n</tools>.*</tool_call>", re.DOTALL)
_RESULT = re.compile(r"<tool_response>\n?(.*?)\n?</tool_response>", re.DOTALL)


def lift(messages: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The request's `messages` and `tools`, or `None` if it is not of this kind."""
    system = messages[0].get("content")
    if not (messages[0].get("role") == "system" and isinstance(system, str) and "</tool_call>" in system):
        return None
    try:
        listing: Any = _LISTING.search(system[:200_000])
        specs = [json.loads(line) for line in listing[1].splitlines()]
        tools = [Tool.from_schema(spec) for spec in specs]
    except (TypeError, ValueError, AttributeError):
        return None
    instructions = system.replace(listing[0], "").strip()
    lifted: list[dict[str, Any]] = [{"role": "system", "content": instructions}] if instructions else []
    for message in messages[1:]:
        text = message["content"] if isinstance(message.get("content"), str) else ""
        if message.get("role") == "assistant" and (reply := read_reply(text, tools)).calls:
            message = {"role": "assistant", "content": reply.text, "tool_calls": list(map(call_to_openai, reply.calls))}
        elif lifted and "tool_calls" in lifted[-1] and (results := _RESULT.findall(text)):
            lifted += [{"role": "tool", "content": result} for result in results[: len(lifted[-1]["tool_calls"])]]
            message = {"role": "user", "content": _RESULT.sub("", text).strip()}
        if message.get("content") or "tool_calls" in message:
            lifted.append(message)
    return {"messages": lifted, "tools": specs} if lifted else None
