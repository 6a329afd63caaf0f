"""Values to try on the tools, from the tables in their source file."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..support.files import read_text

_SECRET = re.compile("key|token|secret|pass|pwd|auth|credential|pin", re.IGNORECASE)


def _fields(record: ast.Dict) -> dict[str, ast.expr]:
    pairs = zip(record.keys, record.values, strict=True)
    return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}


def _entries(table: ast.AST) -> Iterator[ast.expr | None]:
    items = getattr(table, "elts", [])
    yield from getattr(table, "keys", items)
    records = [_fields(item) for item in getattr(table, "values", items) if isinstance(item, ast.Dict)]
    if len(records) > 1:  # one alone is likelier to be settings
        shared = set(records[0]).intersection(*records)
        yield from (v for record in records for k, v in record.items() if k in shared and not _SECRET.search(k))


def table_entries(path: Path) -> list[Any]:
    """The short keys, items and record fields of a file's top-level tables. Other constants may be secrets."""
    assigned = [s for s in ast.parse(read_text(path)).body if isinstance(s, ast.Assign | ast.AnnAssign | ast.AugAssign)]
    found = [entry for statement in assigned for node in ast.walk(statement) for entry in _entries(node)]
    values = [node.value for node in found if isinstance(node, ast.Constant)]
    return list(dict.fromkeys(value for value in values if type(value) in (str, int) and 2 < len(str(value)) <= 32))
