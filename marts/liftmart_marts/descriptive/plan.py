"""The descriptive marts that a project has the sources for."""

from collections.abc import Iterator
from functools import partial

from liftmart_marts.descriptive.activity import activity_tables
from liftmart_marts.descriptive.customers import customer_360
from liftmart_marts.descriptive.drivers import driver_tables
from liftmart_marts.descriptive.money import money_values
from liftmart_marts.descriptive.regions import region_tables
from liftmart_marts.descriptive.subscribers import subscriber_tables
from liftmart_marts.descriptive.survival import survival_table
from liftmart_warehouse.building import Table, sql_table
from liftmart_warehouse.config import Config


def descriptive_tables(config: Config) -> Iterator[Table]:
    subscriptions, events = config.with_role("subscriptions"), config.with_role("events")
    if subscriptions:
        yield from subscriber_tables(config)
        yield survival_table(config)
    if events:
        yield from activity_tables(config)
    if subscriptions or events:
        values = partial(money_values, config, [*subscriptions, *events])
        yield sql_table("marts.cohorts", "", values, subscriptions=subscriptions, events=events)
    yield customer_360(config)
    yield from region_tables(config)
    if config.targets:
        yield from driver_tables(config)
