"""Tables and columns, and how their names are written in a query."""

import re
from dataclasses import dataclass

from sqlglot.dialects.duckdb import DuckDB

_RESERVED = DuckDB.Generator.RESERVED_KEYWORDS  # they are those of Postgres, and include most of SQLite's


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    is_key: bool = False
    target: tuple[str, str] | None = None  # the table and the column of a foreign key
    remark: str = ""  # what a reader of its values must know
    is_ambiguous: bool = False  # its values have two readings, and `remark` gives them

    @property
    def is_text(self) -> bool:
        """SQLite's columns need no type."""
        return not self.type or bool(re.search(r"char|text|clob|string|enum", self.type, re.IGNORECASE))

    @property
    def is_enum(self) -> bool:
        return self.type.lower().startswith("enum")

    @property
    def is_date(self) -> bool:
        return self.type.lower().startswith(("date", "timestamp"))


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    schema: str = ""  # if the name alone does not find it
    is_view: bool = False
    aliases: tuple[str, ...] = ()  # its file's name and handle
    remark: str = ""

    @property
    def sql(self) -> str:
        return ".".join(quoted(part) for part in (self.schema, self.name) if part)

    def column(self, name: str) -> Column | None:
        exact = (column for column in self.columns if column.name == name)
        alike = (column for column in self.columns if folded(column.name) == folded(name))
        return next(exact, None) or next(alike, None)


def folded(name: str) -> str:
    """Equal for `Net total`, `net_total` and `NetTotal`."""
    return re.sub(r"[\W_]", "", name.casefold())


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def written(name: str, dialect: str) -> str:
    """In quotes only if it needs them."""
    loses_its_case = dialect == "postgres" and name != name.lower()
    if loses_its_case or not name.isidentifier() or name.lower() in _RESERVED:
        return quoted(" ".join(name.split()))
    return name


def written_table(table: Table, dialect: str) -> str:
    return ".".join(written(part, dialect) for part in (table.schema, table.name) if part)
