"""A run as lines of text."""

from collections.abc import Iterator, Sequence

from ..core.events import CallFinished, Ended, Event, Said


def transcript(events: Sequence[Event]) -> Iterator[str]:
    for event in events:
        if isinstance(event, Said) and event.message.text:
            yield f"{event.message.role}: {event.message.text}"
        elif isinstance(event, CallFinished):
            yield f"{event.call} -> {event.text}"
        elif isinstance(event, Ended) and event.status == "paused":
            yield f"paused: {event.reason}"
