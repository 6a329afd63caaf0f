"""One turn of a conversation: an append-only log, and what can be read from it."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from uuid import UUID

from ..support.errors import ModelError
from ..support.excerpt import excerpt
from .events import (
    CallFinished,
    CallStarted,
    Compacted,
    Decided,
    Ended,
    Event,
    HandedOver,
    Nested,
    Outcome,
    Said,
    Status,
    Usage,
)
from .media import File
from .messages import SUMMARY, Call, Message, current_turn, open_calls
from .openai import to_openai
from .values import as_text, jsonable

T = TypeVar("T")
SUPERSEDED = "A newer question cancelled this run."


def owner_of(user: Any) -> str:
    """The name under which a user's runs are kept: the user itself, its `id`, or a digest of its fields."""
    key = user.get("id", user) if isinstance(user, dict) else getattr(user, "id", user)
    if key is None or isinstance(key, str | int | UUID):
        return "" if key is None else str(key)
    return hashlib.sha256(as_text(key).encode()).hexdigest()[:32]


@dataclass
class Live:
    """What a conversation has beside its log. It lasts only as long as the process."""

    user: Any = None
    deps: Any = None
    state: dict[Any, Any] = field(default_factory=dict)  # of tools, and of toolkits by their `id`


@dataclass
class Lease:
    """A writer's claim on a run."""

    force: bool = False  # the last holder is known to have given up
    token: str = field(default_factory=lambda: os.urandom(8).hex())
    taken: bool = False  # the store has it


class Tally:
    """What the loop asks at each step about the messages in the log."""

    def __init__(self) -> None:
        self.replies = 0  # that a model wrote
        self.planned = 0  # messages that the strategy wrote
        self.planned_calls: set[str] = set()  # by id
        self.problem: str | None = None  # of the last message

    def add(self, said: Said) -> None:
        self.problem = said.problem
        if said.planned:
            self.planned += 1
            self.planned_calls.update(call.id for call in said.message.calls)
        elif said.message.role == "assistant":
            self.replies += 1


class Run:
    """One turn of a conversation: its log, its outcome, and the messages so far. An `Agent` makes it."""

    # `resume` returns another object with the same `__dict__`. Each remembers the pending call that it last showed.
    __slots__ = ("__dict__", "__weakref__", "_shown")

    def __init__(self, after: "Run | Sequence[Message] | None" = None) -> None:
        earlier = after if isinstance(after, Run) else None
        self.id = os.urandom(8).hex()
        """What `after=`, `resume` and a store know the run by."""
        self.conversation: str = earlier.conversation if earlier else self.id
        """The id of the conversation's first run."""
        self.parent: str | None = earlier.id if earlier else None
        """The id of the run that this one came after."""
        self.agent: str = earlier.agent if earlier else ""
        """The name of the agent that took the conversation over, if one did."""
        self.events: list[Event] = []
        """The log: all events but `Text`."""
        self.output: Any = None
        """The typed answer, if `output=` asked for one."""
        self.error: ModelError | None = None
        """The model's error, if that is why the run failed."""
        self._messages: list[Message] = list(after._messages if isinstance(after, Run) else after or ())
        self._live: Live = replace(earlier._live) if earlier else Live()
        self._output_type: Any = None
        self._owner: str = earlier._owner if earlier else ""
        self._private: bool = earlier._private if earlier else False  # the conversation holds private data
        self._parent_events = len(earlier.events) if earlier else 0
        self._cancels = bool(earlier and open_calls(earlier._messages) and earlier.reason != SUPERSEDED)
        self._request_key: str | None = None  # a store takes one run for each key and owner
        self._lease: Lease | None = None  # set while this process carries the run on
        self._shown: str | None = None
        self._setup: dict[str, Any] = {}  # what the command line or the server needs to make its agent again
        self._children: dict[str, Run] = {}  # all three by call id
        self._decisions: dict[str, Decided] = {}  # each holds until its call starts
        self._decided_on: dict[str, list[str]] = {}  # the reasons of the pauses that were decided
        self._started: set[str] = set()
        self._tally = Tally()
        for call in open_calls(self._messages):  # the earlier turn stopped early
            began = earlier and call.id in earlier._started
            text = "This call was interrupted, and may have taken effect." if began else "This call was not run."
            self._messages.append(Message("tool", text, (replace(call, error=text),)))

    def _view(self) -> "Run":
        view = Run.__new__(Run)
        view.__dict__, view._shown = self.__dict__, None
        return view

    def _append(self, event: Event) -> None:
        if isinstance(event, Decided):
            self._decided_on.setdefault(event.call.id, []).append(self.reason)
            children = [child for child in self._children.values() if child._waits_on(event.call.id)]
        self.events.append(replace(event, run=self) if isinstance(event, Ended) and event.run is not self else event)
        match event:
            case Said(message):
                self._messages.append(message)
                self._tally.add(event)
            case CallStarted(call):
                self._started.add(call.id)
                if call.id in self._decisions and self._decisions[call.id].verdict == "approved":
                    del self._decisions[call.id]
            case CallFinished(call, text, _, files):
                self._private |= event.private
                self._messages.append(Message("tool", text, (call,), files))
            case Decided(call):
                self._decisions[call.id] = event
                self._rewrite(call.id, [replace(call, result=None)])
                for child in children:
                    child._append(event)
            case HandedOver(agent, call_id):  # the new agent sees the question, and not how it got here
                self.agent = agent
                self._rewrite(call_id, [])
                asked = len(self._messages) - len(current_turn(self._messages)) + 1
                self._messages[asked:] = [message for message in self._messages[asked:] if message.calls]
            case Nested(call_id, inner):
                self._child(call_id)._append(inner)
                self._private |= self._children[call_id]._private
            case Ended():
                self._shown = next((call.id for call in self._pending), None)
            case Compacted():
                self._compact(event)

    def _child(self, call_id: str) -> "Run":
        child = self._children.get(call_id) or self._children.setdefault(call_id, Run())
        child.id, child.conversation, child._live = self.id, self.conversation, self._live
        child._private |= self._private
        return child

    def _rewrite(self, call_id: str, calls: list[Call]) -> None:
        for i, message in reversed(list(enumerate(self._messages))):
            if any(call.id == call_id for call in message.calls):
                kept = tuple(new for old in message.calls for new in (calls if old.id == call_id else [old]))
                self._messages[i : i + 1] = [replace(message, calls=kept)] if kept else []

    def _compact(self, event: Compacted) -> None:
        starts = [i for i, message in enumerate(self._messages) if message.role == "user"]
        question, limit = self._messages[starts[-1]].text, event.result_tokens
        head = [message for message in self._messages[: starts[-event.turns]] if message.role == "system"]
        self._messages = (
            head
            + [Message("note", SUMMARY + event.summary)] * bool(event.summary)
            + [
                replace(m, text=excerpt(m.text, limit, question)) if limit and m.role == "tool" else m
                for m in self._messages[starts[-event.turns] :]
            ]
        )

    @property
    def _ended(self) -> Ended:
        last = self.events[-1] if self.events else None
        return last if isinstance(last, Ended) else Ended("cancelled", "The run has not ended.", "", self)

    @property
    def status(self) -> Status:
        """`answered`, `paused`, `exhausted`, `cancelled` or `failed`. A run that has not ended reads `cancelled`."""
        return self._ended.status

    @property
    def reason(self) -> str:
        """Why the run ended, in one sentence."""
        return self._ended.reason

    @property
    def answer(self) -> str:
        """The answer's text, or an empty string if there is none."""
        return self._ended.answer

    @property
    def outcome(self) -> Outcome | None:
        """`done`, `asked` (the answer asks for something) or `unable`. It is `None` where that cannot be told."""
        if self.status in ("failed", "exhausted"):
            return "unable"
        replies = (event for event in reversed(self.events) if isinstance(event, Said))
        return next((said.outcome for said in replies), None) if self.status == "answered" else None

    @property
    def messages(self) -> tuple[Message, ...]:
        """The conversation as the model sees it, earlier turns included."""
        return tuple(self._messages)

    @property
    def calls(self) -> list[Call]:
        """The calls that this turn executed, in order."""
        started = {e.call.id: e.call for e in self.events if isinstance(e, CallStarted)}
        finished = {e.call.id: e.call for e in self.events if isinstance(e, CallFinished)}
        return [finished.get(call.id) or replace(call, error="Interrupted.") for call in started.values()]

    @property
    def files(self) -> list[File]:
        """The files that this turn's calls returned."""
        return list(dict.fromkeys(file for e in self.events if isinstance(e, CallFinished) for file in e.files))

    @property
    def pending(self) -> list[Call]:
        """The call that a paused run waits on, for approval or for its result. It may be a child run's."""
        calls = self._pending
        self._shown = calls[0].id if calls else self._shown
        return calls

    @property
    def _pending(self) -> list[Call]:
        if self.status != "paused" or not (calls := open_calls(self._messages)):
            return []
        call = calls[0]
        if call.id in self._children:
            return self._children[call.id]._pending
        # A call that pauses again gets a new id, so that a repeat of its first approval does not run it twice.
        decisions = len(self._decided_on.get(call.id, ()))
        return [replace(call, id=f"{call.id}-{decisions + 1}") if decisions else call]

    def _waits_on(self, call_id: str) -> bool:
        return any(call_id in (call.id, call.id.rpartition("-")[0]) for call in self._pending)

    @property
    def usage(self) -> Usage:
        """The tokens of this turn, its child runs included."""
        own = sum((event.usage for event in self.events if isinstance(event, Said)), Usage())
        return sum((child.usage for child in self._children.values()), own)

    def state(self, toolkit: T) -> T:
        """This conversation's copy of a toolkit."""
        instance = self._live.state.get(id(toolkit))
        return instance.object if instance else toolkit

    def to_dict(self) -> dict[str, Any]:
        """The outcome as strictly valid JSON data."""
        names = ("id", "status", "reason", "answer", "outcome", "calls", "pending", "usage")
        return jsonable({name: getattr(self, name) for name in names}) | {"files": [f.record() for f in self.files]}

    def to_openai(self) -> list[dict[str, Any]]:
        """The conversation as OpenAI's chat messages. `after=` takes such a list."""
        return to_openai(self._messages)

    def __repr__(self) -> str:
        return f"Run(status={self.status!r}, answer={self.answer!r}, calls={[str(c) for c in self.calls]})"
