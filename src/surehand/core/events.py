"""What happens in a run. A run's log is its events less `Text`, and is its whole state."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from .messages import Call, Message
from .values import jsonable

if TYPE_CHECKING:
    from .run import Run

VERSION = 1
Status = Literal["answered", "paused", "exhausted", "cancelled", "failed"]


@dataclass(frozen=True)
class Usage:
    prompt: int = 0  # tokens in the prompt
    cached: int = 0  # of those, how many were not read again
    generated: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.prompt + other.prompt, self.cached + other.cached, self.generated + other.generated)


class _Event:
    type: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        """The event as strictly valid JSON data."""
        fields = {name: value for name, value in vars(self).items() if name != "run"}
        return {"version": VERSION, "type": self.type, **jsonable(fields)}


@dataclass(frozen=True)
class Said(_Event):
    """A question, a note or the model's reply joined the conversation."""

    type = "said"
    message: Message
    usage: Usage = Usage()


@dataclass(frozen=True)
class Text(_Event):
    """The next piece of the reply that is being written."""

    type = "text"
    text: str


@dataclass(frozen=True)
class CallStarted(_Event):
    type = "call_started"
    call: Call


@dataclass(frozen=True)
class CallFinished(_Event):
    """`text` is what the model sees. A call that was invalid or rejected ends without having started."""

    type = "call_finished"
    call: Call
    text: str
    seconds: float = 0.0


@dataclass(frozen=True)
class Compacted(_Event):
    """From here on the model sees only the last `turns` turns, with results of at most `result_tokens`."""

    type = "compacted"
    turns: int
    result_tokens: int | None = None


@dataclass(frozen=True)
class Notice(_Event):
    """Something that the user should know. Text streamed before a notice is no part of the answer."""

    type = "notice"
    text: str


@dataclass(frozen=True)
class Ended(_Event):
    type = "ended"
    status: Status
    reason: str
    answer: str
    run: "Run" = field(repr=False, compare=False)


Event = Said | Text | CallStarted | CallFinished | Compacted | Notice | Ended
