"""Other frameworks' tools, recognised without importing those frameworks."""

from typing import Any

from ..core.tools import Tool


def adopt(source: Any) -> list[Tool] | None:
    """`None` if `source` is none of theirs."""
    return None
