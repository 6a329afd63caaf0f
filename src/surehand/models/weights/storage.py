"""Where models are kept: `SUREHAND_HOME/models/OWNER--NAME[--QUANT]/`, one GGUF file each."""

import re
from pathlib import Path

from ...support.files import home


def folder_of(source: str) -> Path:
    return home() / "models" / re.sub("[/:]", "--", source)


def gguf_in(folder: Path) -> Path | None:
    return min(folder.glob("*.gguf"), default=None)
