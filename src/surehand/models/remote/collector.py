"""Join the chunks of a streamed reply, in OpenAI's shape or in Ollama's."""

import json
from dataclasses import dataclass, field
from typing import Any

from ...core.events import Usage
from . import opaque


@dataclass
class Fragment:
    """As much of one call as has arrived."""

    id: str | None
    index: int | None
    name: str = ""
    arguments: str = ""
    fields: opaque.Fields = field(default_factory=dict)

    def matches(self, id: str | None, index: int | None) -> bool:
        """Servers leave out the id or the index, so only one that differs rules a call out."""
        id_fits = id is None or self.id in (id, None)
        index_fits = index in (self.index, None)
        return id_fits and index_fits

    @property
    def is_whole(self) -> bool:
        if not self.arguments.rstrip().endswith("}"):
            return False
        try:
            json.loads(self.arguments)
        except (ValueError, RecursionError):
            return False
        return True


@dataclass
class Collector:
    """A chunk of an unknown shape raises `AttributeError`, `TypeError` or `KeyError`."""

    text: list[str] = field(default_factory=list)
    calls: list[Fragment] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    finish: str | None = None
    fields: opaque.Fields = field(default_factory=dict)

    @property
    def thought(self) -> str:
        return next(filter(None, map(self.fields.get, opaque.THOUGHTS)), "")

    def add(self, chunk: dict[str, Any]) -> str:
        """Returns the chunk's text. Reasoning is no part of it."""
        choices = chunk.get("choices") or [chunk]  # Ollama's chunk is its own choice
        choice = choices[0]
        delta = choice.get("delta") or choice.get("message") or {}
        self._add_finish(chunk, choice)
        self._add_usage(chunk)
        for part in delta.get("tool_calls") or ():
            self._add_call(part)
        opaque.gather(self.fields, delta)
        text = _text_of(delta.get("content") or delta.get("refusal") or "")
        self.text.append(text)
        return text

    def _add_finish(self, chunk: dict[str, Any], choice: dict[str, Any]) -> None:
        if reason := choice.get("finish_reason") or chunk.get("done_reason"):
            self.finish = reason.lower()
        if self.finish:
            return
        has_whole_message = "message" in choice and "delta" not in choice
        is_unstreamed = "choices" in chunk and has_whole_message
        if chunk.get("done") or is_unstreamed:
            self.finish = "stop"

    def _add_usage(self, chunk: dict[str, Any]) -> None:
        if usage := chunk.get("usage"):
            details = usage.get("prompt_tokens_details") or {}
            prompt = usage.get("prompt_tokens") or 0
            cached = details.get("cached_tokens") or 0
            generated = usage.get("completion_tokens") or 0
            self.usage = Usage(prompt, cached, generated)
        elif "eval_count" in chunk:
            self.usage = Usage(chunk.get("prompt_eval_count", 0), 0, chunk["eval_count"])

    def _add_call(self, part: dict[str, Any]) -> None:
        function = part.get("function") or {}
        name = function.get("name") or ""
        call = self._fragment_for(part.get("id") or None, part.get("index"), name)
        if name != call.name:  # some servers repeat the name in each chunk, and others split it
            call.name += name
        opaque.gather(call.fields, part)
        arguments = function.get("arguments")
        if isinstance(arguments, str):
            call.arguments += arguments
        elif arguments is not None:
            call.arguments += json.dumps(arguments)

    def _fragment_for(self, id: str | None, index: int | None, name: str) -> Fragment:
        """The latest call that this part continues, or a new one."""
        for call in reversed(self.calls):
            if not call.matches(id, index):
                continue
            if name and call.is_whole:  # ids repeat, so a name after whole arguments starts another call
                break
            return call
        self.calls.append(Fragment(id, index))
        return self.calls[-1]


def _text_of(content: Any) -> str:
    """Content is text, or a list of parts. Those of other types, such as thinking, are no part of the answer."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        raise TypeError("The content is not text.")
    return "".join(map(_text_of_part, content))


def _text_of_part(part: Any) -> str:
    if isinstance(part, str):
        return part
    if part.get("type", "text") in ("text", "output_text", "refusal"):
        return part.get("text") or part.get("refusal") or ""
    return ""
