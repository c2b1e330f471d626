"""Find columns that give the target away, by how well each predicts it alone."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from liftmart_analytics.evaluation import auc
from liftmart_analytics.models.binning import MISSING, CategoryBins, as_numbers, learn_bins
from liftmart_analytics.models.encoding import shrunk_means
from liftmart_analytics.validation import MIN_CASES, deal_folds

LEAK = 0.90
SUSPECT = 0.80
FOLDS = 5
MAX_ROWS = 50_000


class Finding(NamedTuple):
    strength: float
    evidence: str


def screen_leaks(features: pd.DataFrame, label: np.ndarray, is_binary: bool, seed: int = 0) -> pd.DataFrame:
    """A row for each column, strongest first. The evidence never quotes a value.

    The strength is a held-out AUC or, for an amount, a rank correlation if that is higher.
    """
    label = np.asarray(label, dtype=float)
    rows = _sample(label, is_binary, seed)
    label = label[rows]
    fold = deal_folds(label, np.arange(len(rows)), FOLDS, seed) if len(rows) else rows
    ranks = None if is_binary else _centred_ranks(label)
    findings = [_screen(column.iloc[rows], label, ranks, fold) for _, column in features.items()]
    table = pd.DataFrame(findings, columns=Finding._fields).astype({"strength": float})
    table.insert(0, "column", features.columns)
    table["verdict"] = np.select(
        [table.strength >= LEAK, table.strength > SUSPECT], ["leak", "suspect"], "ok"
    )
    return table.sort_values("strength", ascending=False, kind="stable", ignore_index=True)


def _sample(label: np.ndarray, is_binary: bool, seed: int) -> np.ndarray:
    """AUC does not depend on the classes' sizes, so a rare class is kept whole."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(np.isfinite(label)))
    if not is_binary:
        return np.sort(rows[: 2 * MAX_ROWS])
    return np.sort(np.concatenate([rows[label[rows] == value][: MAX_ROWS // 2] for value in (0, 1)]))


def _screen(column: pd.Series, label: np.ndarray, ranks: np.ndarray | None, fold: np.ndarray) -> Finding:
    bins = learn_bins(column)
    code = bins.codes(column) if isinstance(bins, CategoryBins) else bins.of(column).astype(int)
    numbers = None if isinstance(bins, CategoryBins) else as_numbers(column, bins.kind)
    is_positive = (label != 0).astype(float)
    findings = []
    if min(is_positive.sum(), (1 - is_positive).sum()) >= MIN_CASES / 2:
        what = "the target" if ranks is None else "whether the target is zero"
        blank, values = _aucs(code, numbers, is_positive, fold)
        # Blankness is the plainer account, so it is given whenever the values add little to it.
        opening = (
            "whether it is blank predicts" if blank > max(values - 0.01, 0.5) else "its values alone predict"
        )
        strength = max(blank, values)
        findings.append(Finding(strength, f"{opening} {what} with a held-out AUC of {strength:.3f}"))
    if ranks is not None and len(label) >= MIN_CASES and ranks.any():
        strength = _rank_correlation(code, numbers, ranks, fold)
        findings.append(Finding(strength, f"its rank correlation with the target is {strength:.3f}"))
    return max(findings, default=Finding(np.nan, "the target has too few cases to tell"))


def _aucs(
    code: np.ndarray, numbers: np.ndarray | None, label: np.ndarray, fold: np.ndarray
) -> tuple[float, float]:
    """By blankness, and by values: their groups' rates in other folds, or their order, which needs no fit."""
    is_blank = code == MISSING
    blank = 0.5 + abs(is_blank[label == 1].mean() - is_blank[label == 0].mean()) / 2
    values = auc(label, _held_out_means(code, label, fold)).estimate
    if numbers is not None:
        for score in _orders(numbers):
            values = max(values, 0.5 + abs(auc(label, score).estimate - 0.5))
    return float(blank), values


def _rank_correlation(
    code: np.ndarray, numbers: np.ndarray | None, ranks: np.ndarray, fold: np.ndarray
) -> float:
    strength = max(0.0, _correlation(_held_out_means(code, ranks, fold), ranks))
    for score in [] if numbers is None else _orders(numbers):
        strength = max(strength, abs(_correlation(_centred_ranks(score), ranks)))
    return strength


def _held_out_means(code: np.ndarray, outcome: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """For each row, how far its code's rows in the other folds lie above the mean."""
    means, excess = np.empty(len(code)), outcome - outcome.mean()
    for number in range(FOLDS):
        is_out = fold == number
        means[is_out] = shrunk_means(code, code.max() + 1, excess, ~is_out, prior=1.0)[code[is_out]]
    return means


def _orders(numbers: np.ndarray) -> list[np.ndarray]:
    """The numbers with any blanks put first, and put last."""
    is_known, huge = np.isfinite(numbers), np.finfo(float).max
    return [numbers] if is_known.all() else [np.where(is_known, numbers, end) for end in (-huge, huge)]


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    return np.asarray(pd.Series(values).rank().to_numpy() - (len(values) + 1) / 2)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) > 0 else 0.0
