"""The star schema's tables, for a configuration."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial

from liftmart_warehouse.building import Build, Catalog, Check, Partitions, Table, sql_check, sql_table
from liftmart_warehouse.config import Config, Join, Source
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.spark.table import spark_table
from liftmart_warehouse.star.coverage import coverage_table
from liftmart_warehouse.star.fields import own_columns, staged_fields
from liftmart_warehouse.star.links import describe_customers, joined_field, lookup_key, primary_sources
from liftmart_warehouse.star.raw import raw_table
from liftmart_warehouse.star.staging import staging_tables
from liftmart_warehouse.templates import render


def star_tables(config: Config) -> Iterator[Table]:
    if not config.facts and not primary_sources(config):
        raise ProjectError(
            'liftmart.toml: no source has customers. Give one the role "customers" or "events".'
        )
    for source in config.sources.values():
        yield spark_table(source) if source.is_summed else raw_table(source)
    for source in config.sources.values():
        *earlier, staged = staging_tables(config, source)
        if source.freshness:
            staged.checks += (sql_check("source_is_fresh", _today, source=source),)
        yield from (*earlier, staged)
    for source in config.facts:
        yield from _fact_tables(config, source)
    yield _customer_dimension(config)
    for lookup in config.with_role("lookup"):
        yield _lookup_dimension(config, lookup)
    if config.facts:
        yield coverage_table(config)
        yield sql_table("core.dim_date", sources=config.facts)


def _today(catalog: Catalog) -> Mapping[str, object]:
    days = catalog.rows("select timezone('UTC', getvariable('run_started_at'))::date")
    return {"today": days[0][0] if days else date.min}


def _fact_tables(config: Config, source: Source) -> Iterator[Table]:
    def load_stamps(build: Build) -> Mapping[int, object]:
        return dict(build.db.execute(render("state/load_stamps.sql", source=source)).fetchall())

    def values(catalog: Catalog) -> Mapping[str, object]:
        return {
            "fields": own_columns(staged_fields(catalog, config, source)),
            "keys": [joined_field(catalog, config, j).name for j in config.joins if j.source == source.name],
        }

    by_load = Partitions("_load_id", load_stamps, example=0)
    yield sql_table(
        f"core.volume_{source.name}",
        "core/volume.sql",
        source=source,
        partitions=by_load,
        origin=source.origin,
    )
    yield sql_table(
        f"core.fct_{source.name}",
        "core/fct.sql",
        values,
        source=source,
        partitions=by_load,
        origin=source.origin,
        checks=[sql_check("facts_hold_every_row", source=source)],
    )


def _customer_dimension(config: Config) -> Table:
    primaries = primary_sources(config)
    tests = [source for source in config.with_role("customers") if source not in primaries]
    if tests and (len(primaries) != 1 or primaries[0].time or any(test.time for test in tests)):
        raise ProjectError(
            f"{tests[0].where}: a test_source goes with one other customers source, both undated."
        )

    def values(catalog: Catalog) -> Mapping[str, object]:
        return {"attributes": [a for a in describe_customers(catalog, config).attributes if not a.lookup]}

    checks = [
        _match_check(
            source.name,
            f"staging.{source.name}",
            "customer_id",
            f"staging.{primaries[0].name}",
            "customer_id",
        )
        for source in [*primaries, *config.facts][1:]
        if primaries
    ]
    checks += [
        sql_check(
            "test_customers_are_new", name=f"{test.name}_customers_are_new", test=test, source=primaries[0]
        )
        for test in tests
    ]
    return sql_table(
        "core.dim_customer", "", values, sources=primaries, tests=tests, facts=config.facts, checks=checks
    )


def _match_check(name: str, *sides: str) -> Check:
    return sql_check(
        "join_matches", name=f"{name}_matches_customers", sides=sides, setting=f"sources.{name}.customer"
    )


def _lookup_dimension(config: Config, lookup: Source) -> Table:
    joins = [join for join in config.joins if join.lookup == lookup.name]

    def values(catalog: Catalog) -> Mapping[str, object]:
        return {
            "key": lookup_key(catalog, config, lookup),
            "fields": own_columns(staged_fields(catalog, config, lookup)),
            "users": [(config.sources[join.source], joined_field(catalog, config, join)) for join in joins],
        }

    def sides(join: Join, catalog: Catalog) -> Mapping[str, object]:
        held, key = joined_field(catalog, config, join), lookup_key(catalog, config, lookup)
        return {"sides": (f"staging.{join.source}", held.name, f"staging.{lookup.name}", key.name)}

    checks = [
        sql_check(
            "join_matches",
            partial(sides, join),
            name=f"join_{number}_matches",
            setting=f"sources.{lookup.name}.joins",
        )
        for number, join in enumerate(joins, start=1)
    ]
    name = f"core.dim_{lookup.name}"
    checks.append(
        sql_check("key_is_unique", lambda c: {"key": [lookup_key(c, config, lookup).name]}, table=name)
    )
    return sql_table(name, "core/dim_lookup.sql", values, source=lookup, origin=lookup.origin, checks=checks)
