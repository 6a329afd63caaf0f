"""Find the general adapter for a GGUF file, by its weights and not by its name."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from ...formats import compact
from ...support.errors import UsageError
from ..embedded.header import read_header

SHIPPED = Path(__file__).with_name("general")

# Our keys in a GGUF file.
BASE = "surehand.base"
FORMAT = "surehand.format"
CHECKED = "surehand.checked"

TUNED = "merged"  # the `general.name` of what `surehand tune` exports
_NORMS = ("blk.0.attn_norm.weight", "blk.1.ffn_norm.weight", "output_norm.weight")

Choice = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Training:
    """What a model has been taught, by an adapter or in its own weights."""

    adapter: Path | None = None
    compact: bool = False  # it knows the format of `formats/compact.py`
    checked: bool = False  # and that format's checks


def fingerprint(gguf: Path) -> str:
    """Quantisation leaves the norms as they are, so every GGUF file of the same weights gives the same."""
    header = read_header(gguf, ("general.architecture",), _NORMS)
    return hashlib.sha256(repr(header).encode()).hexdigest()[:16]


def _value(file: Path, key: str) -> str | bytes | None:
    return read_header(file, (key,)).get(key)


def _training(file: Path, adapter: Path | None) -> Training:
    values = read_header(file, (FORMAT, CHECKED))
    if FORMAT in values and values[FORMAT] != str(compact.VERSION):
        raise UsageError(f"{file} was trained by a newer Surehand, on another prompt format. Upgrade Surehand.")
    return Training(adapter, compact=FORMAT in values, checked=CHECKED in values)


def _shipped_for(gguf: Path) -> Path | None:
    if _value(gguf, "general.name") == TUNED:  # it has its base's norms
        return None
    own = fingerprint(gguf)
    for adapter in sorted(SHIPPED.glob("*.gguf")):
        if _value(adapter, BASE) == own:
            return adapter
    return None


def _check_adapter(adapter: Path, gguf: Path) -> None:
    """An adapter that does not name its base is taken on trust."""
    values = read_header(adapter, ("general.type", BASE))
    if values.get("general.type") != "adapter":
        raise UsageError(f"{adapter} is no adapter in GGUF format. Name one that `surehand tune --general` made.")
    if BASE in values and values[BASE] != fingerprint(gguf):
        raise UsageError(f"{adapter} was trained on other weights than {gguf}. Name the model that it is for.")


def training_of(gguf: Path, choice: Choice) -> Training:
    """`choice` is "auto", an adapter's file, or None for the plain model."""
    if choice is None:
        return _training(gguf, None)
    if choice == "auto":
        shipped = _shipped_for(gguf)
        return _training(shipped or gguf, shipped)
    adapter = Path(choice).expanduser()
    _check_adapter(adapter, gguf)
    return _training(adapter, adapter)
