"""What customers did in each events source, and their RFM scores."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import partial

from liftmart_marts.descriptive.money import money_values, source_money
from liftmart_marts.features.cutoffs import EXAMPLE_CUTOFF
from liftmart_marts.features.stamps import lookup_versions, month_stamps
from liftmart_warehouse.building import Build, Catalog, Partitions, Table, sql_table
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.star.links import describe_facts


def activity_tables(config: Config) -> Iterator[Table]:
    sources = config.with_role("events")
    for source in sources:
        name, values = f"marts.activity_{source.name}", partial(_activity_values, config, source)
        volume = frozenset([f"core.volume_{source.name}"])
        by_month = Partitions("month", partial(_stamps, source), EXAMPLE_CUTOFF, reads=volume)
        yield sql_table(name, "marts/activity.sql", values, source=source, partitions=by_month)
    yield sql_table("marts.rfm", "", partial(money_values, config, sources), sources=sources)
    yield sql_table("marts.rfm_segments")


def _activity_values(config: Config, source: Source, catalog: Catalog) -> Mapping[str, object]:
    money = source_money(catalog, config, source)
    needs_lookups = catalog.is_blank or (money and money.lookup)
    links = describe_facts(catalog, config, source).links if needs_lookups else []
    return {"links": links, **money_values(config, [source], catalog)}


def _stamps(source: Source, build: Build) -> Mapping[date, object]:
    as_of = dict(build.catalog.rows("select source, as_of_date from core.coverage"))[source.name]
    lookups = lookup_versions(build, source)
    # A later as_of changes only the month that it had cut short.
    return {
        month: (stamp, lookups, min(as_of, month + timedelta(days=31)))
        for month, stamp in month_stamps(build, source).items()
        if month < as_of
    }
