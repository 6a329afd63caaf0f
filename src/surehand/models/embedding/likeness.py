"""How near each tool is to a text in meaning, whichever language either is in."""

import functools
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from ...core.tools import Tool
from ...support.files import home
from .embedder import DEFAULT, Embedder, embedder_for

_NEEDED = ("onnx", "onnxruntime", "tokenizers")  # of the extra `documents`


@functools.lru_cache(maxsize=4096)
def _vector(embedder: Embedder, text: str, kind: str) -> Any:
    return embedder.embed(text, kind)


def _about(tool: Tool) -> str:
    words = f"{tool.name}: {tool.description} ({', '.join(tool.parameters.get('properties', ()))})"
    return words.replace("_", " ")


def likeness(text: str, tools: Sequence[Tool]) -> list[float]:
    """A cosine for each tool. Empty without the extra, or if its model cannot be had."""
    if not all(map(find_spec, _NEEDED)):
        return []
    embedder = embedder_for(DEFAULT, home())
    embedder.load()
    if not embedder.ready:
        return []
    asked = _vector(embedder, text, "query")
    return [float(_vector(embedder, _about(tool), "document") @ asked) for tool in tools]
