"""A model's own switches: `NAME.switches.json` beside its GGUF file, over those of its family's profile."""

import json
from dataclasses import replace
from pathlib import Path

from ...core.errors import UsageError, suggest
from ...core.files import read_text
from ...formats.profiles import Profile

SWITCHES = ("review", "doubt", "steps", "eager", "reflect", "sure", "remind", "answers", "recap")
_IGNORED = ("bold",)  # stored files may name it


def switches_file(gguf: Path) -> Path:
    return gguf.with_name(f"{gguf.stem}.switches.json")


def read_switches(gguf: Path) -> dict[str, float]:
    if not (path := switches_file(gguf)).is_file():
        return {}
    try:
        switches = {name: value for name, value in json.loads(read_text(path)).items() if name not in _IGNORED}
        for name, value in switches.items():
            if name not in SWITCHES:
                raise ValueError(f"{name!r} is no switch. {suggest(name, SWITCHES)}")
            if not (isinstance(value, int | float) and 0 <= value <= 1) or (name == "eager" and not value):
                raise ValueError(f"{name} must be true, false or a chance up to 1, and eager above 0.")
    except (ValueError, AttributeError, RecursionError) as error:
        raise UsageError(f"Cannot read {path}: {error} Correct the file, or delete it.") from error
    return switches


def with_switches(profile: Profile, gguf: Path) -> Profile:
    return replace(profile, **read_switches(gguf))  # type: ignore[arg-type]
