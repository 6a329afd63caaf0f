"""Read back what `Event.to_dict` wrote. A result comes back as JSON data, with its files as files."""

import dataclasses
import typing
from collections.abc import Callable
from typing import Any

from ..core.events import VERSION, Event, Usage
from ..core.media import File
from ..core.messages import Call, Message
from ..support.errors import StoreError

_TYPES = {kind.type: kind for kind in typing.get_args(Event)}


def with_files(value: Any, files: dict[str, File]) -> Any:
    """JSON data with the files in place of their handles."""
    if isinstance(value, dict):
        return {key: with_files(item, files) for key, item in value.items()}
    if isinstance(value, list):
        return [with_files(item, files) for item in value]
    return files.get(value, value) if isinstance(value, str) else value


def _build(kind: Any, data: dict[str, Any]) -> Any:
    files = {record["handle"]: File.from_record(record) for record in data.get("files", ())}

    def call(fields: dict[str, Any]) -> Call:
        if files:
            fields = fields | {"result": with_files(fields.get("result"), files)}
        return _build(Call, fields)

    readers: dict[str, Callable[[Any], Any]] = {
        "message": read_message,
        "event": read_event,
        "call": call,
        "calls": lambda items: tuple(map(call, items)),
        "usage": lambda fields: _build(Usage, fields),
        "files": lambda _: tuple(files.values()),
        "dropped": tuple,
    }
    names = [field.name for field in dataclasses.fields(kind) if field.name in data]
    return kind(**{name: readers[name](data[name]) if name in readers else data[name] for name in names})


def read_message(data: dict[str, Any]) -> Message:
    return _build(Message, data)


def read_event(data: dict[str, Any]) -> Event:
    if data["version"] > VERSION or data["type"] not in _TYPES:
        raise StoreError("A newer Surehand wrote this run. Upgrade Surehand to open it.")
    return _build(_TYPES[data["type"]], data)
