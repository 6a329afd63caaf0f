"""Write a conversation as plain role-and-content turns, with calls in the model's own syntax."""

import datetime
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..core.messages import Call, Message
from ..core.tools import Tool
from . import compact
from .jinja import Turn
from .profiles import Profile

_TOOLS = """You are an assistant with tools. When the request needs them, call one or more; otherwise just answer.

Their signatures are within <tools></tools> XML tags:
<tools>
{}
</tools>

For each tool call, write a JSON object with the function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>"""


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _tool_turns(tools: Sequence[Tool], profile: Profile, defuse: Callable[[str], str]) -> list[dict[str, str]]:
    turns, plain = [], []
    for tool in tools:
        if interpreter := profile.interprets(tool.name, tool.parameters.get("properties", ())):
            turns.append({"role": interpreter.tools_role, "content": defuse(tool.description)})
        else:
            plain.append(tool.spec["function"])
    return turns + [{"role": profile.tools_role, "content": defuse(json.dumps(plain, ensure_ascii=False))}] * bool(
        plain
    )


def spec_text(tool: Tool) -> str:
    return json.dumps(tool.spec, ensure_ascii=False)


def message_turns(messages: Sequence[Message], profile: Profile, defuse: Callable[[str], str]) -> list[dict[str, str]]:
    """`defuse` is applied to all text that is not ours, so that none of it acts as a tag."""
    turns: list[dict[str, str]] = []
    for message in messages:
        role: str = "user" if message.role == "note" else message.role
        text = defuse(message.text)
        if message.role == "tool":
            special = message.calls and profile.interprets(message.calls[0].name, message.calls[0].arguments)
            role, text = (special or profile).result_role, profile.result_format.format(text)
        elif message.calls:
            calls = [profile.write(Call(defuse(c.name), map_text(c.arguments, defuse))) for c in message.calls]
            text = "\n".join(filter(None, [text, *calls]))
        # Many templates demand that roles alternate, and results of one step belong in one turn.
        if turns and turns[-1]["role"] == role and (role != "tool" or profile.result_format != "{}"):
            turns[-1]["content"] += "\n" + text
        else:
            turns.append({"role": role, "content": text})
    return turns


def native_turns(messages: Sequence[Message], defuse: Callable[[str], str]) -> list[Turn]:
    """For a template that writes calls and results itself."""
    turns: list[Turn] = []
    ids: dict[str, str] = {}  # some templates demand nine letters and digits
    for message in messages:
        turn: Turn = {"role": "user" if message.role == "note" else message.role, "content": defuse(message.text)}
        for call in message.calls:
            id = ids.setdefault(call.id, f"call{len(ids):05d}")
            function = {"name": defuse(call.name), "arguments": map_text(call.arguments, defuse)}
            if message.role == "tool":
                turn |= {"tool_call_id": id, "name": function["name"]}
            else:
                turn.setdefault("tool_calls", []).append({"id": id, "type": "function", "function": function})
        both_are_text = bool(turns) and turns[-1].keys() == turn.keys() == {"role", "content"}
        if both_are_text and turns[-1]["role"] == turn["role"]:
            turns[-1]["content"] += "\n" + turn["content"]
        else:
            turns.append(turn)
    return turns


def alternating(turns: list[Turn]) -> list[Turn]:
    """For a template which demands an answer between each two turns of the user."""
    silence = {"role": "assistant", "content": "..."}
    mended: list[Turn] = []
    for turn in turns:
        follows_calls = bool(mended) and (mended[-1]["role"] == "tool" or "tool_calls" in mended[-1])
        if turn["role"] == "user" and follows_calls:
            mended.append(silence)
        mended.append(silence if turn == {"role": "assistant", "content": ""} else turn)
    return mended


def without_varying(messages: Sequence[Message], varying: str) -> Sequence[Message]:
    system, *rest = messages
    if not varying or system.role != "system":
        return messages
    fixed = system.text.replace(varying, "", 1).strip()
    return [replace(system, text=fixed), *rest] if fixed else rest


def with_preface(messages: Sequence[Message], preface: str) -> Sequence[Message]:
    """Before the first question. A template puts the tools after the system message, and they must stay cached."""
    first = next(index for index, message in enumerate(messages) if message.role != "system")
    return [*messages[:first], Message("note", f"{preface}\n"), *messages[first:]]


def _with_compact_head(
    turns: list[dict[str, str]], listing: str, today: datetime.date | None, profile: Profile
) -> list[dict[str, str]]:
    instructions = turns.pop(0)["content"] if turns[0]["role"] == "system" else ""
    head = "\n\n".join(filter(None, [listing, instructions, compact.date_line(today) if today else ""]))
    return [{"role": "system", "content": head + profile.bare}, *turns] if head else turns


def plain_turns(
    messages: Sequence[Message],
    tools: Sequence[Tool],
    profile: Profile,
    defuse: Callable[[str], str],
    today: datetime.date | None = None,
) -> list[dict[str, str]]:
    if today and not profile.compact:
        messages = with_preface(messages, f"({compact.date_line(today)})")
    if profile.is_derived:
        return native_turns(messages, defuse)
    turns = message_turns(messages, profile, defuse)
    if profile.compact:
        return _with_compact_head(turns, defuse(compact.tool_list(tools)) if tools else "", today, profile)
    additions = [profile.guidance] if tools and profile.guidance else []
    if profile.tools_role:
        after_system = int(turns[0]["role"] == "system")
        turns[after_system:after_system] = _tool_turns(tools, profile, defuse)
    elif tools and not profile.lists_tools:
        additions.append(_TOOLS.format("\n".join(defuse(spec_text(tool)) for tool in tools)))
    if additions:
        given = [turns.pop(0)["content"]] if turns[0]["role"] == "system" else []
        turns.insert(0, {"role": "system", "content": "\n\n".join(given + additions)})
    return turns
