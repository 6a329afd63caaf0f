"""A response of /v1/responses, and the events that build it."""

import itertools
import json
import os
import time
from collections.abc import Iterator
from typing import Any

from ...core.events import Usage
from ...core.messages import Call
from ...core.model import Reply
from ...core.openai import call_to_openai
from ...core.values import jsonable
from .delivery import Event, Writer
from .responses import Responses

_ECHOED = ("instructions", "max_output_tokens", "metadata", "temperature", "top_p")


def _new_id(kind: str) -> str:
    return f"{kind}_{os.urandom(12).hex()}"


def _part(text: str) -> dict[str, Any]:
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "input_tokens": usage.prompt,
        "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
        "output_tokens": usage.generated,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.prompt + usage.generated,
    }


def _settings(body: Responses) -> dict[str, Any]:
    """What a response repeats of its request."""
    settings = {name: getattr(body, name) for name in _ECHOED}
    settings["tools"] = body.tools or []
    settings["tool_choice"] = body.tool_choice or "auto"
    settings["parallel_tool_calls"] = body.parallel_tool_calls is not False
    settings["text"] = {"format": {"type": "text"}}
    if body.text:
        settings["text"] |= {name: value for name, value in body.text if value}
    return jsonable(settings)


class ResponsesWriter(Writer):
    def __init__(self, body: Responses, model: str) -> None:
        self._response = _settings(body) | {
            "id": _new_id("resp"),
            "object": "response",
            "created_at": int(time.time()),
            "model": model,
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "usage": None,
            "store": False,
        }
        self._output: list[dict[str, Any]] = []  # the finished items
        self._message = {"type": "message", "id": _new_id("msg"), "role": "assistant"}
        self._place = {"item_id": self._message["id"], "output_index": 0, "content_index": 0}  # of the text
        self._pieces: list[str] = []
        self._numbers = itertools.count()

    def text(self, piece: str) -> Iterator[Event]:
        if not self._pieces:
            yield from self._open()
            yield self._added(self._message | {"content": []})
            yield self._event("content_part.added", **self._place, part=_part(""))
        self._pieces.append(piece)
        yield self._event("output_text.delta", **self._place, delta=piece, logprobs=[])

    def reply(self, reply: Reply) -> Iterator[Event]:
        status = "incomplete" if reply.cut and not reply.calls else "completed"
        yield from self._close_message(status) if self._pieces else self._open()
        for call in reply.calls:
            yield from self._call(call)
        self._response |= {"status": status, "usage": _usage(reply.usage)}
        if status == "incomplete":
            self._response["incomplete_details"] = {"reason": "max_output_tokens"}
        yield self._event(status, response=self.whole())

    def failure(self, error: dict[str, Any]) -> Event:
        code = "server_error" if error["type"] == "server_error" else "invalid_prompt"
        self._response |= {"status": "failed", "error": {"code": code, "message": error["message"]}}
        # OpenAI's clients raise on an event with `error`, and would pass over the rest in silence.
        return self._event("failed", response=self.whole(), error=error)

    def whole(self) -> dict[str, Any]:
        return self._response | {"output": list(self._output)}

    def frame(self, event: Event) -> str:
        return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"

    def _open(self) -> Iterator[Event]:
        yield self._event("created", response=self.whole())
        yield self._event("in_progress", response=self.whole())

    def _close_message(self, status: str) -> Iterator[Event]:
        text = "".join(self._pieces)
        yield self._event("output_text.done", **self._place, text=text, logprobs=[])
        yield self._event("content_part.done", **self._place, part=_part(text))
        yield self._done(self._message | {"content": [_part(text)]}, status)

    def _call(self, call: Call) -> Iterator[Event]:
        function = call_to_openai(call)["function"]
        item = {"type": "function_call", "id": _new_id("fc"), "call_id": call.id, **function}
        place = {"item_id": item["id"], "output_index": len(self._output)}
        yield self._added(item | {"arguments": ""})
        yield self._event("function_call_arguments.delta", **place, delta=function["arguments"])
        yield self._event("function_call_arguments.done", **place, **function)
        yield self._done(item, "completed")

    def _added(self, item: dict[str, Any]) -> Event:
        item = item | {"status": "in_progress"}
        return self._event("output_item.added", output_index=len(self._output), item=item)

    def _done(self, item: dict[str, Any], status: str) -> Event:
        item = item | {"status": status}
        event = self._event("output_item.done", output_index=len(self._output), item=item)
        self._output.append(item)
        return event

    def _event(self, kind: str, **fields: Any) -> Event:
        return {"type": f"response.{kind}", "sequence_number": next(self._numbers), **fields}
