"""The charts that judge a ranking. Each takes rows of the evaluation tables, by model, the champion first."""

from collections.abc import Mapping, Sequence
from typing import Any

from liftmart_marts.report.axes import Axis, share
from liftmart_marts.report.charts import Chart, Point, columns, lines

Rows = Sequence[Mapping[str, Any]]
ByModel = Mapping[str, Rows]

_DIAGONAL = [(0, 0), (1, 1)]
_DEPTH = share("Share of the list contacted", (0, 1))
_CURVE_POINTS = 250


def roc_chart(curves: ByModel) -> Chart:
    return lines(
        "ROC curves",
        "The nearer the top left corner, the better the ranking.",
        {model: _thinned([(row["fpr"], row["tpr"]) for row in rows]) for model, rows in curves.items()},
        share("False positive rate", (0, 1)),
        share("True positive rate", (0, 1)),
        reference=("chance", _DIAGONAL),
    )


def gains_chart(deciles: ByModel) -> Chart:
    return lines(
        "Gains",
        "How much of the whole outcome lies in the top of the list.",
        {model: [(0, 0), *_by_depth(rows, "cum_capture")] for model, rows in deciles.items()},
        _DEPTH,
        share("Share of the outcome reached"),
        reference=("chance", _DIAGONAL),
        has_points=True,
    )


def lift_chart(deciles: ByModel) -> Chart:
    series = {
        model: _by_depth(rows, "cum_lift", *(() if place else ("cum_lift_low", "cum_lift_high")))
        for place, (model, rows) in enumerate(deciles.items())
    }
    return lines(
        "Cumulative lift",
        "Times better than a random list. The band is the champion's 95% interval.",
        series,
        _DEPTH,
        Axis("Lift (times chance)", ".2f"),
        reference=("chance", [(0, 1), (1, 1)]),
        has_points=True,
    )


def decile_chart(deciles: Rows, is_binary: bool) -> Chart:
    outcome = "response_rate" if is_binary else "mean_profit"
    group = "decile" if len(deciles) == 10 else "group"
    return columns(
        f"Outcome by {group}",
        "The champion's ranking. A good one falls steadily from left to right.",
        [(row["decile"], row[outcome]) for row in deciles],
        Axis(f"{group.capitalize()} (1 has the highest scores)", type="ordinal"),
        share("Share with the outcome") if is_binary else Axis("Mean amount", ",.2f"),
        level=("average", deciles[-1][f"cum_{outcome}"]),
    )


def calibration_chart(bands: Rows, is_binary: bool) -> Chart:
    bands = sorted(bands, key=lambda row: row["mean_score"])
    ends = (min(0, bands[0]["mean_score"]), bands[-1]["mean_score"])
    return lines(
        "Calibration",
        "On the dashed line, the champion's scores can be taken at face value.",
        {
            "observed": [
                (r["mean_score"], r["observed"], r["observed_low"], r["observed_high"]) for r in bands
            ]
        },
        share("Predicted rate") if is_binary else Axis("Predicted amount", ",.2f"),
        share("Observed rate") if is_binary else Axis("Observed amount", ",.2f"),
        reference=("as predicted", [(end, end) for end in ends]),
        has_points=True,
    )


def folds_chart(folds: Rows) -> Chart | None:
    figures = {"auc": "AUC", "rmse": "Root mean squared error", "error_rate": "Error rate"}
    name = next((name for name in figures if any(row[f"test_{name}"] is not None for row in folds)), None)
    if name is None or len(folds) < 2:
        return None
    return lines(
        "Fold by fold",
        "The champion's figures. A wide gap is a sign of overfitting.",
        {
            label: [(number, row[f"{side}_{name}"]) for number, row in enumerate(folds, 1)]
            for label, side in (("held out", "test"), ("training", "train"))
        },
        Axis("Fold", type="ordinal"),
        Axis(figures[name], ",.3f", (0, 1) if name == "auc" else None),
        has_points=True,
    )


def progress_chart(generations: Rows) -> Chart:
    has_lift = all(row["best_lift"] is not None for row in generations)
    name = "lift" if has_lift else "outcome"
    return lines(
        "Progress of the evolution",
        "Measured on the training rows, so higher than the held-out figures.",
        {
            label: [(row["generation"], row[f"{which}_{name}"]) for row in generations]
            for label, which in (("best formula", "best"), ("population mean", "mean"))
        },
        Axis("Generation", ",d"),
        Axis("Lift (times chance)" if has_lift else "Mean amount at the top", ",.2f", has_zero=False),
    )


def _by_depth(deciles: Rows, *names: str) -> list[Point]:
    total, reached, points = sum(row["individuals"] for row in deciles), 0.0, []
    for row in deciles:
        reached += row["individuals"]
        points.append((reached / total, *(row[name] for name in names)))
    return points


def _thinned(curve: list[Point]) -> list[Point]:
    """Without the points that lie within a pixel or two of both their neighbours."""
    steps = [int((x + y) * _CURVE_POINTS / 4) for x, y in curve]
    edges = zip(curve, [None, *steps], steps, [*steps[1:], None], strict=False)
    return [point for point, before, step, after in edges if not before == step == after]
