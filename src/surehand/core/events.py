"""What happens in a run. A run's log is its events less `Text` and `Thought`, and is its whole state."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

from .media import File
from .messages import Call, Message
from .values import jsonable

if TYPE_CHECKING:
    from .run import Run

VERSION = 1
Status = Literal["answered", "paused", "exhausted", "cancelled", "failed"]
Outcome = Literal["done", "asked", "unable"]


@dataclass(frozen=True)
class Usage:
    """Counts of tokens. Two can be added."""

    prompt: int = 0  # tokens in the prompt
    cached: int = 0  # of those, how many were not read again
    generated: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.prompt + other.prompt, self.cached + other.cached, self.generated + other.generated)


def encode(value: Any) -> Any:
    """As `jsonable`, but a message's or an event's own files keep their paths."""
    if isinstance(value, _Event):
        return value.to_dict()
    if isinstance(value, Message):
        return _fields(value)
    return jsonable(value)


def _fields(item: Any) -> dict[str, Any]:
    fields = {}
    for name, value in vars(item).items():
        if name == "files":
            fields[name] = [file.record() for file in value]
        elif name != "run":
            fields[name] = encode(value)
    return fields


class _Event:
    type: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        """The event as strictly valid JSON data."""
        return {"version": VERSION, "type": self.type, **_fields(self)}


@dataclass(frozen=True)
class Said(_Event):
    """A question, a note or the model's reply joined the conversation."""

    type = "said"
    message: Message
    usage: Usage = Usage()
    problem: str | None = None  # why the reply cannot be used
    planned: bool = False  # the strategy wrote it, and no model
    unfiltered: bool = False  # `on_answer` may yet change or refuse its text, which is thus not for showing
    outcome: Outcome | None = None  # what an answer amounts to, where the model can tell
    sureness: float | None = field(default=None, compare=False)  # of whether and which tool to call, where known
    seconds: float | None = field(default=None, compare=False)  # that the model took
    private: bool = False  # a note that comes from the user's files or databases


@dataclass(frozen=True)
class Text(_Event):
    """The next piece of the reply that is being written."""

    type = "text"
    text: str


@dataclass(frozen=True)
class Thought(_Event):
    """The next piece of what the model thinks before its reply. It is no part of the answer, and is not stored."""

    type = "thought"
    text: str


@dataclass(frozen=True)
class CallStarted(_Event):
    """A tool is about to run."""

    type = "call_started"
    call: Call
    sources: dict[str, str] = field(default_factory=dict)  # where each argument's value comes from


@dataclass(frozen=True)
class CallFinished(_Event):
    """A call has its result or error, which the model sees as `text`. An invalid or rejected one never started."""

    type = "call_finished"
    call: Call
    text: str
    seconds: float = 0.0
    files: tuple[File, ...] = ()  # those in the result
    private: bool = False  # it comes from the user's files, databases or documents


@dataclass(frozen=True)
class Decided(_Event):
    """The user's word on a paused call. `call` has the arguments as edited or, if `answered`, the result."""

    type = "decided"
    call: Call
    verdict: Literal["approved", "rejected", "answered"]


@dataclass(frozen=True)
class Compacted(_Event):
    """From here on the model sees only the last `turns` turns, with results of at most `result_tokens`."""

    type = "compacted"
    turns: int
    result_tokens: int | None = None
    dropped: tuple[str, ...] = ()  # how each dropped turn's question begins
    summary: str = ""  # stands in for all that was dropped so far


@dataclass(frozen=True)
class HandedOver(_Event):
    """The agent of this name has the conversation from here on."""

    type = "handed_over"
    agent: str
    call_id: str


@dataclass(frozen=True)
class Nested(_Event):
    """An event of the child run that serves a call to another agent."""

    type = "nested"
    call_id: str
    event: "Event"


@dataclass(frozen=True)
class Notice(_Event):
    """Something that the user should know. Text streamed before a notice is no part of the answer."""

    type = "notice"
    text: str


@dataclass(frozen=True)
class Ended(_Event):
    """The run is over, or paused. If it is resumed, its log goes on after this."""

    type = "ended"
    status: Status
    reason: str
    answer: str = ""
    run: "Run" = field(default=cast("Run", None), repr=False, compare=False)  # set on every event that a user gets


Event = Said | Text | Thought | CallStarted | CallFinished | Decided | Compacted | HandedOver | Nested | Notice | Ended
Passing = Text | Thought  # shown as they come, and never logged


def for_showing(event: Event) -> Event:
    """The event without the words that `on_answer` has not seen. A provider's opaque data is among them."""
    match event:
        case Said(message, unfiltered=True):
            return replace(event, message=replace(message, text="", opaque={}))
        case Said(message) if message.opaque:
            return replace(event, message=replace(message, opaque={}))
        case Nested(_, inner):
            return replace(event, event=for_showing(inner))
    return event
