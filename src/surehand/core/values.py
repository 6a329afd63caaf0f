"""Turn whatever a tool returns into strict JSON data, and into text for the model."""

import dataclasses
import datetime
import enum
import json
import math
import re
import sys
import zlib
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .media import File

MAX_DEPTH = 64
EMPTY = "The call succeeded and its result is empty"
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean(text: str) -> str:
    """Replace lone surrogates, which no encoder accepts."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _is_file(value: Any) -> bool:
    """There can be none before `media` is imported, and importing it would slow every start."""
    return (media := sys.modules.get(f"{__package__}.media")) is not None and isinstance(value, media.File)


def jsonable(value: Any, _parents: tuple[int, ...] = ()) -> Any:
    if isinstance(value, enum.Enum):
        return jsonable(value.value)
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else json.dumps(value)  # "NaN", "Infinity"
    if isinstance(value, int) and value.bit_length() > 14_000:  # Python refuses to print these
        return f"<integer of {value.bit_length()} bits>"
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, bytes | bytearray | memoryview):
        return f"<{len(value)} bytes #{zlib.crc32(value):08x}>"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if _is_file(value):
        return value.handle
    if id(value) in _parents or len(_parents) >= MAX_DEPTH:
        return "<nested too deeply>"
    parents = (*_parents, id(value))
    if isinstance(value, type):
        return repr(value)
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    for method in ("model_dump", "to_dict", "tolist"):  # pydantic, pandas, numpy
        if callable(getattr(type(value), method, None)):
            return jsonable(getattr(value, method)(), parents)
    if isinstance(value, Mapping):
        return {as_text(key): jsonable(item, parents) for key, item in value.items()}
    if isinstance(value, Collection):
        items = [jsonable(item, parents) for item in value]
        return sorted(items, key=repr) if isinstance(value, set | frozenset) else items
    return clean(str(value))


def as_text(value: Any) -> str:
    data = jsonable(value)
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def shown(value: Any) -> Any:
    """A result as the model gets it. An object chooses its own text with a method `for_model`."""
    return jsonable(value.for_model() if callable(getattr(type(value), "for_model", None)) else value)


def result_text(value: Any) -> str:
    text = as_text(data := shown(value))
    return f"{EMPTY}: {json.dumps(data)}" if text.strip() in ("", "null", "[]", "{}") else text


def files_in(value: Any, depth: int = 4) -> "list[File]":
    """The files in a result, or in its fields and items."""
    if _is_file(value):
        return [value]
    if not isinstance(value, type) and (dataclasses.is_dataclass(value) or hasattr(value, "model_fields_set")):
        value = [getattr(value, name) for name in getattr(value, "__dataclass_fields__", None) or vars(value)]
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ()
    return [file for item in items for file in files_in(item, depth - 1)] if depth else []
