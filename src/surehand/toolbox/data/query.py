"""A model's query, read against the real tables. Only hints rest on this reading; the engines do the guarding."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from .joins import Joins
from .schema import Column, Table, folded
from .survey import Survey

_JUNK = re.compile(r""";[\W_]*$|["']?[\s,]*[}\]][\W_]*$|[\s,.。；]+$""")
# sqlglot warns of each statement that it does not know, and quotes it.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


class Filter(NamedTuple):
    """A text column, compared with a value."""

    table: Table
    column: Column
    operator: str
    node: exp.Literal

    @property
    def value(self) -> str:
        return self.node.name


def _statements(text: str, dialect: str) -> list[Any]:
    try:
        return sqlglot.parse(text, dialect)
    except (SqlglotError, RecursionError):
        return []


def _parse(text: str, dialect: str) -> Any:
    """The tree of one SELECT, or None."""
    trees = _statements(text, dialect)
    return trees[0] if len(trees) == 1 and isinstance(trees[0], exp.Query) else None


def _without_junk(text: str, dialect: str) -> Iterator[str]:
    """A model may end on the call's own syntax, with or without a quote before it, or go on in prose."""
    yield text
    if junk := _JUNK.search(text[-200:]):
        kept = text[: -len(junk[0])]
        yield kept
        yield kept + junk[0][0]
    first, _, rest = text.partition(";")
    if rest and not _statements(rest, dialect):
        yield first


class Query:
    def __init__(self, text: str, survey: Survey) -> None:
        self._survey = survey
        readings = ((reading, _parse(reading, survey.dialect)) for reading in _without_junk(text, survey.dialect))
        self.text, tree = next((pair for pair in readings if pair[1]), (text, None))
        self.is_select = tree is not None
        self._tree: Any = tree or exp.Null()
        self._defined = {node.alias.casefold() for node in self._tree.find_all(exp.CTE, exp.Alias, exp.Subquery)}
        for alias in self._tree.find_all(exp.TableAlias):
            self._defined |= {column.name.casefold() for column in alias.columns}
        own = {node.alias.casefold() for node in self._tree.find_all(exp.CTE)}
        self._sources = [node for node in self._tree.find_all(exp.Table) if node.name.casefold() not in own]

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys(filter(None, map(self._table, self._sources))))

    @property
    def columns(self) -> list[Column]:
        places = filter(None, map(self._place, self._tree.find_all(exp.Column)))
        return list(dict.fromkeys(column for _, column in places))

    @property
    def remarked_columns(self) -> list[Column]:
        """The text columns in it that may be taken for numbers or dates."""
        selects_all = any(select.is_star for select in self._tree.find_all(exp.Select))
        columns = [column for table in self.tables for column in table.columns] if selects_all else self.columns
        return [column for column in columns if column.is_text and column.remark]

    @property
    def unknown_tables(self) -> list[str]:
        return [node.name for node in self._sources if node.name and not self._table(node)]

    @property
    def unknown_columns(self) -> list[str]:
        return list(dict.fromkeys(node.name for node in self._tree.find_all(exp.Column) if self._is_unknown(node)))

    def filters(self) -> Iterator[Filter]:
        for comparison, node, value in self._comparisons():
            place = self._place(node)
            if place and place[1].is_text and value.is_string and value.name:
                operator = {exp.Like: "LIKE", exp.ILike: "ILIKE"}.get(type(comparison), "=")
                yield Filter(*place, operator, value)

    def respelled(self, values: list[tuple[Filter, str]]) -> str:
        """The text with these values in their filters."""
        text = self.text
        for each, value in sorted(values, key=lambda pair: -pair[0].node.meta["start"]):
            place = each.node.meta
            text = text[: place["start"]] + exp.Literal.string(value).sql() + text[place["end"] + 1 :]
        return text

    def ignoring_case(self, patterns: list[Filter]) -> str:
        """The text with ILIKE in these filters. This changes the tree."""
        for each in patterns:
            like: Any = each.node.parent
            like.replace(exp.ILike(**like.args))
        return self._tree.sql(self._survey.dialect)

    def mend(self) -> str:
        """The text with the slips corrected that have only one reading. This changes the tree."""
        before = self._tree.copy()
        for comparison, node, value in list(self._comparisons()):
            place = self._place(node)
            if isinstance(value, exp.Column) and value.this.args.get("quoted") and self._is_unknown(value):
                value.replace(exp.Literal.string(value.name))
            if place and place[1].is_date and isinstance(comparison, exp.Like | exp.ILike):
                comparison.set("this", exp.cast(node, "TEXT"))
        for node in list(self._tree.find_all(exp.Column)):
            if (place := self._place(node)) and node.name.casefold() not in self._defined:
                node.set("this", self._identifier(place[1].name, node.this))
        for source in self._sources:
            self._mend_table(source)
        for select in list(self._tree.find_all(exp.Select)):
            Joins(select, self._table_unless_defined, self._target).mend()
        return self.text if self._tree == before else self._tree.sql(self._survey.dialect)

    def _mend_table(self, node: exp.Table) -> None:
        table = self._table(node)
        if table is None:
            return
        name = self._identifier(table.name, node.this)
        if name is node.this and node.db == table.schema:
            return
        is_qualifier = any(column.table == node.name for column in self._tree.find_all(exp.Column))
        if is_qualifier and not node.alias:
            node.set("alias", exp.TableAlias(this=node.this.copy()))
        node.set("this", name)
        node.set("db", exp.to_identifier(table.schema, quoted=True) if table.schema else None)

    def _identifier(self, name: str, given: Any) -> Any:
        """`given` itself if the engine reads it as `name`."""
        if self._survey.dialect == "postgres":
            is_right = name == (given.name if given.args.get("quoted") else given.name.lower())
        else:
            is_right = name.lower() == given.name.lower()
        return given if is_right else exp.to_identifier(name, quoted=True)

    def _comparisons(self) -> Iterator[tuple[Any, exp.Column, Any]]:
        for comparison in self._tree.find_all(exp.EQ, exp.NEQ, exp.Like, exp.ILike, exp.In):
            left = comparison.this
            others = comparison.expressions if isinstance(comparison, exp.In) else [comparison.expression]
            if isinstance(left, exp.Column) and not isinstance(comparison.parent, exp.Escape):
                yield from ((comparison, left, other) for other in others)

    def _table_unless_defined(self, node: exp.Table) -> Table | None:
        return None if node.name.casefold() in self._defined else self._table(node)

    def _target(self, key: Column) -> Table | None:
        """A foreign key names no schema, so it is not followed to a name that two tables have."""
        if not key.target or key.target[0].casefold() in self._defined:
            return None
        alike = [table for table in self._survey.tables if table.name.casefold() == key.target[0].casefold()]
        return alike[0] if len(alike) == 1 else None

    def _table(self, node: exp.Table) -> Table | None:
        """A file's table also goes by the file's name, which SQL reads as a schema and a table."""
        if not node.name:
            return None
        if table := self._survey.table(node.name, node.db):
            return table
        said = folded(node.db + node.name)
        known = [table for table in self._survey.tables if said in map(folded, table.aliases)]
        return known[0] if len(known) == 1 else None

    def _places(self, node: exp.Column) -> list[tuple[Table, Column]]:
        """Where the column may be: among the tables of its own SELECT, or else of the whole query."""
        sources = [each for each in self._sources if node.table.casefold() in ("", each.alias_or_name.casefold())]
        near = [each for each in sources if each.parent_select is node.parent_select]
        for candidates in (near, sources):
            tables = dict.fromkeys(filter(None, map(self._table, candidates)))
            if places := [(table, column) for table in tables if (column := table.column(node.name))]:
                return places
        return []

    def _place(self, node: exp.Column) -> tuple[Table, Column] | None:
        """A name that the query defines itself may hide a stored column, except in the table's own SELECT."""
        if node.is_star:
            return None
        places = self._places(node)
        reads_a_table = any(each.parent_select is node.parent_select for each in self._sources)
        is_hidden = node.name.casefold() in self._defined and not reads_a_table
        return places[0] if len(places) == 1 and not is_hidden else None

    def _is_unknown(self, node: exp.Column) -> bool:
        return not (node.is_star or self._places(node) or node.name.casefold() in self._defined)
