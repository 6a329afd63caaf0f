"""Find the records of files in stored JSON."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..support import media_files


def records_in(data: dict[str, Any]) -> Iterator[dict[str, str]]:
    """Those of an event, a message or a run's start. A result is not searched: it may hold anything."""
    yield from data.get("files", ())
    for message in data.get("messages", ()):
        yield from records_in(message)
    for name in ("message", "event"):
        if name in data:
            yield from records_in(data[name])


def use_rows(records: Iterable[dict[str, str]]) -> Iterator[tuple[str, str, int]]:
    """Each file's key, its path as JSON (it need not be valid text), and whether it is ours to delete."""
    for record in records:
        path = media_files.locate(Path(record["path"]))
        yield media_files.key(path), json.dumps(str(path)), int(media_files.is_ours(path))
