"""A SQLite database's tables, in as few words as let a model write a query."""

import re
import sqlite3

MAX_LENGTH = 3000  # characters
SAMPLE = 200  # rows looked at for a column's values


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _written(name: str) -> str:
    return name if name.isidentifier() else _quoted(" ".join(name.split()))


def _values(connection: sqlite3.Connection, table: str, column: str) -> str:
    """A model cannot guess how categories and dates are spelled."""
    cell = f"CASE typeof({_quoted(column)}) WHEN 'text' THEN substr({_quoted(column)}, 1, 31) END"
    texts = [text for [text] in connection.execute(f"SELECT {cell} FROM {_quoted(table)} LIMIT {SAMPLE}") if text]
    kinds = sorted(set(texts))
    if not texts or any(len(text) > 30 for text in kinds):
        return ""
    if re.fullmatch(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T][\d:.+Z-]+)?", texts[0]):
        return f" like {texts[0]!r}"
    return f" e.g. {'|'.join(map(repr, kinds))}" if len(kinds) <= min(6, len(texts) * 2 // 3) else ""


def _table(connection: sqlite3.Connection, table: str, is_view: bool) -> str:
    links = connection.execute('SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)', [table])
    targets = {column: f" -> {_written(other)}" + (f".{_written(key)}" if key else "") for column, other, key in links}
    found = connection.execute("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1", [table]).fetchall()
    columns = [
        f"{_written(name)} {kind}".strip()
        + (targets.get(name) or ("" if is_view else _values(connection, table, name)))
        for name, kind in found
    ]
    return f"{_written(table)}({', '.join(columns)})"


def describe(connection: sqlite3.Connection, query: str = "") -> str:
    """If all tables do not fit, those that `query` names come first, and the rest are only named."""
    listed = (
        "SELECT name, type = 'view' FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    )
    tables = sorted(connection.execute(listed), key=lambda table: table[0].casefold() not in query.casefold())
    lines: list[str] = []
    others: list[str] = []
    for name, is_view in tables:
        if sum(map(len, lines)) >= MAX_LENGTH:
            others.append(_written(name))
            continue
        try:
            lines.append(_table(connection, name, is_view)[:MAX_LENGTH])
        except sqlite3.OperationalError:  # a broken view, or an extension's table
            others.append(_written(name))
    if others:
        lines.append(f"Also: {', '.join(others)}"[:MAX_LENGTH])
    return "Tables:\n" + "\n".join(lines) if lines else "The database has no tables."
