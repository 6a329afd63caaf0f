"""Requests and streamed replies in OpenAI's shape, and in Ollama's."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.events import Usage
from ...core.media import Image
from ...core.messages import files_of
from ...core.model import Request
from ...core.tools import Tool
from ...formats.chat import plain_turns
from ...formats.profiles import PROMPTED
from ...support.schema import Schema, map_children
from .discovery import Server

MAX_IMAGES = 4
# A server tokenises the whole prompt, so only a changed spelling keeps a tag in foreign text from acting as one.
_TAG = re.compile(
    r"<(?=[|｜][^<>\s]{1,40}[|｜]>|/?(?:tool_call|tool_response|think|start_of_turn|end_of_turn)>)|\[(?=/?(?:INST|TOOL_CALLS|TOOL_RESULTS)\])"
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


def aliases(tools: Sequence[Tool]) -> dict[str, str]:
    """A distinct name for each tool that every server accepts. Names that are fine stay."""
    names = {tool.name: tool.name for tool in tools if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool.name)}
    for tool in tools:
        if tool.name not in names:
            alias = stem = re.sub(r"[^A-Za-z0-9_-]", "_", tool.name)[:58]
            number = 1
            while alias in names.values():
                alias = f"{stem}_{(number := number + 1)}"
            names[tool.name] = alias
    return names


def _limits_in_words(node: Schema) -> Schema:
    """Ollama drops these keywords, and keeps descriptions."""
    if limits := ", ".join(f"{key}: {node[key]}" for key in _LIMITS if key in node):
        node = node | {"description": f"{node.get('description', '')} ({limits})".strip()}
    return map_children(node, _limits_in_words)


def _native_turns(request: Request, names: dict[str, str], ollama: bool) -> list[dict[str, Any]]:
    turns = []
    for message in request.messages:
        turn: dict[str, Any] = {
            "role": "user" if message.role == "note" else message.role,
            "content": defuse(message.text),
        }
        for call in message.calls:
            name = names.get(call.name) or re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
            if message.role == "tool":
                turn |= {"tool_call_id": call.id} | ({"tool_name": name} if ollama else {})
            else:
                arguments = call.arguments if ollama else json.dumps(call.arguments, ensure_ascii=False)
                function = {"name": name, "arguments": arguments}
                turn.setdefault("tool_calls", []).append({"id": call.id, "type": "function", "function": function})
        turns.append(turn)
    return turns


def _add_images(turns: list[dict[str, Any]], request: Request, ollama: bool) -> None:
    """Each of the latest attached pictures joins the first user's turn that names it."""
    attached = files_of([message for message in request.messages if message.role == "user"])
    left = [file for file in attached if isinstance(file, Image) and file.path.is_file()][-MAX_IMAGES:]
    for turn in turns:
        if turn["role"] == "user" and (own := [image for image in left if image.handle in turn["content"]]):
            urls, left = [image.data_url() for image in own], [image for image in left if image not in own]
            if ollama:
                turn["images"] = [url.partition(",")[2] for url in urls]
            else:
                parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
                turn["content"] = [{"type": "text", "text": turn["content"]}, *parts]


def make_body(request: Request, server: Server, native: bool, options: dict[str, Any]) -> dict[str, Any]:
    body: dict[str, Any] = {"model": server.name, "stream": True}
    if native:
        names = aliases(request.tools)
        body["messages"] = _native_turns(request, names, server.ollama)
        for tool in request.callable:
            function = tool.spec["function"] | {"name": names[tool.name]}
            if server.ollama:
                function["parameters"] = _limits_in_words(function["parameters"])
            body.setdefault("tools", []).append({"type": "function", "function": function})
    else:
        body["messages"] = plain_turns(request.messages, request.callable, PROMPTED, defuse)
    if server.sees_images:
        _add_images(body["messages"], request, server.ollama)
    limit = min(request.max_tokens, options.get("max_tokens") or request.max_tokens)
    options = {"temperature": 0} | {key: value for key, value in options.items() if key != "max_tokens"}
    options |= request.sampling
    options |= {"stop": list(request.stop)} if request.stop else {}
    if server.ollama:  # its /v1 can neither set the context nor refuse to cut the prompt
        body |= {"truncate": False, "shift": False, "think": False}
        body |= {key: options.pop(key) for key in ("think", "keep_alive") if key in options}
        body["options"] = {"num_ctx": server.context, "num_predict": limit} | options
        return body | ({"format": request.output} if request.output else {})
    body |= {"max_tokens": limit, "stream_options": {"include_usage": True}}
    if request.must_call and "tools" in body:
        body["tool_choice"] = "required"
    if server.switches_thinking:
        body["chat_template_kwargs"] = {"enable_thinking": False}
    if request.output:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": request.output},
        }
    return body | options


@dataclass
class Fragment:
    id: str | None
    index: int | None
    name: str = ""
    arguments: str = ""


@dataclass
class Collector:
    """Joins the chunks of one reply."""

    text: list[str] = field(default_factory=list)
    calls: list[Fragment] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    finish: str | None = None

    def add(self, chunk: dict[str, Any]) -> str:
        """Returns the chunk's text. Reasoning fields are left out."""
        choice = (chunk.get("choices") or [chunk])[0]
        delta = choice.get("delta") or choice.get("message") or {}
        self.finish = choice.get("finish_reason") or chunk.get("done_reason") or self.finish
        if chunk.get("done") or ("choices" in chunk and "delta" not in choice and "message" in choice):
            self.finish = self.finish or "stop"
        if usage := chunk.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            self.usage = Usage(usage.get("prompt_tokens") or 0, cached, usage.get("completion_tokens") or 0)
        elif "eval_count" in chunk:
            self.usage = Usage(chunk.get("prompt_eval_count", 0), 0, chunk["eval_count"])
        for part in delta.get("tool_calls") or ():
            self._add_call(part.get("id"), part.get("index"), part.get("function") or {})
        self.text.append(text := delta.get("content") or "")
        return text

    def _add_call(self, id: str | None, index: int | None, function: dict[str, Any]) -> None:
        name, arguments = function.get("name") or "", function.get("arguments")
        same = (c for c in reversed(self.calls) if (not id or c.id in (id, None)) and index in (c.index, None))
        call = next(same, None)
        if call is None or (name and _is_whole(call.arguments)):  # ids repeat, so a new name also starts a call
            self.calls.append(call := Fragment(id or None, index))
        call.name += name if name != call.name else ""
        if arguments is not None:
            call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _is_whole(arguments: str) -> bool:
    try:
        return arguments.rstrip().endswith("}") and json.loads(arguments) is not None
    except (ValueError, RecursionError):
        return False
