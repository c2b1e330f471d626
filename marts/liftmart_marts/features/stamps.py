"""What the rows of each month and each cutoff depend on, so that a run rebuilds only those that changed."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import Any

from liftmart_marts.features.cutoffs import EXAMPLE_CUTOFF
from liftmart_warehouse.building import Build, Partitions
from liftmart_warehouse.config import Source
from liftmart_warehouse.templates import render


def month_stamps(build: Build, source: Source) -> dict[date, int]:
    return dict(build.catalog.rows(render("state/month_stamps.sql", source=source)))


def rows_between(build: Build, source: Source, start: date, end: date) -> list[int]:
    """Changes when any row dated in the months that `[start, end)` touches does."""
    return [
        stamp for month, stamp in month_stamps(build, source).items() if start.replace(day=1) <= month < end
    ]


def lookup_versions(build: Build, source: Source) -> list[str]:
    return [build.version(f"staging.{join.lookup}") for join in build.project.config.joins_of(source.name)]


def population_stamps(build: Build) -> dict[tuple[str, date], int]:
    query = "select target, cutoff_date, bit_xor(hash(customer_id)) from marts.population group by all order by all"
    return {(target, cutoff): stamp for target, cutoff, stamp in build.catalog.rows(query)}


def by_cutoff(stamps: Callable[[Build], Mapping[Any, object]], sources: Iterable[Source]) -> Partitions:
    reads = frozenset(f"core.volume_{source.name}" for source in sources)
    return Partitions("cutoff_date", stamps, EXAMPLE_CUTOFF, one_at_a_time=True, reads=reads)
