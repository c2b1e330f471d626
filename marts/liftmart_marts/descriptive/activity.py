"""What customers did in each events source, and which of its measures is the money."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from liftmart_marts.features.shape import source_shape
from liftmart_warehouse.building import Catalog, Table, sql_table
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.star.links import Attribute, describe_facts

_MONEY_NAME = re.compile(r"(^|_)(amount|revenue|sales|spend|spent|turnover|paid|billed|margin|profit)(_|$)")


def activity_tables(config: Config) -> Iterator[Table]:
    sources = config.with_role("events")
    for source in sources:
        name, values = f"marts.activity_{source.name}", partial(_activity_values, config, source)
        yield sql_table(name, "marts/activity.sql", values, source=source)
    yield sql_table("marts.rfm", "", partial(measure_values, config), sources=sources)
    yield sql_table("marts.rfm_segments")


def measure_values(config: Config, catalog: Catalog) -> Mapping[str, object]:
    """For a template: the name of each events source's money, or None."""
    moneys = {source.name: _money(catalog, config, source) for source in config.with_role("events")}
    return {"measures": {name: money.name if money else None for name, money in moneys.items()}}


def _activity_values(config: Config, source: Source, catalog: Catalog) -> Mapping[str, object]:
    money = _money(catalog, config, source)
    needs_lookups = catalog.is_blank or (money and money.lookup)
    return {"money": money, "links": describe_facts(catalog, config, source).links if needs_lookups else []}


def _money(catalog: Catalog, config: Config, source: Source) -> Attribute | None:
    """An amount target's measure, else a measure that is named like money, derived, or decimal."""
    targeted = [
        attribute
        for target in config.targets.values()
        for attribute in describe_facts(catalog, config, source).attributes
        if target.source == source.name
        and target.measure
        and attribute.field.answers_to(target.measure)
        and attribute.field.is_number
    ]
    measures = source_shape(catalog, config, source).measures
    derived = [measure for measure in measures if measure.field.header in source.derive]
    named = [measure for measure in [*derived, *measures] if _MONEY_NAME.search(measure.name)]
    decimal = [measure for measure in measures if measure.field.type.startswith("DECIMAL")]
    return next(iter([*targeted, *named, *derived, *decimal]), None)
