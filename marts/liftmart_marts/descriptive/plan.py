"""The descriptive marts that a project has the sources for."""

from collections.abc import Iterator

from liftmart_marts.descriptive.customers import customer_360
from liftmart_warehouse.building import Table
from liftmart_warehouse.config import Config


def descriptive_tables(config: Config) -> Iterator[Table]:
    yield customer_360(config)
