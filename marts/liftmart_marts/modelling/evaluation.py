"""The `evaluation` schema. Each table stacks all targets."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from liftmart_analytics.errors import InputError
from liftmart_marts.modelling.training import stored_card, stored_model
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Build, FrameTable, Table, sql_check, sql_table
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.errors import ProjectError

if TYPE_CHECKING:
    import pandas as pd

    from liftmart_analytics.evaluation import Evaluation

TargetFrame = Callable[[Build, Target], "pd.DataFrame"]

_FIGURES = {
    "summary": "One row per target, model and scheme: the figures of its pooled held-out predictions.",
    "roc": "The points of each model's ROC curve, thinned for plotting. The figures use every point.",
    "precision_recall": "The points of each model's precision-recall curve, thinned for plotting.",
    "calibration": "One row per model and band of scores: the mean score beside what happened.",
    "deciles": "Each model's decile table on held-out rows. Tied scores share their outcomes pro rata.",
    "confusion": "Each model's confusion matrix. By default it flags as many customers as are positive.",
    "comparisons": "Each model against the champion by paired tests, with Holm's correction and a verdict.",
    "roc_leads": "The ranges of false-positive rate over which a model or the champion leads.",
}


def evaluation_tables(config: Config) -> Iterator[Table]:
    targets = list(config.targets.values())
    yield stacked_table(
        "evaluation.predictions",
        "One row per model and held-out prediction. No model saw the rows that it is judged on here.",
        targets,
        lambda build, target: stored_model(build, target).predictions,
        types={"cutoff_date": "date", "group_id": "bigint"},
    )
    yield stacked_table(
        "evaluation.folds",
        "One row per model and fold: its figures on the rows that trained it, beside those that judge it.",
        targets,
        lambda build, target: stored_model(build, target).folds,
    )
    yield stacked_table(
        "evaluation.importance",
        "One row per feature: how much the champion's held-out loss rises without it.",
        targets,
        _importance,
    )
    cards = stacked_table(
        "evaluation.models",
        "One row per target: its champion, with the fingerprint of its data and its settings.",
        targets,
        _card_row,
        types={"trained_at": "timestamp"},
    )
    cards.settings = [target.description for target in targets]
    yield cards
    for name, description in _FIGURES.items():
        table = stacked_table(f"evaluation.{name}", description, targets, partial(_figures, name))
        table.reads = frozenset(["evaluation.predictions", "evaluation.models"])
        table.settings = [(target.threshold, target.depth, target.costs) for target in targets]
        if name == "deciles":
            table.checks = (sql_check("deciles_hold_every_prediction"),)
        yield table
    yield sql_table("evaluation.leaderboard")


def stacked_table(
    name: str,
    description: str,
    targets: list[Target],
    frame: TargetFrame,
    types: Mapping[str, str] | None = None,
) -> FrameTable:
    """A table of each target's frame behind a `target` column."""

    def compute(build: Build) -> "pd.DataFrame":
        import pandas as pd

        frames = {target.name: frame(build, target) for target in targets}
        return pd.concat(frames, names=["target", None]).reset_index(level="target").reset_index(drop=True)

    reads = frozenset(f"models.{target.name}" for target in targets)
    return FrameTable(name=name, description=description, reads=reads, compute=compute, types=types or {})


def feature_meanings(build: Build, target: Target) -> dict[str, str]:
    """Each feature in plain words."""
    query = (
        "select column_name, coalesce(comment, replace(column_name, '_', ' ')) from duckdb_columns() "
        "where schema_name = 'marts' and table_name = ?"
    )
    return dict(build.db.execute(query, [f"candidates_{target.name}"]).fetchall())


def _importance(build: Build, target: Target) -> "pd.DataFrame":
    table = stored_model(build, target).importance
    return table.assign(meaning=table["feature"].map(feature_meanings(build, target)))


def _card_row(build: Build, target: Target) -> "pd.DataFrame":
    import pandas as pd

    card = stored_card(build, target) or {}
    row = {key: card[key] for key in ("model_id", "champion", "trained_at", "data_fingerprint", "row_count")}
    row |= {
        "kind": target.kind,
        "is_binary": is_binary(build.catalog, target),
        "description": target.description or None,
        "horizon": str(target.horizon) if target.horizon else None,
        "feature_count": len(card["features"]),
        "settings": json.dumps(card["settings"]),
        "tree_rules": stored_model(build, target).tree_rules,
    }
    return pd.DataFrame([row])


def _figures(name: str, build: Build, target: Target) -> "pd.DataFrame":
    return getattr(
        build.catalog.ask(("evaluation", target.name), lambda _: _evaluate(build, target), None), name
    )


def _evaluate(build: Build, target: Target) -> "Evaluation | None":
    from liftmart_analytics.evaluation import evaluate

    chosen = [target.name]
    [(champion, binary)] = build.db.execute(
        "select champion, is_binary from evaluation.models where target = ?", chosen
    ).fetchall()
    predictions = build.db.execute(
        "select * exclude (target) from evaluation.predictions where target = ?", chosen
    )
    try:
        return evaluate(
            predictions.df(),
            is_binary=binary,
            champion=champion,
            threshold=target.threshold,
            depth=target.depth,
            costs={str(cell): price for cell, price in (target.costs or {}).items()} or None,
            seed=target.seed,
        )
    except InputError as error:
        raise ProjectError(f"{target.where}: {error}") from None
