"""Tables that a SQL file defines, built whole or one partition at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from liftmart_warehouse.building.catalog import Catalog, tables_read
from liftmart_warehouse.building.checks import Check, Values, template_query
from liftmart_warehouse.building.context import Build, digest
from liftmart_warehouse.building.tables import Table, replace_relation
from liftmart_warehouse.templates import read_header


@dataclass(frozen=True)
class Partitions:
    """Lets a run rewrite only the rows that new data touches. The template gets the wanted values as `parts`."""

    column: str
    stamps: Callable[[Build], Mapping[Any, object]]
    """For each value of the column, something that changes whenever any data behind its rows does."""
    example: object
    """A value to render the template with, for lineage and for the table's columns."""
    one_at_a_time: bool = False
    reads: frozenset[str] = frozenset()
    """What `stamps` reads."""


@dataclass(kw_only=True)
class SqlTable(Table):
    query: Callable[..., str]
    outline: str
    """The query as it reads before the data's columns are known."""
    partitions: Partitions | None = None

    def recipe(self, build: Build) -> str:
        return self.query(build.catalog, **_example(self.partitions))

    def describe_columns(self, recipe: str) -> Mapping[str, str]:
        return read_header(recipe).columns

    def make(self, build: Build, recipe: str, logic: str) -> str | None:
        if self.partitions:
            return self._make_partitions(build, self.partitions, recipe, logic)
        replace_relation(build.db, self.name, recipe, as_view=self.is_view)
        return None

    def _make_partitions(self, build: Build, partitions: Partitions, recipe: str, logic: str) -> str:
        db = build.db
        stamps = {part: digest(logic, stamp) for part, stamp in sorted(partitions.stamps(build).items())}
        stored = db.execute("select part, stamp from state.partitions where table_name = ?", [self.name])
        kept = set(stored.fetchall()) & {(str(part), stamp) for part, stamp in stamps.items()}
        if not self.is_present(build):
            kept = set()
        kept_parts = [part for part, _ in kept]
        db.execute(
            "delete from state.partitions where table_name = ? and not list_contains(?::varchar[], part)",
            [self.name, kept_parts],
        )
        if kept:
            stale = f"not list_contains(?::varchar[], {partitions.column}::varchar)"
            db.execute(f"delete from {self.name} where {stale}", [kept_parts])
        else:
            replace_relation(db, self.name, f"select * from ({recipe}\n) limit 0")
        wanted = [part for part in stamps if str(part) not in kept_parts]
        if wanted:
            db.execute("begin")
            for parts in [[part] for part in wanted] if partitions.one_at_a_time else [wanted]:
                db.execute(f"insert into {self.name}\n{self.query(build.catalog, parts=parts)}")
            db.execute("commit")
            db.execute(
                "insert into state.partitions select ?, unnest(?), unnest(?)",
                [self.name, [str(part) for part in wanted], [stamps[part] for part in wanted]],
            )
        return digest(logic, stamps)


def sql_table(
    name: str,
    template: str = "",
    values: Values | None = None,
    /,
    *,
    checks: Sequence[Check] = (),
    partitions: Partitions | None = None,
    origin: str | None = None,
    blame: str | None = None,
    is_closing: bool = False,
    **fixed: object,
) -> SqlTable:
    """The table in a SQL file: `core.dim_date` is `core/dim_date.sql` unless `template` names another.

    The template sees `fixed`, whatever `values` makes of the catalog, and `catalog` itself. Its header gives
    the description and the key, and its text gives the lineage.
    """
    query, blank = template_query(template or f"{name.replace('.', '/')}.sql", values, fixed), Catalog()
    outline = query(blank, **_example(partitions))
    header = read_header(outline)
    return SqlTable(
        name=name,
        description=header.description,
        reads=(tables_read(outline) | blank.asked | (partitions.reads if partitions else set())) - {name},
        key=header.key,
        checks=tuple(checks),
        origin=origin,
        blame=blame,
        is_closing=is_closing,
        query=query,
        outline=outline,
        is_view=header.is_view,
        partitions=partitions,
    )


def _example(partitions: Partitions | None) -> dict[str, object]:
    return {"parts": [partitions.example]} if partitions else {}
