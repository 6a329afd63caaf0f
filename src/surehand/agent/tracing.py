"""Spans for OpenTelemetry."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..core.events import Event
from ..core.run import Run

if TYPE_CHECKING:
    from .agent import Agent


def watch(agent: "Agent", run: Run) -> Callable[[Event], None]:
    raise NotImplementedError
