"""The tables behind every dated target's features."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial

from liftmart_marts.features.cutoffs import EXAMPLE_CUTOFF, cutoffs_table
from liftmart_marts.features.shape import SHARE_WINDOW, WINDOWS, main_shares, source_shape
from liftmart_marts.features.stamps import (
    by_cutoff,
    lookup_versions,
    month_stamps,
    population_stamps,
    rows_between,
)
from liftmart_warehouse.building import Build, Catalog, Partitions, Table, sql_check, sql_table
from liftmart_warehouse.config import Config, Source, Target


def feature_tables(config: Config) -> Iterator[Table]:
    if not config.dated_targets:
        return
    yield cutoffs_table(config)
    for source in config.with_role("events", "contacts"):
        yield _monthly(config, source)
    yield _population(config)
    for source in config.facts:
        yield _features(config, source)


def population_sources(config: Config, target: Target) -> list[Source]:
    """A customer is in the target at a cutoff if active in any of these."""
    own = config.sources[target.active_in or target.source or ""]
    return [own, *config.with_role("subscriptions")] if target.kind in ("response", "amount") else [own]


def _values(config: Config, source: Source, catalog: Catalog) -> Mapping[str, object]:
    shape = source_shape(catalog, config, source)
    shares = [] if source.role == "subscriptions" else main_shares(catalog, source, shape)
    first_dates = dict(catalog.rows("select source, first_date from core.coverage"))
    return {
        "shape": shape,
        "shares": shares,
        "first_date": first_dates.get(source.name) or date.max,
        "windows": WINDOWS,
        "share_window": SHARE_WINDOW,
    }


def _monthly(config: Config, source: Source) -> Table:
    def stamps(build: Build) -> Mapping[date, object]:
        lookups = lookup_versions(build, source)
        return {month: (stamp, lookups) for month, stamp in month_stamps(build, source).items()}

    is_watched = source.role == "events" and source.regular
    checks = [sql_check(claim, source=source) for claim in ("feed_is_not_silent", "feed_keeps_its_volume")]
    return sql_table(
        f"marts.monthly_{source.name}",
        "marts/monthly.sql",
        partial(_values, config, source),
        source=source,
        partitions=Partitions(
            "month", stamps, EXAMPLE_CUTOFF, reads=frozenset([f"core.volume_{source.name}"])
        ),
        checks=checks if is_watched else [],
    )


def _population(config: Config) -> Table:
    members = [(target, population_sources(config, target)) for target in config.dated_targets]

    def stamps(build: Build) -> Mapping[date, object]:
        found: dict[date, list[object]] = {}
        for name, cutoff in build.catalog.rows("select target, cutoff_date from marts.cutoffs order by all"):
            sources = population_sources(config, config.targets[name])
            found.setdefault(cutoff, []).append(
                (name, [rows_between(build, s, date.min, cutoff) for s in sources])
            )
        return found

    sources = [source for _, used in members for source in used]
    return sql_table("marts.population", members=members, partitions=by_cutoff(stamps, sources))


def _features(config: Config, source: Source) -> Table:
    def stamps(build: Build) -> Mapping[date, object]:
        found: dict[date, list[object]] = {}
        for (_, cutoff), members in population_stamps(build).items():
            history: list[object] = [
                rows_between(build, source, date.min, cutoff),
                lookup_versions(build, source),
            ]
            found.setdefault(cutoff, history).append(members)
        return found

    return sql_table(
        f"marts.features_{source.name}",
        f"marts/features_of_{'subscriptions' if source.role == 'subscriptions' else 'events'}.sql",
        partial(_values, config, source),
        source=source,
        partitions=by_cutoff(stamps, [source]),
        checks=[sql_check("feed_is_not_silent", source=source)] if source.end and source.regular else [],
    )
