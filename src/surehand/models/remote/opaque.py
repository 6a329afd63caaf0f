"""What a provider sends beside a reply and needs back: its reasoning, and signatures over it.

A message keeps this as `{"source": ..., "message": fields, "calls": [fields, ...]}`. Only its source gets it back.
"""

from collections.abc import Sequence
from typing import Any

from ...core.messages import Message
from ...core.values import jsonable

Fields = dict[str, Any]
THOUGHTS = ("reasoning_content", "reasoning", "thinking")  # as DeepSeek and llama.cpp, vLLM, and Ollama name it
SIGNATURE = "extra_content"  # Gemini's
DETAILS = "reasoning_details"  # OpenRouter's
FIELDS = (*THOUGHTS, SIGNATURE, DETAILS)


def gather(fields: Fields, delta: Fields) -> None:
    """Add what one chunk holds for a message or a call."""
    for name in THOUGHTS:
        if isinstance(piece := delta.get(name), str):
            fields[name] = fields.get(name, "") + piece
    if signature := delta.get(SIGNATURE):
        fields[SIGNATURE] = signature
    for piece in delta.get(DETAILS) or ():
        _add_detail(fields.setdefault(DETAILS, []), piece)


def _add_detail(details: list[Fields], piece: Fields) -> None:
    """A block of text streams in pieces, and its signature holds only for the whole."""
    key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    last = details[-1] if details else {}
    is_same_block = all(last.get(name) == piece.get(name) for name in ("type", "index"))
    if not (key and is_same_block):
        details.append(piece)
        return
    joined = (last.get(key) or "") + (piece.get(key) or "")
    last.update({name: value for name, value in piece.items() if value})
    last[key] = joined


def pack(source: str, fields: Fields, calls: Sequence[Fields]) -> Fields:
    if not fields and not any(calls):
        return {}
    return jsonable({"source": source, "message": fields, "calls": calls})


def restore(turn: Fields, message: Message, source: str) -> None:
    """Put the message's fields into its turn of a request, where they came from."""
    if message.opaque.get("source") != source:
        return
    turn.update(message.opaque["message"])
    for call, fields in zip(turn.get("tool_calls", ()), message.opaque["calls"], strict=False):
        call.update(fields)
