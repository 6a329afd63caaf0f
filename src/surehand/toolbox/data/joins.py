"""Mend a column that a query asks of the wrong table, where the keys leave only one reading."""

from collections.abc import Callable, Iterator
from typing import Any

from sqlglot import exp

from .schema import Table

Resolve = Callable[[exp.Table], Table | None]


class Joins:
    """The tables of one SELECT. Mending changes its tree."""

    def __init__(self, select: exp.Select, resolve: Resolve) -> None:
        self._select = select
        self._resolve = resolve

    def _own(self, kind: Any) -> list[Any]:
        return [node for node in self._select.find_all(kind) if node.parent_select is self._select]

    def _sources(self) -> dict[str, Table]:
        found = {node.alias_or_name.casefold(): self._resolve(node) for node in self._own(exp.Table)}
        return {alias: table for alias, table in found.items() if table}

    def mend(self) -> None:
        used = {node.table.casefold() for node in self._own(exp.Column) if not _join_of(node)}
        for node in self._own(exp.Column):
            table = self._sources().get(node.table.casefold())
            if table is None or node.is_star or table.column(node.name):
                continue
            if join := _join_of(node):
                self._bridge(node, table, join)
            else:
                self._move(node, used)

    def _move(self, node: exp.Column, used: set[str]) -> None:
        """To the one table that has the column, if the query joins that for nothing else."""
        owners = [alias for alias, table in self._sources().items() if table.column(node.name)]
        if len(owners) == 1 and owners[0] not in used:
            node.set("table", exp.to_identifier(owners[0]))

    def _parents_with(self, foreign_key: str, table: Table) -> Iterator[tuple[str, str, Table]]:
        """The tables that `table` points to and that have `foreign_key`, each after the two keys of that join."""
        for column in table.columns:
            parent = self._resolve(exp.table_(column.target[0])) if column.target else None
            if not (column.target and parent):
                continue
            primary = [each.name for each in parent.columns if each.is_key]
            points_to_one_row = len(primary) == 1 and column.target[1] in ("", primary[0])
            wanted = parent.column(foreign_key)
            if points_to_one_row and wanted and wanted.target:
                yield column.name, primary[0], parent

    def _bridge(self, node: exp.Column, table: Table, join: exp.Join) -> None:
        """A join by a key that lies one table further gets that table in between. It adds and drops no row."""
        steps = list(self._parents_with(node.name, table))
        is_already_joined = node.table.casefold() != join.this.alias_or_name.casefold()
        if len(steps) != 1 or not is_already_joined or join.parent is not self._select:
            return
        [(own_key, its_key, parent)] = steps
        alias = f"via_{len(self._sources())}"
        source = exp.table_(parent.name, parent.schema or None, quoted=True)
        source.set("alias", exp.TableAlias(this=exp.to_identifier(alias)))
        own = exp.Column(this=exp.to_identifier(own_key, quoted=True), table=node.args["table"].copy())
        condition = own.eq(exp.column(exp.to_identifier(its_key, quoted=True), alias))
        joins = list(self._select.args["joins"])
        joins.insert(joins.index(join), exp.Join(this=source, side="LEFT", on=condition))
        self._select.set("joins", joins)
        node.set("table", exp.to_identifier(alias))


def _join_of(node: exp.Column) -> exp.Join | None:
    """The join in whose condition the column stands."""
    above = node.find_ancestor(exp.Join, exp.Select)
    return above if isinstance(above, exp.Join) else None
