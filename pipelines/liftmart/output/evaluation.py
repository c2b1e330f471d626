"""Printing an evaluation: a digest for people, or whole tables for programs."""

import json
import sys
from collections.abc import Iterator

import click
import pandas as pd

from liftmart.printing import print_frame, printable
from liftmart_analytics.evaluation import Evaluation

_FIGURES = {
    "auc": "AUC",
    "top_decile_lift": "top decile lift",
    "upper_lift": "mean lift at 10-40%",
    "ks": "KS",
    "average_precision": "average precision",
    "brier": "Brier score",
    "log_loss": "log loss",
    "rmse": "RMSE",
    "mae": "MAE",
    "r_squared": "R squared",
    "rank_correlation": "rank correlation",
}
_CONFUSION = ("model", "rule", "threshold", "tp", "fp", "tn", "fn", "accuracy", "precision", "recall", "cost")
_COMPARISONS = ("model", "metric", "test", "estimate", "low", "high", "p_value", "p_holm", "verdict")


def print_evaluation(evaluation: Evaluation, table: str | None, output_format: str) -> None:
    tables = {name: frame.drop(columns="scheme") for name, frame in vars(evaluation).items()}
    if table is None and output_format == "json":
        _print_json(tables)
    elif table is None and output_format == "table":
        for number, (title, frame) in enumerate(_digest(tables)):
            click.echo("\n" * (number > 0) + printable(title))
            print_frame(frame.dropna(axis="columns", how="all"))
    else:
        print_frame(tables[table or "summary"], output_format)


def _print_json(tables: dict[str, pd.DataFrame]) -> None:
    for number, (name, frame) in enumerate(tables.items()):
        sys.stdout.write(("," if number else "{") + json.dumps(name) + ": ")
        print_frame(frame, "json")
    sys.stdout.write("}\n")


def _digest(tables: dict[str, pd.DataFrame]) -> Iterator[tuple[str, pd.DataFrame]]:
    summary, confusion, comparisons = tables["summary"], tables["confusion"], tables["comparisons"]
    first = summary.iloc[0]
    outcome = (
        f"{first['mean_actual']:.2%} positive" if len(confusion) else f"mean {first['mean_actual']:,.4f}"
    )
    yield f"{first['row_count']:,} rows, {outcome}. Intervals are 95%.", _main_figures(summary)
    for model, deciles in tables["deciles"].groupby("model", sort=False):
        yield f"Deciles of {model}", deciles.drop(columns=["model", "max_score", "mean_score"])
    if len(confusion):
        yield "Confusion matrix", _with_intervals(confusion)[list(_CONFUSION)]
    if len(comparisons):
        yield (
            f"Each score minus the champion, {comparisons['champion'].iloc[0]}",
            comparisons[list(_COMPARISONS)],
        )


def _main_figures(summary: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (row["model"], label, row[name], row.get(f"{name}_low"), row.get(f"{name}_high"))
        for name, label in _FIGURES.items()
        for row in summary.dropna(subset=name).to_dict("records")
    ]
    return pd.DataFrame(rows, columns=["model", "figure", "estimate", "low", "high"])


def _with_intervals(confusion: pd.DataFrame) -> pd.DataFrame:
    def spelt(name: str) -> pd.Series:
        values = zip(*(confusion[name + end] for end in ("", "_low", "_high")), strict=True)
        texts = [f"{rate:.3f} ({low:.3f} to {high:.3f})" for rate, low, high in values]
        return pd.Series(texts).where(confusion[name].notna())

    return confusion.assign(**{name: spelt(name) for name in ("accuracy", "precision", "recall")})
