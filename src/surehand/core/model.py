"""The model protocol: a request goes in, a stream comes out."""

import datetime
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from .events import Notice, Outcome, Thought, Usage
from .messages import Call, Message
from .openai import to_openai
from .tools import Tool


@dataclass(frozen=True)
class Request:
    """The conversation so far, and what may come next."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()  # those not allowed too, so that a cached prompt stays valid
    allowed: frozenset[str] | None = None  # the tools that may be called next; None for all
    output: dict[str, Any] | None = None  # a JSON schema that the reply's text must follow
    max_tokens: int = 1024
    must_call: bool = False  # a reply without a call will not do
    grammar: str | None = None  # llguidance's Lark, for the reply's text; only the embedded model enforces it
    stop: tuple[str, ...] = ()  # a server may end the reply before any of these, to save time
    sampling: dict[str, Any] = field(default_factory=dict)  # OpenAI's sampling fields and `top_k`, over the model's own
    today: datetime.date | None = None  # the model is told it
    varying: str = ""  # the part of the system message that differs between runs, and so is not cached
    checked: bool = False  # the caller acts on a call's `doubt`, and on a reply's `outcome` and `false_claim`

    @property
    def callable(self) -> list[Tool]:
        return [tool for tool in self.tools if self.allowed is None or tool.name in self.allowed]


@dataclass(frozen=True)
class Reply:
    """The text and the calls of one step."""

    text: str = ""
    calls: tuple[Call, ...] = ()
    usage: Usage = field(default_factory=Usage)
    problem: str | None = None  # why the reply cannot be used, in words for the model
    cut: bool = False  # the reply reached `max_tokens` or the end of the context
    confidence: float | None = None  # how sure the model was of what to do, where that is known
    outcome: Outcome | None = None  # what an answer amounts to, where the model can tell
    false_claim: bool = False  # the model finds that its answer claims a change which was not made
    opaque: dict[str, Any] = field(default_factory=dict, repr=False)  # JSON data that the model gets back in `Message`


Item = str | Thought | Notice | Reply


class Model(ABC):
    """Subclass this and write `generate`."""

    context: int = 8192
    """How many tokens the prompt and the reply may hold together."""

    async def load(self) -> None:  # noqa: B027
        """Download, load or connect. Awaited before each run, outside its time limit."""

    @abstractmethod
    def generate(self, request: Request) -> AsyncIterator[Item]:
        """Yield pieces of the reply's text as they come, then one `Reply`."""

    def tool_search(self, tools: tuple[Tool, ...]) -> Tool | None:
        """A loaded model that is shown only some of `tools` gives the tool with which it finds the others."""
        return None

    async def prompt_for(self, request: Request) -> str:
        """What the model reads for a request, as nearly as this process knows it."""
        tools = [f"tool: {json.dumps(tool.spec['function'], ensure_ascii=False)}" for tool in request.tools]
        turns = [json.dumps(turn, ensure_ascii=False) for turn in to_openai(request.messages)]
        return "\n".join([*tools, *turns, ""])


def reply_budget(context: int) -> int:
    return min(4096, context // 4)


async def whole_reply(model: Model, request: Request) -> Reply:
    """For a caller that streams nothing."""
    await model.load()
    stream: Any = model.generate(request)
    async with aclosing(stream):
        items = [item async for item in stream]
    replies = [item for item in items if isinstance(item, Reply)]
    return replies[-1] if replies else Reply("".join(item for item in items if isinstance(item, str)))
