"""The state of one turn, folded from its log. Users hold it through a `Run`."""

import datetime
import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any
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
from .values import as_text, jsonable

SUPERSEDED = "A newer question cancelled this run."
INTERRUPTED_CALL = "Interrupted."
_NOT_ENDED = Ended("cancelled", "The run has not ended.")


def owner_of(user: Any) -> str:
    """The name under which a user's runs are kept: the user itself, its `id`, or a digest of its fields."""
    key = user.get("id", user) if isinstance(user, dict) else getattr(user, "id", user)
    if key is None:
        return ""
    if isinstance(key, str | int | UUID):
        return str(key)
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


class RunState:
    """`append` is the only way in which the log, and all that follows from it, changes."""

    def __init__(self, after: "RunState | Sequence[Message]" = ()) -> None:
        # Where the run stands in its conversation.
        self.id = os.urandom(8).hex()
        self.conversation = self.id
        self.parent: str | None = None
        self.parent_events = 0  # how much of the parent's log it follows
        self.cancels_parent = False  # the parent had open calls, which may now never run
        self.owner = ""
        self.day = datetime.date.today()  # on which it began
        self.request_key: str | None = None  # a store takes one run for each key and owner
        self.setup: dict[str, Any] = {}  # what the command line or the server needs to make its agent again

        # What only this process knows.
        self.live = Live()
        self.lease: Lease | None = None  # set while this process carries the run on
        self.replacements: dict[str, Any] = {}  # of the agent's settings, for this turn
        self.output_type: Any = None
        self.output: Any = None
        self.error: ModelError | None = None

        # The log, and what follows from it.
        self.events: list[Event] = []
        self.agent = ""
        self.private = False  # the conversation holds private data
        self.replies = 0  # that a model wrote
        self.planned = 0  # messages that the strategy wrote
        self.problem: str | None = None  # of the last message
        self._messages: list[Message] = []
        self._first: tuple[tuple[Message, ...], str] = ((), "")  # the messages and the agent before the first event

        # The same for each call, by its id.
        self.children: dict[str, RunState] = {}
        self.decisions: dict[str, Decided] = {}  # an approval holds until its call starts
        self.decided_pauses: dict[str, list[str]] = {}  # their reasons
        self.started: set[str] = set()
        self.planned_calls: set[str] = set()

        if isinstance(after, RunState):
            self._follow(after)
        else:
            self._take_history(after, started=set())

    def _follow(self, parent: "RunState") -> None:
        self.conversation = parent.conversation
        self.parent = parent.id
        self.parent_events = len(parent.events)
        self.cancels_parent = bool(open_calls(parent.messages)) and parent.reason != SUPERSEDED
        self.owner = parent.owner
        self.live = replace(parent.live)
        self.agent = parent.agent
        self.private = parent.private
        self._take_history(parent.messages, parent.started)

    def _take_history(self, messages: Sequence[Message], started: set[str]) -> None:
        """If the earlier turn stopped early, its open calls get a result."""
        self._messages = list(messages)
        for call in open_calls(messages):
            if call.id in started:
                text = "This call was interrupted, and may have taken effect."
            else:
                text = "This call was not run."
            self._messages.append(Message("tool", text, (replace(call, error=text),)))

    def beginning(self) -> "RunState":
        """A new state, as this one was before its first event."""
        messages, agent = self._first
        state = RunState(messages)
        state.id = self.id
        state.owner = self.owner
        state.agent = agent
        state.live = self.live
        return state

    def append(self, event: Event) -> None:
        if not self.events:
            self._first = (self.messages, self.agent)
        match event:
            case Said():
                self._add_message(event)
            case CallStarted(call):
                self._start(call)
            case CallFinished(call, text, _, files):
                self.private |= event.private
                self._messages.append(Message("tool", text, (call,), files))
            case Decided():
                self._decide(event)
            case HandedOver():
                self._hand_over(event)
            case Nested(call_id, inner):
                child = self.child(call_id)
                child.append(inner)
                self.private |= child.private
            case Compacted():
                self._compact(event)
        self.events.append(event)

    def child(self, call_id: str) -> "RunState":
        """The run that serves a call to another agent."""
        if call_id not in self.children:
            self.children[call_id] = RunState()
        child = self.children[call_id]
        child.id = self.id
        child.conversation = self.conversation
        child.owner = self.owner
        child.live = self.live
        child.private |= self.private
        return child

    def _add_message(self, said: Said) -> None:
        self._messages.append(said.message)
        self.problem = said.problem
        self.private |= said.private
        if said.planned:
            self.planned += 1
            self.planned_calls.update(call.id for call in said.message.calls)
        elif said.message.role == "assistant":
            self.replies += 1

    def _start(self, call: Call) -> None:
        self.started.add(call.id)
        decision = self.decisions.get(call.id)
        if decision and decision.verdict == "approved":
            del self.decisions[call.id]

    def _decide(self, decision: Decided) -> None:
        call = decision.call
        self.decided_pauses.setdefault(call.id, []).append(self.reason)
        self.decisions[call.id] = decision
        self._replace_call(call.id, replace(call, result=None))
        for child in self.children.values():
            if child.waits_on(call.id):
                child.append(decision)

    def _hand_over(self, event: HandedOver) -> None:
        """The new agent sees the question, and not how it got here."""
        self.agent = event.agent
        self._replace_call(event.call_id, None)
        after_question = len(self._messages) - len(current_turn(self._messages)) + 1
        self._messages[after_question:] = [message for message in self._messages[after_question:] if message.calls]

    def _replace_call(self, call_id: str, new: Call | None) -> None:
        """With `None`, the call goes, and so does a message that has no other."""
        for index in reversed(range(len(self._messages))):
            message = self._messages[index]
            if all(call.id != call_id for call in message.calls):
                continue
            calls = tuple(filter(None, (new if call.id == call_id else call for call in message.calls)))
            if calls:
                self._messages[index] = replace(message, calls=calls)
            else:
                del self._messages[index]

    def _compact(self, event: Compacted) -> None:
        questions = [index for index, message in enumerate(self._messages) if message.role == "user"]
        first_kept = questions[-event.turns]
        question = self._messages[questions[-1]].text
        messages = [message for message in self._messages[:first_kept] if message.role == "system"]
        if event.summary:
            messages.append(Message("note", SUMMARY + event.summary))
        for message in self._messages[first_kept:]:
            if event.result_tokens and message.role == "tool":
                message = replace(message, text=excerpt(message.text, event.result_tokens, question))
            messages.append(message)
        self._messages = messages

    @property
    def has_ended(self) -> bool:
        """A pause counts as an end."""
        return self._end is not _NOT_ENDED

    @property
    def _end(self) -> Ended:
        if self.events and isinstance(last := self.events[-1], Ended):
            return last
        return _NOT_ENDED

    @property
    def status(self) -> Status:
        return self._end.status

    @property
    def reason(self) -> str:
        return self._end.reason

    @property
    def answer(self) -> str:
        return self._end.answer

    @property
    def outcome(self) -> Outcome | None:
        if self.status in ("failed", "exhausted"):
            return "unable"
        if self.status != "answered":
            return None
        return next((event.outcome for event in reversed(self.events) if isinstance(event, Said)), None)

    @property
    def messages(self) -> tuple[Message, ...]:
        return tuple(self._messages)

    @property
    def calls(self) -> list[Call]:
        started = {event.call.id: event.call for event in self.events if isinstance(event, CallStarted)}
        finished = {event.call.id: event.call for event in self.events if isinstance(event, CallFinished)}
        return [finished.get(call.id) or replace(call, error=INTERRUPTED_CALL) for call in started.values()]

    @property
    def files(self) -> list[File]:
        results = [event for event in self.events if isinstance(event, CallFinished)]
        return list(dict.fromkeys(file for result in results for file in result.files))

    @property
    def usage(self) -> Usage:
        own = sum((event.usage for event in self.events if isinstance(event, Said)), Usage())
        return sum((child.usage for child in self.children.values()), own)

    @property
    def pending(self) -> Call | None:
        """The call that a paused run waits on. It may be a child run's."""
        if self.status != "paused":
            return None
        calls = open_calls(self._messages)
        if not calls:
            return None
        call = calls[0]
        if call.id in self.children:
            return self.children[call.id].pending
        # A call that pauses again gets a new id, so that a repeat of its first approval does not run it twice.
        if decided := self.decided_pauses.get(call.id):
            return replace(call, id=f"{call.id}-{len(decided) + 1}")
        return call

    def waits_on(self, call_id: str) -> bool:
        call = self.pending
        return call is not None and call_id in (call.id, call.id.rpartition("-")[0])

    def to_dict(self) -> dict[str, Any]:
        data = {
            "id": self.id,
            "status": self.status,
            "reason": self.reason,
            "answer": self.answer,
            "outcome": self.outcome,
            "calls": self.calls,
            "pending": [self.pending] if self.pending else [],
            "usage": self.usage,
            "files": [file.record() for file in self.files],
        }
        return jsonable(data)
