"""What customers did in each events source, and their RFM scores."""

from collections.abc import Iterator, Mapping
from functools import partial

from liftmart_marts.descriptive.money import money_values, source_money
from liftmart_warehouse.building import Catalog, Table, sql_table
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.star.links import describe_facts


def activity_tables(config: Config) -> Iterator[Table]:
    sources = config.with_role("events")
    for source in sources:
        name, values = f"marts.activity_{source.name}", partial(_activity_values, config, source)
        yield sql_table(name, "marts/activity.sql", values, source=source)
    yield sql_table("marts.rfm", "", partial(money_values, config, sources), sources=sources)
    yield sql_table("marts.rfm_segments")


def _activity_values(config: Config, source: Source, catalog: Catalog) -> Mapping[str, object]:
    money = source_money(catalog, config, source)
    needs_lookups = catalog.is_blank or (money and money.lookup)
    links = describe_facts(catalog, config, source).links if needs_lookups else []
    return {"links": links, **money_values(config, [source], catalog)}
