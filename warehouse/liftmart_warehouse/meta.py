"""The warehouse's description of itself, written at the end of every run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from liftmart_warehouse import VERSION
from liftmart_warehouse.building import Build, SqlTable, Table, sql_table
from liftmart_warehouse.config import Config
from liftmart_warehouse.layout import FORMAT_VERSION


@dataclass(kw_only=True)
class PlanTable(SqlTable):
    """Its query reads the temporary table `planned`: one row per asset of the plan."""

    def make(self, build: Build, recipe: str, logic: str) -> str | None:
        origins: dict[str, list[str]] = {}
        for table in build.plan:
            inherited = {origin for name in table.reads for origin in origins.get(name, [])}
            origins[table.name] = [table.origin] if table.origin else sorted(inherited)
        rows = [
            {
                "table_name": table.name,
                "description": table.description,
                "kind": "view" if table.is_view else "table" if table.is_relation else "file",
                "is_published": table.is_published,
                "is_closing": table.is_closing,
                "key": ", ".join(table.key),
                "origin": ", ".join(origins[table.name]),
                "reads": sorted(table.reads & build.plan.tables.keys()),
            }
            for table in build.plan
        ]
        build.db.execute("create or replace temp table planned as select unnest(?, max_depth := 2)", [rows])
        return super().make(build, recipe, logic)


def meta_tables(config: Config, tables: Sequence[Table]) -> Iterator[Table]:
    """In the graph, these follow the tables that nothing else reads."""
    loaded = frozenset(f"raw.{name}" for name in config.sources)
    last = frozenset({table.name for table in tables}.difference(*(table.needs for table in tables)))
    for name, reads in {
        "loads": loaded,
        "rejects": loaded,
        "lineage": last,
        "checks": frozenset(["meta.lineage"]),
        "notes": frozenset(["meta.lineage"]),
        "runs": frozenset(["meta.lineage"]),
        "warehouse": frozenset(["meta.lineage"]),
        "tables": frozenset(["meta.lineage"]),
        "columns": frozenset(["meta.tables"]),
    }.items():
        table = sql_table(
            f"meta.{name}", is_closing=True, config=config, version=VERSION, format_version=FORMAT_VERSION
        )
        table.reads = reads
        yield PlanTable(**vars(table)) if name == "lineage" else table
