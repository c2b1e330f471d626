"""The tables that keep each date's scores, and judge them as time passes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from liftmart_marts.campaigns.history import prepare_campaign_history
from liftmart_marts.campaigns.terms import definition
from liftmart_marts.features.cutoffs import EXAMPLE_CUTOFF
from liftmart_marts.monitoring.drift import drift_table
from liftmart_marts.monitoring.performance import performance_table
from liftmart_warehouse.building import Build, Catalog, Partitions, Table, sql_table
from liftmart_warehouse.config import Config
from liftmart_warehouse.templates import render


@dataclass(kw_only=True)
class KeptScores(Table):
    """Writes to the store only once the run has published, so that a failed run leaves no scores behind."""

    name: str = "published.kept_scores"
    description: str = "The published scores, kept by date in the private store."
    reads: frozenset[str] = frozenset(["marts.score_history", "marts.score_dates"])
    is_closing: bool = True
    is_relation: bool = False

    def recipe(self, build: Build) -> str:
        return ""

    def make(self, build: Build, recipe: str, logic: str) -> None:
        if self.reads <= build.records.keys():
            build.db.execute(render("monitoring/scores_to_keep.sql"))
            keep = render("monitoring/keep_scores.sql", hides_ids=build.project.config.hides_ids)
            build.after_publishing.append(lambda: build.db.execute(keep))


def monitoring_tables(config: Config) -> Iterator[Table]:
    targets = list(config.targets.values())
    yield sql_table(
        "marts.score_dates",
        "",
        _with_history,
        definitions={target.name: definition(target) for target in targets},
    )
    yield sql_table(
        "marts.score_history",
        partitions=Partitions("score_date", _stamps, EXAMPLE_CUTOFF),
        targets=targets,
        hides_ids=config.hides_ids,
    )
    yield KeptScores()
    yield performance_table(config)
    yield drift_table(config)


def _stamps(build: Build) -> Mapping[date, object]:
    query = "select score_date, list((target, stamp) order by target) from marts.score_dates group by all"
    return dict(build.db.execute(query).fetchall())


def _with_history(catalog: Catalog) -> Mapping[str, object]:
    """The recipe needs no stamp: the history only ever gains the dates that this table already has."""
    catalog.ask("campaign history", prepare_campaign_history, None)
    return {}
