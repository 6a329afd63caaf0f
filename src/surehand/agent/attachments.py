"""How the model is told of an attached file."""

import json
from contextlib import suppress

from ..core.errors import UsageError
from ..core.files import read_text
from ..core.media import File
from ..core.values import clean


def _columns(file: File) -> list[str]:
    """Those of a table whose first two lines agree on their number. A title row has gaps, and gives none."""
    import csv

    if file.path.suffix.lower() in (".csv", ".tsv"):
        with suppress(UsageError, csv.Error, ValueError):
            lines = read_text(file.path, 4096).splitlines()[:2]
            first, second = csv.reader(lines, delimiter=max(",;\t|", key="".join(lines[:1]).count))
            return first[:30] if len(first) == len(second) > 1 and all(first) else []
    return []


def mention(file: File) -> str:
    """A table comes with its columns, or the model would guess them."""
    columns = f", columns {json.dumps(names, ensure_ascii=False)}" if (names := _columns(file)) else ""
    return clean(f"[{file.kind}: {file.handle}, {file.name}{columns}]")
