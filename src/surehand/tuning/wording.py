"""The fixed words of the generator: the teacher's tasks, and sentences that suit any tools. All are model-written."""

import tomllib
from pathlib import Path
from typing import Any

_ALL = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
TASKS: dict[str, list[str]] = _ALL["tasks"]
LANGUAGES: dict[str, dict[str, Any]] = _ALL["languages"]
DISTRACTORS: list[dict[str, Any]] = _ALL["distractors"]
GENERAL: dict[str, Any] = _ALL["general"]
