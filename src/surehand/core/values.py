"""Turn whatever a tool returns into strict JSON data, and into text for the model."""

import dataclasses
import datetime
import enum
import json
import math
import re
import zlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ..support.schema import MAX_DEPTH as MAX_DEPTH
from .media import File

EMPTY = "The call succeeded and its result is empty"
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean(text: str) -> str:
    """Replace lone surrogates, which no encoder accepts."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _has_method(value: Any, name: str) -> bool:
    """Asks the class, since some objects make up any attribute."""
    return callable(getattr(type(value), name, None))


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
    if isinstance(value, File):
        return value.handle
    if id(value) in _parents or len(_parents) >= MAX_DEPTH:
        return "<nested too deeply>"
    return _jsonable_object(value, (*_parents, id(value)))


def _jsonable_object(value: Any, parents: tuple[int, ...]) -> Any:
    if isinstance(value, type):
        return repr(value)
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    for method in ("model_dump", "to_dict", "tolist"):  # pydantic, pandas, numpy
        if _has_method(value, method):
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
    if _has_method(value, "for_model"):
        return jsonable(value.for_model())
    return jsonable(value)


def result_text(value: Any) -> str:
    data = shown(value)
    text = as_text(data)
    if text.strip() in ("", "null", "[]", "{}"):
        return f"{EMPTY}: {json.dumps(data)}"
    return text


def _members(value: Any) -> Iterable[Any]:
    if isinstance(value, type):
        return ()
    if dataclasses.is_dataclass(value) or hasattr(value, "model_fields_set"):
        names = getattr(value, "__dataclass_fields__", None) or vars(value)
        return [getattr(value, name) for name in names]
    if isinstance(value, Mapping):
        return value.values()
    if isinstance(value, list | tuple):
        return value
    return ()


def files_in(value: Any, depth: int = 4) -> list[File]:
    """The files in a result, or in its fields and items."""
    if isinstance(value, File):
        return [value]
    if not depth:
        return []
    return [file for member in _members(value) for file in files_in(member, depth - 1)]
