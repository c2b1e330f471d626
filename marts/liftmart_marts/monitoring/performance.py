"""What past scores turned out to be worth, beside what the backtest promised."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from liftmart_marts.campaigns.declared import TARGET, Columns, declared_table, interval
from liftmart_marts.campaigns.terms import definition
from liftmart_marts.targets.labels import is_binary, measure_column
from liftmart_warehouse.building import Build, Table, sql_check
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

_MOST_DATES = 12
_MOST_ROWS = 100_000
_FEWEST_ROWS = 30

_COLUMNS: Columns = {
    **TARGET,
    "score_date": ("date", "The date of the scores."),
    "segment": ("varchar", "not contacted, or, if a campaign ran within the horizon, contacted or everyone."),
    "customer_count": ("bigint", "Scored customers whose label is now known."),
    **interval("auc", "The realised AUC."),
    **interval("top_decile_lift", "The realised lift of the top tenth."),
    "mean_score": ("double", "What the scores expected."),
    "mean_actual": ("double", "What happened."),
    "calibration_error": ("double", "The mean gap between the two, over ten bands of score."),
    **interval("backtest_auc", "The AUC that held-out rows promised for these scores."),
    **interval("backtest_top_decile_lift", "The lift that they promised."),
    "backtest_calibration_error": ("double", "The calibration error that they promised."),
    "is_judged": ("boolean", "Of this date's segments, the fairest to hold against the promise."),
    "has_decayed": (
        "boolean",
        "The lift is a tenth or more below the promise, and their intervals are apart.",
    ),
}


def performance_table(config: Config) -> Table:
    reads = ["marts.score_dates", "marts.score_history", "marts.campaigns", "marts.campaign_members"]
    for target in config.targets.values():
        reads.append(f"marts.labels_{target.name}")
        reads += ["core.coverage", f"core.fct_{target.source}"] if target.is_dated else []
    table = declared_table(
        "monitoring.performance",
        "One row per target, past score date and segment: realised figures beside those of the backtest.",
        _COLUMNS,
        _realised,
        reads,
        [(definition(target), target.seed) for target in config.targets.values()],
    )
    table.checks = (sql_check("lift_has_not_decayed"),)
    return table


def _realised(build: Build) -> Iterator["pd.DataFrame"]:
    config = build.project.config
    for target in config.targets.values():
        query = render(
            "monitoring/realised.sql",
            target=target,
            definition=definition(target),
            measure=measure_column(build.catalog, config, target),
            most=_MOST_ROWS,
            most_dates=_MOST_DATES,
        )
        for day, rows in build.db.execute(query).df().groupby("score_date"):
            promised = _promised(build, target, day)
            for segment, is_judged, part in _segments(rows):
                if len(part) >= _FEWEST_ROWS:
                    table = _figures(build, target, part).assign(**promised)
                    yield table.assign(
                        score_date=day, segment=segment, is_judged=is_judged, has_decayed=_has_decayed(table)
                    )


def _promised(build: Build, target: Target, day: object) -> dict[str, Any]:
    query = "select columns('^backtest_') from marts.score_dates where target = ? and score_date = ?"
    return dict(build.db.execute(query, [target.name, day]).df().astype(float).iloc[0])


def _segments(rows: "pd.DataFrame") -> Iterator[tuple[str, bool, "pd.DataFrame"]]:
    """Those left alone are judged, unless campaigns with no control took much of the top tenth away."""
    top = rows[rows["score"] >= rows["score"].quantile(0.9)]
    is_fair = bool(top["has_no_stand_in"].mean() < 0.1)
    yield "not contacted", is_fair, rows[~rows["is_contacted"]]
    if rows["is_contacted"].any():
        yield "contacted", False, rows[rows["is_contacted"]].drop(columns="weight")
        yield "everyone", not is_fair, rows.drop(columns="weight")


def _figures(build: Build, target: Target, rows: "pd.DataFrame") -> "pd.DataFrame":
    from liftmart_analytics.evaluation import evaluate

    predictions = rows.filter(["customer_id", "actual", "score", "weight"]).assign(model="past")
    found = evaluate(predictions, is_binary=is_binary(build.catalog, target), seed=target.seed)
    return found.summary.assign(target=target.name)


def _has_decayed(table: "pd.DataFrame") -> "pd.Series":
    is_apart = table["top_decile_lift_high"] < table["backtest_top_decile_lift_low"]
    return is_apart & (table["top_decile_lift"] < 0.9 * table["backtest_top_decile_lift"])
