"""One turn of a conversation: an append-only log, and what can be read from it."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import ModelError
from .events import CallFinished, CallStarted, Compacted, Ended, Event, Said, Status, Usage
from .excerpt import excerpt
from .messages import Call, Message, open_calls
from .values import jsonable

if TYPE_CHECKING:
    from .toolkits import Instance

T = TypeVar("T")


class Run:
    def __init__(self, after: "Run | None" = None) -> None:
        self.id = os.urandom(8).hex()
        self.events: list[Event] = []
        self.output: Any = None
        """The typed answer, if `output=` asked for one."""
        self.error: ModelError | None = None
        """The model's error, if that is why the run failed."""
        self._messages: list[Message] = list(after._messages) if after else []
        self._toolkits: dict[int, Instance] = after._toolkits if after else {}
        self._options: dict[str, Any] = {}  # what `Agent.run` was given, for `Agent.resume`
        for call in open_calls(self._messages):  # the earlier turn stopped early
            began = any(isinstance(e, CallStarted) and e.call.id == call.id for e in after.events)  # type: ignore[union-attr]
            text = "This call was interrupted, and may have taken effect." if began else "This call was not run."
            self._messages.append(Message("tool", text, (replace(call, error=text),)))

    def _append(self, event: Event) -> None:
        self.events.append(event)
        if isinstance(event, Said):
            self._messages.append(event.message)
        elif isinstance(event, CallFinished):
            self._messages.append(Message("tool", event.text, (event.call,)))
        elif isinstance(event, Compacted):
            starts = [i for i, message in enumerate(self._messages) if message.role == "user"]
            question, limit = self._messages[starts[-1]].text, event.result_tokens
            self._messages = [
                replace(m, text=excerpt(m.text, limit, question)) if limit and m.role == "tool" else m
                for m in self._messages[starts[-event.turns] :]
            ]

    @property
    def _ended(self) -> Ended:
        last = self.events[-1] if self.events else None
        return last if isinstance(last, Ended) else Ended("cancelled", "The run has not ended.", "", self)

    @property
    def status(self) -> Status:
        return self._ended.status

    @property
    def reason(self) -> str:
        """Why the run ended, in one sentence."""
        return self._ended.reason

    @property
    def answer(self) -> str:
        return self._ended.answer

    @property
    def messages(self) -> tuple[Message, ...]:
        """The conversation as the model sees it, earlier turns included."""
        return tuple(self._messages)

    @property
    def calls(self) -> list[Call]:
        """The calls that this turn executed, in order."""
        finished = {e.call.id: e.call for e in self.events if isinstance(e, CallFinished)}
        return [
            finished.get(e.call.id) or replace(e.call, error="Interrupted.")
            for e in self.events
            if isinstance(e, CallStarted)
        ]

    @property
    def pending(self) -> list[Call]:
        """The call that a paused run waits on, for approval or for its result."""
        return open_calls(self._messages)[:1] if self.status == "paused" else []

    @property
    def usage(self) -> Usage:
        return sum((event.usage for event in self.events if isinstance(event, Said)), Usage())

    def state(self, toolkit: T) -> T:
        """This conversation's copy of a toolkit."""
        instance = self._toolkits.get(id(toolkit))
        return instance.object if instance else toolkit  # type: ignore[return-value]

    def to_dict(self) -> dict[str, Any]:
        """The outcome as strictly valid JSON data."""
        names = ("id", "status", "reason", "answer", "calls", "pending", "usage")
        return jsonable({name: getattr(self, name) for name in names})

    def __repr__(self) -> str:
        return f"Run(status={self.status!r}, answer={self.answer!r}, calls={[str(c) for c in self.calls]})"
