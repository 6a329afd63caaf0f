"""How the model is told of the files that come with a question."""

import csv
import json

from ..core.media import File
from ..core.values import clean
from ..support.errors import UsageError
from ..support.files import read_text

_MAX_COLUMNS = 30


def _columns(file: File) -> list[str]:
    """Those of a table whose first two lines agree on their number. A title row has gaps, and gives none."""
    if file.path.suffix.lower() not in (".csv", ".tsv"):
        return []
    try:
        header, row = read_text(file.path, 4096).splitlines()[:2]
        names, values = csv.reader([header, row], delimiter=max(",;\t|", key=header.count))
    except (UsageError, csv.Error, ValueError):
        return []
    is_header = len(names) == len(values) > 1 and all(names)
    return names[:_MAX_COLUMNS] if is_header else []


def mention(file: File) -> str:
    """A table comes with its columns, or the model would guess them."""
    parts = [file.handle, file.name]
    if names := _columns(file):
        parts.append(f"columns {json.dumps(names, ensure_ascii=False)}")
    return clean(f"[{file.kind}: {', '.join(parts)}]")
