"""The events that `Agent.stream` yields and `on_event` receives."""

from .core.events import CallFinished, CallStarted, Compacted, Ended, Event, Notice, Said, Text, Usage

__all__ = ["CallFinished", "CallStarted", "Compacted", "Ended", "Event", "Notice", "Said", "Text", "Usage"]
