"""How much a server takes on."""

import time
from dataclasses import dataclass

from ..support.errors import UsageError


@dataclass(frozen=True)
class Limits:
    """How much a server takes on. It answers 413 past a size, and 429 when its queue is full."""

    body_bytes: int = 4_000_000
    upload_bytes: int = 25_000_000
    queue: int = 256  # runs, gateway requests and tool calls that are under way or wait for the model
    grace_seconds: float = 60  # how long a run goes on when nobody follows it

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < float("inf"):
                raise UsageError(f"The limit {name} must be a number above 0, not {value!r}.")


class Rates:
    """A token bucket for each name. It holds a minute's requests."""

    def __init__(self) -> None:
        self._buckets: dict[str, tuple[float, float]] = {}

    def take(self, name: str, per_minute: int) -> float:
        """0 if the request may pass, or else the seconds until one may."""
        now = time.monotonic()
        left, then = self._buckets.get(name, (per_minute, now))
        left = min(per_minute, left + (now - then) * per_minute / 60)
        self._buckets[name] = (left - 1 if left >= 1 else left, now)
        return max(0.0, (1 - left) * 60 / per_minute)
