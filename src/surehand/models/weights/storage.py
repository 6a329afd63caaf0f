"""Where models are kept: `SUREHAND_HOME/models/OWNER--NAME[--QUANT]/`, one model each."""

import re
from pathlib import Path

from ...support.files import home
from .gguf_names import is_model


def folder_of(source: str) -> Path:
    return home() / "models" / re.sub("[/:]", "--", source)


def gguf_in(folder: Path) -> Path | None:
    """The model's file, or its first shard."""
    return min((file for file in folder.glob("*.gguf") if is_model(file.name)), default=None)
