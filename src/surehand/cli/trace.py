"""Show a run live: calls and results on stderr, the answer on stdout."""

import os
import re
import sys
from typing import TextIO

from ..core.events import (
    CallFinished,
    CallStarted,
    Compacted,
    Ended,
    Event,
    HandedOver,
    Nested,
    Notice,
    Said,
    Text,
    Thought,
)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a model or a tool must not steer the terminal."""
    return _CONTROL.sub("", text)


def say(text: str, colour: str = "2", width: int = 200) -> None:
    line = printable(" ".join(text.split()))
    line = line if len(line) <= width else line[: width - 3] + "..."
    able = os.name != "nt" or "WT_SESSION" in os.environ  # the old console of Windows would print the codes
    coloured = able and sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    print(f"\x1b[{colour}m{line}\x1b[0m" if coloured else line, file=sys.stderr, flush=True)


class Trace:
    """`out` gets the answer: as it is written on a terminal, and only when final in a pipe."""

    def __init__(self, out: TextIO | None) -> None:
        self._out, self._live, self._in_line = out, bool(out and out.isatty()), False
        self._thought = ""
        self._started: set[str] = set()
        self.ended: Ended | None = None

    def __call__(self, event: Event) -> None:
        if self._thought and not isinstance(event, Thought):
            say(f"~ {self._thought}", width=2000)
            self._thought = ""
        if isinstance(event, Text):
            if self._live:
                print(printable(event.text), end="", file=self._out, flush=True)
                self._in_line = True
            return
        if isinstance(event, Thought):
            self._thought += event.text
            return
        if self._in_line:
            print(file=self._out, flush=True)
            self._in_line = False
        match event:
            case CallStarted(call):
                self._started.add(call.id)
                say(f"> {call}", "36")
            case CallFinished(call, text, seconds):
                if call.id not in self._started:
                    say(f"> {call}", "36")
                say(
                    f"< {text}" + (f" ({seconds:.1f} s)" if seconds >= 0.1 else ""),
                    "31" if call.error else "2",
                )
                for file in event.files:
                    say(f"{file.handle}: {file.path}", "32", 2000)
            case Nested(_, inner) if not isinstance(inner, Ended):
                self(inner)
            case HandedOver(agent):
                say(f"{agent} takes over.", "33")
            case Said(message) if message.calls and message.text and not self._live:
                say(message.text)
            case Said(message) if message.role == "note":
                say(f"! {message.text}", "33")
            case Notice(text):
                say(text, "33")
            case Compacted(dropped=dropped, summary=summary) if dropped:
                say(f"The {len(dropped)} oldest turns were {'summed up' if summary else 'dropped'}.", "33")
            case Compacted():
                say("The context is full, so long results were cut.", "33")
            case Ended(status, reason, answer):
                self.ended = event
                if answer and self._out and not self._live:
                    print(answer, file=self._out, flush=True)
                for passage in event.run.sources:
                    say(f"Source: {passage.source}")
                if status not in ("answered", "paused"):
                    say(f"{status}: {reason}", "31", 2000)
