"""A model's figures on the rows that trained it, beside those on the rows that judge it."""

import numpy as np

from liftmart_analytics.evaluation import auc
from liftmart_analytics.models.encoding import row_losses
from liftmart_analytics.models.explanation import margin_of
from liftmart_analytics.validation import TrainingSet

FIGURES = ("error_rate", "auc", "log_loss", "rmse")


def fold_figures(
    taught: TrainingSet, seen: TrainingSet, seen_score: np.ndarray, test: TrainingSet, test_score: np.ndarray
) -> dict[str, float]:
    """`seen` is all of `taught`, or a sample of it. An undefined figure is NaN."""
    # The threshold flags as many training rows as are positive, and is then applied to the test rows.
    threshold = np.nan
    if taught.is_binary:
        rate = np.average(taught.label, weights=taught.weight)
        threshold = np.quantile(seen_score, 1 - rate, weights=seen.row_weight, method="inverted_cdf")
    sides = {"train": _figures(seen, seen_score, threshold), "test": _figures(test, test_score, threshold)}
    counts: dict[str, float] = {"train_row_count": len(taught.label), "test_row_count": len(test.label)}
    return counts | {f"{side}_{name}": sides[side].get(name, np.nan) for name in FIGURES for side in sides}


def _figures(data: TrainingSet, score: np.ndarray, threshold: float) -> dict[str, float]:
    label, weight = data.label, data.weight
    if not data.is_binary:
        return {"rmse": float(np.sqrt(np.average((label - score) ** 2, weights=weight)))}
    figures = {
        "error_rate": float(np.average((score > threshold) != label, weights=weight)),
        "log_loss": float(np.average(row_losses(label, margin_of(score, True), True), weights=weight)),
    }
    if label.min() < label.max():
        figures["auc"] = auc(label, score, weight=weight).estimate
    return figures
