"""Some clients, as Qwen-Agent by default, send no `tools`: they list them in the prompt and read calls from the text.

Such a request becomes an ordinary one, since tags in a client's text never act as the model's own.
"""

import json
from typing import Any

from ...core.openai import call_to_openai
from ...core.tools import Tool
from ...formats.reader import read_reply


def _listing(system: str) -> tuple[str, str] | None:
    """The lines that list the tools, and the instructions around their section."""
    before, opened, rest = system.partition("<tools>\n{")
    lines, closed, rest = rest.partition("}\n</tools>")
    _, shown, after = rest.rpartition("</tool_call>")
    if not (opened and closed and shown):
        return None
    return f"{{{lines}}}", (before.partition("# Tools\n")[0] + after).strip()


def _results(text: str) -> tuple[list[str], str]:
    """The results in a user's message, and the text that is left."""
    results = []
    *parts, last = text.split("</tool_response>")
    left = []
    for part in parts:
        before, opened, result = part.partition("<tool_response>")
        left.append(before)
        if opened:
            results.append(result.removeprefix("\n").removesuffix("\n"))
    return results, "".join([*left, last]).strip()


def lift(messages: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The request's `messages` and `tools`, or `None` if it is not of this kind."""
    system = messages[0].get("content")
    if messages[0].get("role") != "system" or not isinstance(system, str):
        return None
    if (listing := _listing(system)) is None:
        return None
    lines, instructions = listing
    try:
        specs = [json.loads(line) for line in lines.splitlines()]
        tools = [Tool.from_schema(spec) for spec in specs]
    except (TypeError, ValueError, AttributeError):
        return None
    lifted: list[dict[str, Any]] = [{"role": "system", "content": instructions}] if instructions else []
    for message in messages[1:]:
        text = message["content"] if isinstance(message.get("content"), str) else ""
        results, left = _results(text)
        if message.get("role") == "assistant" and (reply := read_reply(text, tools)).calls:
            message = {"role": "assistant", "content": reply.text, "tool_calls": list(map(call_to_openai, reply.calls))}
        elif lifted and "tool_calls" in lifted[-1] and results:
            lifted += [{"role": "tool", "content": result} for result in results[: len(lifted[-1]["tool_calls"])]]
            message = {"role": "user", "content": left}
        if message.get("content") or "tool_calls" in message:
            lifted.append(message)
    return {"messages": lifted, "tools": specs} if lifted else None
