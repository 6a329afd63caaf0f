"""The names of this area."""

from ...bridges.registry import Alias, Listing

CATALOGUE: list[Listing | Alias] = [
    Listing("sql", f"{__package__}.sql:make_sql", checked="real", exposure="private"),
    Alias("sql_db_query", "sql"),
]
