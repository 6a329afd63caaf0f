"""How long to wait before a failed request is sent again, and when to give up."""

import asyncio
import math
import re
import time
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

import httpx

BACKOFF = 0.5  # seconds before the first retry, doubled for each further one
TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that the server asks us to wait, if it says so in a readable way."""
    asked = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", asked):
        seconds = float(asked)
        return seconds if math.isfinite(seconds) else None
    try:
        moment = parsedate_to_datetime(asked).timestamp()
    except (ValueError, OverflowError):
        return None
    return max(0, moment - time.time())


@dataclass
class Retries:
    """The retries of one request. The caller knows which failures are worth one."""

    allowed: int
    min_wait: float = 0
    max_wait: float = math.inf
    deadline: float = math.inf  # on the clock of `time.monotonic`
    _used: int = field(default=0, init=False)

    def wait(self, response: httpx.Response | None = None) -> bool:
        """Wait for the next try. Returns `False` at once if there is to be none."""
        seconds = self._take(response)
        if seconds is None:
            return False
        time.sleep(seconds)
        return True

    async def wait_async(self, response: httpx.Response | None = None) -> bool:
        seconds = self._take(response)
        if seconds is None:
            return False
        await asyncio.sleep(seconds)
        return True

    def reset(self) -> None:
        self._used = 0

    def _take(self, response: httpx.Response | None) -> float | None:
        """Use up one retry, and return the seconds until it."""
        if self._used >= self.allowed:
            return None
        seconds = max(self.min_wait, BACKOFF * 2**self._used)
        if response is not None:
            seconds = max(seconds, retry_after(response) or 0)
        ends_too_late = time.monotonic() + seconds >= self.deadline
        if seconds > self.max_wait or ends_too_late:
            return None
        self._used += 1
        return seconds
