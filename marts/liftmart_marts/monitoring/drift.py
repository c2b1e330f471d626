"""Whether today's scores and features look like those on which the model was judged."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from liftmart_marts.campaigns.declared import TARGET, Columns, declared_table
from liftmart_marts.modelling.training import stored_model
from liftmart_marts.targets.screen import read_features
from liftmart_warehouse.building import Build, Table, sql_check
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 20_000

_COLUMNS: Columns = {
    **TARGET,
    "kind": ("varchar", "score or feature."),
    "column_name": ("varchar", "The feature's name, or score."),
    "source": ("varchar", "The source that the feature is made from."),
    "psi": ("double", "The population stability index: today's customers against the held-out ones."),
    "usual_psi": ("double", "The same for a cutoff as long before the held-out ones as today is after them."),
    "verdict": ("varchar", "stable, usual shift, moderate shift (from 0.1) or major shift (from 0.25)."),
    "importance_share": ("double", "The feature's share of the champion's importance."),
}


def drift_table(config: Config) -> Table:
    reads = [f"evaluation.{name}" for name in ("predictions", "models", "importance")]
    reads += [f"models.{name}" for name in config.targets]
    reads += [
        f"marts.{stem}_{name}" for name in config.targets for stem in ("candidates", "labels", "screen")
    ]
    reads += ["marts.cutoffs", "marts.population"] if config.dated_targets else []
    table = declared_table(
        "monitoring.drift",
        "One row per target and feature, and one for its score: how far today's customers have moved.",
        _COLUMNS,
        _drifts,
        reads,
    )
    table.checks = (
        sql_check("scores_have_not_drifted"),
        sql_check("features_have_not_drifted", contacts=config.with_role("contacts")),
    )
    return table


def _drifts(build: Build) -> Iterator["pd.DataFrame"]:
    import pandas as pd

    for target in build.project.config.targets.values():
        champion = stored_model(build, target).champion
        chosen = render("monitoring/compared.sql", target=target, most=_MOST_ROWS)
        found = read_features(build, target, chosen, champion.features, "cutoff_date, customer_id")
        rows, side = found[champion.features], found["_side"]
        if not {"judged", "current"} <= set(side):
            continue
        # One model scores every side. Held-out scores come from other fits, whose differences are no drift.
        scores = pd.DataFrame({"score": champion.predict(rows)})
        yield _compare(scores, side).assign(target=target.name, kind="score")
        table = _compare(rows, side)
        sources = dict(build.db.execute(f"select feature, source from marts.screen_{target.name}").fetchall())
        yield table.assign(
            target=target.name,
            kind="feature",
            source=table["column_name"].map(sources),
            importance_share=table["column_name"].map(_importance_shares(build, target)),
        )


def _compare(rows: "pd.DataFrame", side: "pd.Series") -> "pd.DataFrame":
    from liftmart_analytics.campaigns import drift_table

    return drift_table(rows[side == "judged"], rows[side == "current"], earlier=rows[side == "earlier"])


def _importance_shares(build: Build, target: Target) -> dict[str, float]:
    query = (
        "select feature, greatest(importance, 0) from evaluation.importance where target = ? order by rank"
    )
    importance = dict(build.db.execute(query, [target.name]).fetchall())
    total = sum(importance.values()) or 1
    return {feature: value / total for feature, value in importance.items()}
