"""Surehand's decoder. It is loaded from its file, since the rest of the package is not in the sandbox."""

import functools
import importlib.util
from pathlib import Path
from typing import Any

DECODER = Path(__file__).parents[3] / "support" / "text.py"


@functools.cache
def _decoder() -> Any:
    spec = importlib.util.spec_from_file_location("surehand_text", DECODER)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def read_start(path: str | Path, size: int, declared: str | None = None) -> tuple[str, str] | None:
    """The text of the whole lines among a file's first bytes, and its encoding. None if it is not text."""
    with open(path, "rb") as file:
        data = file.read(size)
    return decode(_decoder().whole_lines(data) if len(data) == size else data, declared)


def decode(data: bytes, declared: str | None = None) -> tuple[str, str] | None:
    try:
        return _decoder().decode(data, declared)
    except _decoder().NotText:
        return None
