"""The report as an asset."""

from collections.abc import Iterator

from liftmart_warehouse.building import Table
from liftmart_warehouse.config import Config


def report_tables(config: Config) -> Iterator[Table]:
    yield from ()
