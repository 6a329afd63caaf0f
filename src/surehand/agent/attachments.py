"""How the model is told of an attached file."""

import json
from contextlib import suppress

from ..core.errors import UsageError
from ..core.files import read_text
from ..core.media import File
from ..core.values import clean


def mention(file: File) -> str:
    """A table comes with its first lines, or the model would guess its columns."""
    start = ""
    if file.path.suffix.lower() in (".csv", ".tsv"):
        with suppress(UsageError):
            lines = "\n".join(read_text(file.path, 4096).splitlines()[:2])[:400]
            start = f", starting with {json.dumps(lines, ensure_ascii=False)}"
    return clean(f"[{file.kind}: {file.handle}, {file.name}{start}]")
