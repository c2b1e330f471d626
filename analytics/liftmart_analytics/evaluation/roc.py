"""The ROC and precision-recall curves, their areas, and DeLong's interval and test."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.inference import Comparison, Estimate, difference_test, z_value
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Floats, Ints, read_sample

# Blocks handled at a time, so that the intermediate arrays stay in the processor's cache.
_CHUNK = 1 << 13


def roc_curve(
    actual: ArrayLike, score: ArrayLike, *, positive: object = None, weight: ArrayLike | None = None
) -> pd.DataFrame:
    """One point per distinct score, from (0, 0) to (1, 1): threshold, tp, fp, tn, fn, tpr, fpr.

    A row is called positive when its score is at least the threshold. The first point has none (NaN).
    """
    return roc_points(_rank_classes(actual, {"score": score}, positive, weight)[0])


def precision_recall_curve(
    actual: ArrayLike, score: ArrayLike, *, positive: object = None, weight: ArrayLike | None = None
) -> pd.DataFrame:
    """One point per distinct score, highest first: threshold, precision, recall."""
    return precision_recall_points(_rank_classes(actual, {"score": score}, positive, weight)[0])


def auc(
    actual: ArrayLike,
    score: ArrayLike,
    *,
    positive: object = None,
    weight: ArrayLike | None = None,
    customer: ArrayLike | None = None,
    confidence: float = 0.95,
) -> Estimate:
    """The area under the ROC curve, ties earning half credit, with DeLong's interval.

    `weight` holds sampling weights. Give `customer` ids where one customer has several rows.
    """
    (ranking,) = _rank_classes(actual, {"score": score}, positive, weight, customer)
    return auc_interval(ranking, confidence)


def compare_auc(
    actual: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    *,
    positive: object = None,
    weight: ArrayLike | None = None,
    customer: ArrayLike | None = None,
    confidence: float = 0.95,
) -> Comparison:
    """DeLong's paired test of the AUC of `score_a` minus that of `score_b`, on the same rows."""
    a, b = _rank_classes(actual, {"score_a": score_a, "score_b": score_b}, positive, weight, customer)
    return delong_test(a, b, confidence)


def partial_auc(
    actual: ArrayLike,
    score: ArrayLike,
    max_fpr: float = 0.2,
    *,
    positive: object = None,
    weight: ArrayLike | None = None,
) -> float:
    """The area up to a false-positive rate, standardised (McClish) so that chance is 0.5 and perfect is 1."""
    if not 0 < max_fpr <= 1:
        raise InputError(f"max_fpr must be above 0 and at most 1, not {max_fpr}.")
    (ranking,) = _rank_classes(actual, {"score": score}, positive, weight)
    return partial_area(ranking, max_fpr)


def _rank_classes(
    actual: ArrayLike,
    scores: dict[str, ArrayLike],
    positive: object,
    weight: ArrayLike | None,
    customer: ArrayLike | None = None,
) -> list[Ranking]:
    sample, numbers = read_sample(
        actual, scores, positive=positive, is_binary=True, weight=weight, customer=customer
    )
    rankings = [Ranking(sample, score) for score in numbers]
    rankings[0].require_both_classes()
    return rankings


def roc_points(ranking: Ranking, points: Ints | None = None) -> pd.DataFrame:
    """The whole curve, or only the given points of it."""
    kept = slice(None) if points is None else points
    tp, fp = ranking.gained[kept], ranking.wasted[kept]
    positives, negatives = ranking.total_gain, ranking.wasted[-1]
    columns = {
        "threshold": np.concatenate(([np.nan], ranking.scores))[kept],
        "tp": tp,
        "fp": fp,
        "tn": negatives - fp,
        "fn": positives - tp,
        "tpr": tp / positives,
        "fpr": fp / negatives,
    }
    return pd.DataFrame(columns, copy=False)


def precision_recall_points(ranking: Ranking, points: Ints | None = None) -> pd.DataFrame:
    """Like `roc_points`, less the first point, at which precision is undefined."""
    blocks = slice(None) if points is None else points[1:] - 1
    tp = ranking.gained[1:][blocks]
    columns = {
        "threshold": ranking.scores[blocks],
        "precision": tp / ranking.reached[1:][blocks],
        "recall": tp / ranking.total_gain,
    }
    return pd.DataFrame(columns)


def plotting_points(ranking: Ranking, steps: int = 200) -> Ints:
    """Points spread evenly along the ROC curve, and both ends of any long straight piece."""
    travelled = ranking.gained / ranking.total_gain + ranking.wasted / ranking.wasted[-1]
    if len(travelled) <= 2 * steps:
        return np.arange(len(travelled))
    after = np.searchsorted(travelled, np.linspace(0, 2, steps, endpoint=False)[1:])
    return np.unique(np.concatenate(([0], after - 1, after, [len(travelled) - 1])))


def auc_interval(ranking: Ranking, confidence: float = 0.95) -> Estimate:
    area, positive_spread, negative_spread = _placement_moments(ranking)
    positives, negatives = ranking.total_gain, ranking.total - ranking.total_gain
    if not ranking.sample.is_plain:
        variance = float(np.square(_influence(ranking, area)).sum())
    elif min(positives, negatives) > 1:
        variance = positive_spread / (positives - 1) + negative_spread / (negatives - 1)
    else:
        variance = math.nan
    margin = z_value(confidence) * math.sqrt(variance)
    low, high = np.clip([area - margin, area + margin], 0, 1).tolist()
    return Estimate(area, low, high)


def area_under(ranking: Ranking) -> float:
    return _placement_moments(ranking)[0]


def delong_test(a: Ranking, b: Ranking, confidence: float = 0.95) -> Comparison:
    area_a, area_b = area_under(a), area_under(b)
    variance = np.square(_influence(a, area_a) - _influence(b, area_b)).sum()
    return difference_test(area_a - area_b, math.sqrt(variance), confidence)


def _placement_moments(ranking: Ranking) -> tuple[float, float, float]:
    """The AUC, and the variance among positives and among negatives of the share of the others outranked."""
    positives, negatives = ranking.total_gain, ranking.total - ranking.total_gain
    wins = positive_squares = negative_squares = 0.0
    for start in range(0, len(ranking.scores), _CHUNK):
        tp = ranking.gained[start : start + _CHUNK + 1]
        fp = ranking.reached[start : start + _CHUNK + 1] - tp
        # Twice the number of each class above a block, counting half of those inside it.
        tp_above, fp_above = tp[1:] + tp[:-1], fp[1:] + fp[:-1]
        block_wins = (fp[1:] - fp[:-1]) * tp_above
        wins += float(block_wins.sum())
        negative_squares += float(block_wins @ tp_above)
        positive_squares += float(((tp[1:] - tp[:-1]) * fp_above) @ fp_above)
    area = min(max(wins / (2 * positives * negatives), 0.0), 1.0)
    positive_spread = positive_squares / (4 * negatives**2 * positives) - (1 - area) ** 2
    negative_spread = negative_squares / (4 * positives**2 * negatives) - area**2
    return area, max(positive_spread, 0.0), max(negative_spread, 0.0)


def _influence(ranking: Ranking, area: float) -> Floats:
    """Each customer's pull on the AUC. The squares sum to DeLong's variance, clustered as by Obuchowski."""
    sample, tp, fp = ranking.sample, ranking.gained, ranking.wasted
    classes = (
        (sample.outcome, 1 - (fp[1:] + fp[:-1]) / (2 * fp[-1]), tp[-1]),
        (1 - sample.outcome, (tp[1:] + tp[:-1]) / (2 * tp[-1]), fp[-1]),
    )
    pull = np.zeros(len(sample))
    for is_member, placement, total in classes:
        customers = np.count_nonzero(sample.by_customer(is_member))
        correction = math.sqrt(customers / (customers - 1)) if customers > 1 else math.nan
        pull += is_member * ((placement - area) * (correction / total))[ranking.block]
    return sample.by_customer(pull)


def partial_area(ranking: Ranking, max_fpr: float) -> float:
    tpr, fpr = ranking.gained / ranking.total_gain, ranking.wasted / ranking.wasted[-1]
    stop = np.searchsorted(fpr, max_fpr)
    last_tpr = np.interp(max_fpr, fpr[stop - 1 : stop + 1], tpr[stop - 1 : stop + 1])
    area = np.trapezoid(np.append(tpr[:stop], last_tpr), np.append(fpr[:stop], max_fpr))
    chance = max_fpr**2 / 2
    return float(1 + (area - chance) / (max_fpr - chance)) / 2


def average_precision(ranking: Ranking) -> float:
    return float(np.diff(ranking.gained) @ (ranking.gained[1:] / ranking.reached[1:]) / ranking.total_gain)


def ks_statistic(ranking: Ranking) -> float:
    """Widest gap between the shares of responders and non-responders reached."""
    return float(np.abs(ranking.gained / ranking.total_gain - ranking.wasted / ranking.wasted[-1]).max())


def leading_ranges(a: Ranking, b: Ranking, steps: int = 200) -> list[tuple[float, float, float]]:
    """Ranges of false-positive rate in which one curve is above the other.

    Each is (from, to, the widest gap in true-positive rate): positive where `a` leads, 0 where they coincide.
    """
    edges = np.arange(steps + 1) / steps
    # Just right of the middle, so that a vertical step exactly there is read the same way in both curves.
    middles = (edges[1:] + edges[:-1]) / 2 + 1e-9
    tpr_a, tpr_b = (np.interp(middles, r.wasted / r.wasted[-1], r.gained / r.total_gain) for r in (a, b))
    gap = np.round(tpr_a - tpr_b, 12)
    cuts = [0, *(np.flatnonzero(np.diff(np.sign(gap))) + 1), steps]
    return [
        (float(edges[start]), float(edges[stop]), float(max(gap[start:stop], key=abs)))
        for start, stop in pairwise(cuts)
    ]
