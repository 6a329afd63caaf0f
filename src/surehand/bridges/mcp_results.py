"""An MCP tool's result as one value. The model gets its content and its structured content, and nothing twice."""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from ..core.media import File
from ..core.values import as_text
from ..support.errors import ToolError
from .content import as_file, combined

_WRAPPERS = ("result", "content")  # structured content must be an object, so servers put other values under these


def value_of(result: Any, hide: Callable[[Any], Any]) -> Any:
    parts = [hide(_part(block)) for block in result.content]
    data = hide(result.structured_content)
    if not parts or _is_only(data, parts):
        value = data
    elif data in (None, {}) or _repeats(data, parts, result.content):
        value = combined(parts)
    else:
        value = combined([*parts, _without_files(as_text(data), result.content)])
    if result.is_error:
        raise ToolError(as_text(value or "The tool failed, and gave no reason."))
    return value


def _part(block: Any) -> str | File:
    if block.type in ("image", "audio"):
        return as_file(base64.b64decode(block.data), block.mime_type, block.type)
    if block.type == "resource_link":
        return f"{block.name}: {block.uri}"
    block = getattr(block, "resource", block)
    if hasattr(block, "blob"):
        return as_file(base64.b64decode(block.blob), block.mime_type, unquote(urlsplit(str(block.uri)).path))
    return block.text


def _parsed(part: Any) -> Any:
    try:
        return json.loads(part)
    except (ValueError, TypeError, RecursionError):
        return part


def _is_only(data: Any, parts: Sequence[str | File]) -> bool:
    """Whether the content is the data as JSON, and no more."""
    return data is not None and _parsed(combined(parts)) == data


def _repeats(data: Any, parts: Sequence[str | File], blocks: Sequence[Any]) -> bool:
    values = [_parsed(part) for part in parts]
    if data in values:
        return True
    sent = [block.model_dump(mode="json", by_alias=True, exclude_none=True) for block in blocks]
    forms = [combined(parts), list(parts), values, sent, *values]
    return any(data == {key: form} for key in _WRAPPERS for form in forms)


def _without_files(text: str, blocks: Sequence[Any]) -> str:
    """The data may hold a file of the content again, in base64."""
    for block in blocks:
        encoded = getattr(block, "data", None) or getattr(getattr(block, "resource", None), "blob", None)
        if encoded:
            text = text.replace(encoded, "(attached)")
    return text
