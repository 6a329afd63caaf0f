"""Mend a column that a query asks of the wrong table, where the keys leave only one reading."""

from collections.abc import Callable, Iterator
from typing import Any

from sqlglot import exp

from .schema import Column, Table

Resolve = Callable[[exp.Table], Table | None]
Follow = Callable[[Column], Table | None]


class Joins:
    """The tables of one SELECT. Mending changes its tree."""

    def __init__(self, select: exp.Select, resolve: Resolve, follow: Follow) -> None:
        self._select = select
        self._follow = follow
        found = {node.alias_or_name.casefold(): resolve(node) for node in self._own(exp.Table)}
        self._sources = {alias: table for alias, table in found.items() if table}

    def _own(self, kind: Any) -> list[Any]:
        return [node for node in self._select.find_all(kind) if node.parent_select is self._select]

    def _owners(self, name: str) -> list[str]:
        return [alias for alias, table in self._sources.items() if table.column(name)]

    def _used(self) -> set[str]:
        """The tables that serve for more than a join, also in a subquery."""
        if any(isinstance(shown, exp.Star) for shown in self._select.expressions):
            return set(self._sources)
        used = set()
        for node in self._select.find_all(exp.Column):
            if not _partner(node):
                used.update([node.table.casefold()] if node.table else self._owners(node.name))
        return used

    def mend(self) -> None:
        used = self._used()
        for node in self._own(exp.Column):
            table = self._sources.get(node.table.casefold())
            if table is None or node.is_star or table.column(node.name):
                continue
            if join := _join_of(node):
                self._bridge(node, table, join)
            else:
                self._move(node, used)

    def _move(self, node: exp.Column, used: set[str]) -> None:
        """To the one table that has the column, if the query joins that for nothing else."""
        owners = self._owners(node.name)
        if len(owners) == 1 and owners[0] not in used:
            node.set("table", exp.to_identifier(owners[0]))

    def _parents(self, table: Table) -> Iterator[tuple[str, str, Table]]:
        """The tables to one of whose rows `table` points, each after the two keys of that join."""
        for column in table.columns:
            parent = self._follow(column)
            if parent and (key := _only_key(parent)) and self._points_to(column, parent, key):
                yield column.name, key, parent

    def _points_to(self, column: Column | None, table: Table, name: str) -> bool:
        if not (column and column.target and self._follow(column) is table):
            return False
        return (column.target[1] or _only_key(table)).casefold() == name.casefold()

    def _bridge(self, node: exp.Column, table: Table, join: exp.Join) -> None:
        """A join by a key that lies one table further gets that table in between. It adds and drops no row."""
        partner, new_alias = _partner(node), join.this.alias_or_name.casefold()
        joined = self._sources.get(new_alias)
        if not (partner and joined and join.parent is self._select):
            return
        if partner.table.casefold() != new_alias or node.table.casefold() == new_alias:
            return
        parents = self._parents(table)
        steps = [step for step in parents if self._points_to(step[2].column(node.name), joined, partner.name)]
        if len(steps) != 1:
            return
        [(own_key, its_key, parent)] = steps
        joins = list(self._select.args["joins"])
        alias = f"via_{len(joins)}"
        source = exp.table_(parent.name, parent.schema or None, quoted=True)
        source.set("alias", exp.TableAlias(this=exp.to_identifier(alias)))
        own = exp.Column(this=exp.to_identifier(own_key, quoted=True), table=node.args["table"].copy())
        condition = own.eq(exp.column(exp.to_identifier(its_key, quoted=True), alias))
        joins.insert(joins.index(join), exp.Join(this=source, side="LEFT", on=condition))
        self._select.set("joins", joins)
        node.set("table", exp.to_identifier(alias))


def _only_key(table: Table) -> str:
    keys = [column.name for column in table.columns if column.is_key]
    return keys[0] if len(keys) == 1 else ""


def _join_of(node: exp.Column) -> exp.Join | None:
    """The join in whose condition the column stands."""
    above = node.find_ancestor(exp.Join, exp.Select)
    return above if isinstance(above, exp.Join) else None


def _partner(node: exp.Column) -> exp.Column | None:
    """The column with which a join equates this one."""
    if not (isinstance(node.parent, exp.EQ) and _join_of(node)):
        return None
    other = node.parent.right if node.parent.left is node else node.parent.left
    return other if isinstance(other, exp.Column) else None
