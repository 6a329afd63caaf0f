"""Which server gets `SUREHAND_API_KEY`. It is one server's key, so no other may see it."""

import os
from urllib.parse import urlsplit

_owners: dict[str, str] = {}  # key -> the origin that has it, for as long as this process lives


def origin(url: str) -> str:
    """Empty for anything but a server's URL."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    except (ValueError, KeyError):
        return ""
    return f"{parts.scheme}://{parts.hostname}:{port}"


class EnvironmentKey:
    """It belongs to the server of `SUREHAND_MODEL`, or else to the first server that asks.

    A run loads its main model before `escalate` and before any child's, so that one asks first.
    """

    def __init__(self) -> None:
        self.value = os.environ.get("SUREHAND_API_KEY", "").strip()
        self._named = origin(os.environ.get("SUREHAND_MODEL", ""))

    def settle(self, url: str) -> str:
        """The origin that has the key. If that was still open, it is now that of `url`: nobody's, for an empty one."""
        if self._named:
            return self._named
        return _owners.setdefault(self.value, origin(url))

    def withheld_from(self, url: str) -> str:
        """Why the server at `url` does not get the key. Empty if it does, or if there is no key."""
        owner = self.settle(url)
        if not self.value or owner == origin(url):
            return ""
        if not owner:
            return "several servers are in use, and none is the main model's"
        if self._named:
            return f"it is for {owner}, the server of SUREHAND_MODEL"
        return f"it is for {owner}, the server of the main model"
