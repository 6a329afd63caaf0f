"""One turn of a conversation, as users hold it."""

from dataclasses import replace
from typing import Any, TypeVar

from ..support.errors import ModelError
from .citations import Passage, sources_of
from .events import Ended, Event, Outcome, Status, Usage
from .media import File
from .messages import Call, Message
from .openai import to_openai
from .run_state import RunState
from .values import jsonable

T = TypeVar("T")


class Run:
    """One turn of a conversation: its log, its outcome, and the messages so far. An `Agent` makes it."""

    def __init__(self, state: RunState) -> None:
        """Several objects may share one state. Each remembers the pending call that it last showed."""
        self._state = state
        self._shown = state.pending

    @property
    def id(self) -> str:
        """What `after=`, `resume` and a store know the run by."""
        return self._state.id

    @property
    def conversation(self) -> str:
        """The id of the conversation's first run."""
        return self._state.conversation

    @property
    def parent(self) -> str | None:
        """The id of the run that this one came after."""
        return self._state.parent

    @property
    def agent(self) -> str:
        """The name of the agent that took the conversation over, if one did."""
        return self._state.agent

    @property
    def events(self) -> list[Event]:
        """The log: all events but `Text` and `Thought`."""
        return [replace(event, run=self) if isinstance(event, Ended) else event for event in self._state.events]

    @property
    def output(self) -> Any:
        """The typed answer, if `output=` asked for one."""
        return self._state.output

    @property
    def error(self) -> ModelError | None:
        """The model's error, if that is why the run failed."""
        return self._state.error

    @property
    def status(self) -> Status:
        """`answered`, `paused`, `exhausted`, `cancelled` or `failed`. A run that has not ended reads `cancelled`."""
        return self._state.status

    @property
    def reason(self) -> str:
        """Why the run ended, in one sentence."""
        return self._state.reason

    @property
    def answer(self) -> str:
        """The answer's text, or an empty string if there is none."""
        return self._state.answer

    @property
    def outcome(self) -> Outcome | None:
        """`done`, `asked` (the answer asks for something) or `unable`. It is `None` where that cannot be told."""
        return self._state.outcome

    @property
    def messages(self) -> tuple[Message, ...]:
        """The conversation as the model sees it, earlier turns included."""
        return self._state.messages

    @property
    def calls(self) -> list[Call]:
        """The calls that this turn executed, in order."""
        return self._state.calls

    @property
    def files(self) -> list[File]:
        """The files that this turn's calls returned."""
        return self._state.files

    @property
    def sources(self) -> list[Passage]:
        """The retrieved passages that have the answer's figures or rare words, each with `file`, `place` and `text`."""
        return sources_of(self._state)

    @property
    def pending(self) -> list[Call]:
        """The call that a paused run waits on, for approval or for its result. It may be a child run's."""
        call = self._state.pending
        if call is None:
            return []
        self._shown = call
        return [call]

    @property
    def usage(self) -> Usage:
        """The tokens of this turn, its child runs included."""
        return self._state.usage

    def state(self, toolkit: T) -> T:
        """This conversation's copy of a toolkit."""
        instance = self._state.live.state.get(id(toolkit))
        return instance.object if instance else toolkit

    def to_dict(self) -> dict[str, Any]:
        """The outcome as strictly valid JSON data."""
        self._shown = self._state.pending or self._shown
        return self._state.to_dict() | {"sources": jsonable(self.sources)}

    def to_openai(self) -> list[dict[str, Any]]:
        """The conversation as OpenAI's chat messages. `after=` takes such a list."""
        return to_openai(self.messages)

    def __repr__(self) -> str:
        return f"Run(status={self.status!r}, answer={self.answer!r}, calls={[str(call) for call in self.calls]})"


def state_of(run: Run) -> RunState:
    return run._state  # noqa: SLF001 (the one door for our own packages)


def shown_call_id(run: Run) -> str | None:
    """The pending call that this object last showed, which a decision on it is meant for."""
    shown = run._shown  # noqa: SLF001 (as in state_of)
    return shown.id if shown else None
