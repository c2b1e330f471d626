"""How close scores are to the outcomes, beyond their order."""

import math

import numpy as np

from liftmart_analytics.evaluation.confusion import are_probabilities
from liftmart_analytics.evaluation.inference import sample_mean, sample_rate
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Floats


def calibration_bins(ranking: Ranking, ends: Floats) -> list[dict[str, float]]:
    """The mean score beside the mean outcome, in bins of about equal size that keep ties together."""
    lowest = ranking.scores[np.unique(ranking.block_at(ends))]
    rows = []
    for number, (low, high) in enumerate(zip(lowest, [math.inf, *lowest[:-1]], strict=True), start=1):
        inside = (ranking.score >= low) & (ranking.score < high)
        part = ranking.sample.subset(inside)
        ones = np.ones(len(part))
        observed = (
            sample_rate(part, part.outcome, ones) if part.is_binary else sample_mean(part, part.outcome)
        )
        size, mean_score = part.weighted(ones).sum(), part.mean(ranking.score[inside])
        rows.append(
            {"bin": number, "individuals": size, "mean_score": mean_score} | observed.columns("observed")
        )
    return rows


def calibration_error(bins: list[dict[str, float]]) -> float:
    """The mean distance between predicted and observed."""
    distances = [abs(row["mean_score"] - row["observed"]) for row in bins]
    return float(np.average(distances, weights=[row["individuals"] for row in bins]))


def losses(ranking: Ranking) -> dict[str, float]:
    """Brier score and log loss of probabilities, or the errors of amounts. Other scores have neither."""
    sample = ranking.sample
    misses = np.abs(ranking.score - sample.outcome)
    if sample.is_binary and not are_probabilities(ranking):
        return {}
    squared = sample.mean(np.square(misses))
    if sample.is_binary:
        likelihood = np.maximum(1 - misses, np.finfo(np.float64).eps)
        return {"brier": squared, "log_loss": -sample.mean(np.log(likelihood))}
    variance = sample.mean(np.square(sample.outcome - sample.mean(sample.outcome)))
    r_squared = 1 - squared / variance if np.ptp(sample.outcome) else math.nan
    return {"rmse": math.sqrt(squared), "mae": sample.mean(misses), "r_squared": r_squared}


def rank_correlation(ranking: Ranking) -> float:
    """Spearman's correlation of score and outcome; NaN if either is constant."""
    sample = ranking.sample
    both = (ranking, Ranking(sample, sample.outcome))
    if any(len(r.scores) == 1 for r in both):
        return math.nan
    x, y = ((r.reached[1:] + r.reached[:-1] - r.total)[r.block] for r in both)
    return sample.mean(x * y) / math.sqrt(sample.mean(x * x) * sample.mean(y * y))
