"""The body of a request, in OpenAI's shape or in Ollama's."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from ...core.media import Image
from ...core.messages import Call, Message, files_of
from ...core.model import Request
from ...core.tools import Tool
from ...formats.chat import plain_turns
from ...formats.profiles import PROMPTED
from ...support.errors import UsageError
from ...support.schema import Schema, map_children
from . import opaque
from .discovery import Server

MAX_IMAGES = 4
NO_WORDS = "…"  # in a turn that the model left empty, which some servers refuse
# A server tokenises the whole prompt, so only a changed spelling keeps a tag in foreign text from acting as one.
_TAG = re.compile(
    r"<(?=[|｜][^<>\s]{1,40}[|｜]>|/?(?:tool_call|tool_response|think|start_of_turn|end_of_turn)>)"
    r"|\[(?=/?(?:INST|TOOL_CALLS|TOOL_RESULTS)\])"
)
_LIMITS = (
    "pattern",
    "format",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "default",
)


def defuse(text: str) -> str:
    return _TAG.sub("\\g<0>\u200b", text)


def _safe_name(name: str) -> str:
    """The name as every server accepts it."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


def aliases(tools: Sequence[Tool]) -> dict[str, str]:
    """A distinct name for each tool that every server accepts. Names that are fine stay."""
    names = {tool.name: tool.name for tool in tools if tool.name == _safe_name(tool.name)}
    for tool in tools:
        if tool.name in names:
            continue
        stem = _safe_name(tool.name)[:58]  # leaves room for a number
        alias = stem
        number = 1
        while alias in names.values():
            number += 1
            alias = f"{stem}_{number}"
        names[tool.name] = alias
    return names


def make_body(request: Request, server: Server, native: bool, options: dict[str, Any]) -> dict[str, Any]:
    """With `native`, the tools go in the body's own field. Without it, they go in the prompt."""
    body: dict[str, Any] = {"model": server.name, "stream": True}
    if native:
        names = aliases(request.tools)
        body["messages"] = [_native_turn(message, names, server) for message in request.messages]
        if request.callable:
            body["tools"] = [_native_tool(tool, names[tool.name], server.ollama) for tool in request.callable]
    else:
        body["messages"] = plain_turns(request.messages, request.callable, PROMPTED, defuse)
    for turn in body["messages"]:
        if turn["role"] == "assistant" and not (turn["content"] or "tool_calls" in turn):
            turn["content"] = NO_WORDS
    if server.sees_images:
        _add_images(body["messages"], request, server.ollama)

    sampling: dict[str, Any] = {"temperature": 0, **options}
    own_limit = sampling.pop("max_tokens", None) or request.max_tokens
    max_tokens = min(request.max_tokens, own_limit)
    sampling.update(request.sampling)
    if request.stop:
        sampling["stop"] = list(request.stop)
    if server.ollama:
        return body | _ollama_fields(request, server, max_tokens, sampling)
    return body | _openai_fields(request, server, max_tokens, has_tools="tools" in body) | sampling


def _ollama_fields(request: Request, server: Server, max_tokens: int, sampling: dict[str, Any]) -> dict[str, Any]:
    """For Ollama's own API, because its /v1 can neither set the context nor refuse to cut the prompt."""
    if "logit_bias" in sampling:
        raise UsageError("logit_bias: Ollama has no such option. Leave it out.")
    options = {"num_ctx": server.context, "num_predict": max_tokens} | sampling
    fields: dict[str, Any] = {"truncate": False, "shift": False, "think": False}
    for key in ("think", "keep_alive"):
        if key in options:
            fields[key] = options.pop(key)
    fields["options"] = options
    if request.output:
        fields["format"] = request.output
    return fields


def _openai_fields(request: Request, server: Server, max_tokens: int, *, has_tools: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"max_tokens": max_tokens, "stream_options": {"include_usage": True}}
    if request.must_call and has_tools:
        fields["tool_choice"] = "required"
    if server.switches_thinking:
        fields["chat_template_kwargs"] = {"enable_thinking": False}
    if request.output:
        fields["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": request.output}}
    return fields


def _native_tool(tool: Tool, name: str, ollama: bool) -> dict[str, Any]:
    function = tool.spec["function"] | {"name": name}
    if ollama:
        function["parameters"] = _limits_in_words(function["parameters"])
    return {"type": "function", "function": function}


def _limits_in_words(node: Schema) -> Schema:
    """Ollama drops these keywords, and keeps descriptions."""
    if limits := ", ".join(f"{key}: {node[key]}" for key in _LIMITS if key in node):
        description = f"{node.get('description', '')} ({limits})"
        node = node | {"description": description.strip()}
    return map_children(node, _limits_in_words)


def _native_turn(message: Message, names: dict[str, str], server: Server) -> dict[str, Any]:
    role = "user" if message.role == "note" else message.role
    turn: dict[str, Any] = {"role": role, "content": defuse(message.text)}
    for call in message.calls:
        name = names.get(call.name) or _safe_name(call.name) or "unnamed"
        if message.role != "tool":
            turn.setdefault("tool_calls", []).append(_native_call(call, name, server.ollama))
            continue
        turn["tool_call_id"] = _short_id(call)
        if server.ollama:
            turn["tool_name"] = name
    opaque.restore(turn, message, server.source)
    return turn


def _short_id(call: Call) -> str:
    """Nine letters and digits. Mistral's API and templates take nothing else, and all other servers take these."""
    digest = hashlib.sha256(call.id.encode(errors="replace")).digest()
    return base64.b32encode(digest).decode()[:9]


def _native_call(call: Call, name: str, ollama: bool) -> dict[str, Any]:
    arguments = call.arguments if ollama else json.dumps(call.arguments, ensure_ascii=False)
    return {"id": _short_id(call), "type": "function", "function": {"name": name, "arguments": arguments}}


def _add_images(turns: list[dict[str, Any]], request: Request, ollama: bool) -> None:
    """Each of the latest attached pictures joins the first user's turn that names it."""
    attached = files_of([message for message in request.messages if message.role == "user"])
    images = [file for file in attached if isinstance(file, Image) and file.path.is_file()]
    waiting = images[-MAX_IMAGES:]
    for turn in turns:
        if turn["role"] != "user":
            continue
        named = [image for image in waiting if image.handle in turn["content"]]
        if not named:
            continue
        waiting = [image for image in waiting if image not in named]
        urls = [image.data_url() for image in named]
        if ollama:
            turn["images"] = [url.partition(",")[2] for url in urls]
        else:
            parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
            turn["content"] = [{"type": "text", "text": turn["content"]}, *parts]
