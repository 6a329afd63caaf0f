"""The events that `Agent.stream` yields and `on_event` receives."""

from .core.events import (
    CallFinished,
    CallStarted,
    Compacted,
    Decided,
    Ended,
    Event,
    HandedOver,
    Nested,
    Notice,
    Said,
    Text,
    Thought,
    Usage,
)

__all__ = [
    "CallFinished",
    "CallStarted",
    "Compacted",
    "Decided",
    "Ended",
    "Event",
    "HandedOver",
    "Nested",
    "Notice",
    "Said",
    "Text",
    "Thought",
    "Usage",
]
