"""The table that publishes the cubes' definitions."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from liftmart_marts.cubes.customer_cube import customers_cube
from liftmart_marts.cubes.definition import Definition
from liftmart_marts.cubes.source_cube import has_versions, source_cube
from liftmart_warehouse.building import Build, Catalog, FrameTable, Table, sql_table
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.star.fields import field_for, staged_fields

if TYPE_CHECKING:
    import pandas as pd


def cube_tables(config: Config) -> Iterator[Table]:
    starts = _starting_points(config)
    versions = [_versions(config, source) for source in config.facts if has_versions(source)]
    yield from versions
    reads = {"core.dim_customer", "marts.customer_360", *(table.name for table in versions)}
    reads |= {table for source in config.facts for table in (f"core.fct_{source.name}", "core.coverage")}
    reads |= {f"core.dim_{lookup.name}" for lookup in config.with_role("lookup")}
    reads |= {table for name in config.targets for table in (f"marts.labels_{name}", "marts.scores")}
    yield FrameTable(
        name="meta.cubes",
        description="One row per cube, with what `liftmart cube` needs in order to query it.",
        reads=frozenset(reads),
        key=("cube",),
        settings=(config.cubes, config.sources),
        compute=lambda build: _definitions(build, starts),
        column_descriptions={
            "cube": "The cube's name.",
            "description": "What it holds.",
            "definition": "Its tables, levels, hierarchies and measures, as JSON.",
        },
    )


def _versions(config: Config, source: Source) -> Table:
    def values(catalog: Catalog) -> Mapping[str, object]:
        fields = staged_fields(catalog, config, source)
        return {
            "key_columns": [
                field_for(catalog, fields, header, f"{source.where}.key").name for header in source.key
            ],
            "columns": catalog.columns(f"core.fct_{source.name}"),
        }

    return sql_table(f"marts.versions_{source.name}", "marts/versions.sql", values, source=source)


def _starting_points(config: Config) -> dict[str, str | None]:
    """For each configured cube, the dated source that it starts from, or None for the customers."""
    starts: dict[str, str | None] = {"customers": None}
    starts |= dict.fromkeys(source.name for source in config.with_role("customers"))
    starts |= {source.name: source.name for source in config.facts}
    for section in config.cubes.values():
        source = section.source or section.name
        if source not in starts:
            raise ProjectError(
                f'{section.where}: there is no source "{source}" with customers, events, subscriptions or '
                f'contacts. Name one with source = "...". {closest(source, starts)}'
            )
        if starts.get(section.name, starts[source]) != starts[source]:
            raise ProjectError(
                f'{section.where}: "{section.name}" names another source. Choose another name.'
            )
    return {section.name: starts[section.source or section.name] for section in config.cubes.values()}


def _definitions(build: Build, starts: dict[str, str | None]) -> "pd.DataFrame":
    import pandas as pd

    from liftmart_marts.cubes.configured import configure

    catalog, config = build.catalog, build.project.config
    automatic: dict[str | None, Definition] = {
        None: customers_cube(catalog, config),
        **{source.name: source_cube(catalog, config, source) for source in config.facts},
    }
    cubes = {cube.name: cube for cube in automatic.values()}
    cubes |= {
        name: configure(build.db, automatic[start], config.cubes[name]) for name, start in starts.items()
    }
    return pd.DataFrame(
        [(cube.name, cube.description, cube.to_json()) for cube in cubes.values()],
        columns=["cube", "description", "definition"],
    )
