"""A chat completion, and its chunks."""

import json
import os
import time
from collections.abc import Iterator
from typing import Any

from ...core.events import Usage
from ...core.model import Reply
from ...core.openai import call_to_openai
from .chat import Chat
from .delivery import Event, Writer


class ChatWriter(Writer):
    ending = "data: [DONE]\n\n"

    def __init__(self, chat: Chat, model: str) -> None:
        self._chat = chat
        self._head = {"id": f"chatcmpl-{os.urandom(12).hex()}", "created": int(time.time()), "model": model}
        self._choices: list[dict[str, Any]] = []  # the finished ones
        self._pieces: list[str] = []  # of the choice that is being written
        self._generated = 0
        self._first = Usage()  # the prompt counts once, however many choices there are

    def text(self, piece: str) -> Iterator[Event]:
        yield from self._open()
        self._pieces.append(piece)
        yield self._delta({"content": piece})

    def reply(self, reply: Reply) -> Iterator[Event]:
        yield from self._open()
        message: dict[str, Any] = {"role": "assistant", "content": "".join(self._pieces)}
        finish = "length" if reply.cut else "stop"
        if calls := list(map(call_to_openai, reply.calls)):
            message["content"] = message["content"] or None
            if self._chat.functions:
                finish = "function_call"
                message["function_call"] = calls[0]["function"]
                yield self._delta({"function_call": calls[0]["function"]})
            else:
                finish = "tool_calls"
                message["tool_calls"] = calls
                yield from (self._delta({"tool_calls": [{"index": i, **call}]}) for i, call in enumerate(calls))
        yield self._delta({}, finish)

        self._finish(message, finish, reply.usage)
        is_last = len(self._choices) == (self._chat.n or 1)
        if is_last and (self._chat.stream_options or {}).get("include_usage"):
            yield self._chunk([]) | {"usage": self._usage()}

    def failure(self, error: dict[str, Any]) -> Event:
        return {"error": error}

    def whole(self) -> dict[str, Any]:
        return self._head | {"object": "chat.completion", "choices": self._choices, "usage": self._usage()}

    def frame(self, event: Event) -> str:
        return f"data: {json.dumps(event)}\n\n"

    def _open(self) -> Iterator[Event]:
        if not self._pieces:
            yield self._delta({"role": "assistant", "content": ""})

    def _finish(self, message: dict[str, Any], finish: str, usage: Usage) -> None:
        index = len(self._choices)
        self._choices.append({"index": index, "message": message, "finish_reason": finish, "logprobs": None})
        self._pieces = []
        self._generated += usage.generated
        if index == 0:
            self._first = usage

    def _chunk(self, choices: list[dict[str, Any]]) -> Event:
        return self._head | {"object": "chat.completion.chunk", "choices": choices}

    def _delta(self, delta: dict[str, Any], finish: str | None = None) -> Event:
        return self._chunk([{"index": len(self._choices), "delta": delta, "finish_reason": finish}])

    def _usage(self) -> dict[str, Any]:
        return {
            "prompt_tokens": self._first.prompt,
            "prompt_tokens_details": {"cached_tokens": self._first.cached},
            "completion_tokens": self._generated,
            "total_tokens": self._first.prompt + self._generated,
        }
