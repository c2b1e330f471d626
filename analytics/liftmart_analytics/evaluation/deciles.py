"""The decile table, for response and for profit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.bootstrap import lift_replicates, percentile_interval
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Floats, read_sample

UPPER_DEPTHS = (0.1, 0.2, 0.3, 0.4)
RESPONSE_COLUMNS = ("responses", "response_rate", "cum_response_rate")
PROFIT_COLUMNS = ("profit", "mean_profit", "cum_mean_profit")


def decile_table(
    actual: ArrayLike,
    score: ArrayLike,
    *,
    groups: int = 10,
    weight: ArrayLike | None = None,
    positive: object = None,
    is_binary: bool | None = None,
    customer: ArrayLike | None = None,
    base_rate: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
) -> pd.DataFrame:
    """One row a group, highest scores first. Tied scores that straddle a boundary share their outcomes.

    A numeric `actual` with more than two values is profit, unless `is_binary` or `positive` says otherwise.
    `weight` holds sampling weights, and `base_rate` restores an oversampled file to its true share of
    positives. Give `customer` ids where one customer has several rows.
    """
    sample, (numbers,) = read_sample(
        actual,
        {"score": score},
        positive=positive,
        is_binary=is_binary,
        weight=weight,
        customer=customer,
        base_rate=base_rate,
    )
    ranking = Ranking(sample, numbers)
    ends = equal_groups(ranking, groups)
    interval = percentile_interval(ranking, lift_replicates(ranking, ends, seed), confidence)
    return decile_rows(ranking, ends, interval)


def upper_lift(
    actual: ArrayLike,
    score: ArrayLike,
    weight: ArrayLike | None = None,
    depths: Sequence[float] = UPPER_DEPTHS,
    *,
    positive: object = None,
    is_binary: bool | None = None,
) -> float:
    """The mean of the cumulative lifts at `depths`; NaN unless the mean outcome is positive."""
    sample, (numbers,) = read_sample(
        actual, {"score": score}, positive=positive, is_binary=is_binary, weight=weight
    )
    ranking = Ranking(sample, numbers)
    return float(ranking.lift_at(ranking.ends_at(depths)).mean())


def equal_groups(ranking: Ranking, groups: int) -> Floats:
    """Where each group ends."""
    if not isinstance(groups, int | np.integer) or groups < 1:
        raise InputError(f"groups must be a whole number of at least 1, not {groups!r}.")
    if len(ranking.sample) < groups:
        raise InputError(
            f"There are fewer rows ({len(ranking.sample):,}) than groups ({groups:,}). Ask for fewer groups."
        )
    return ranking.ends_at(np.arange(1, groups + 1) / groups)


def decile_rows(ranking: Ranking, ends: Floats, lift_interval: Floats) -> pd.DataFrame:
    sizes = np.diff(ends, prepend=0)
    gained = ranking.total_at(ends, ranking.gained)
    gains = np.diff(gained, prepend=0)
    total_gain = ranking.total_gain if ranking.total_gain > 0 else np.nan
    others = ranking.total - ranking.total_gain if ranking.has_both_classes else np.nan
    total, mean, cum_mean = RESPONSE_COLUMNS if ranking.sample.is_binary else PROFIT_COLUMNS
    columns = {
        "decile": np.arange(1, len(ends) + 1),
        "individuals": sizes.astype(np.int64) if ranking.sample.has_whole_weights else sizes,
        total: gains,
        mean: gains / sizes,
        cum_mean: gained / ends,
        "lift": (gains / total_gain) / (sizes / ranking.total),
        "cum_lift": ranking.lift_at(ends),
        "cum_lift_low": lift_interval[0],
        "cum_lift_high": lift_interval[1],
        "cum_capture": gained / total_gain,
        "ks": gained / total_gain - (ends - gained) / others,
        **score_ranges(ranking, ends),
    }
    return pd.DataFrame(columns)


def score_ranges(ranking: Ranking, ends: Floats) -> dict[str, Floats]:
    """The lowest, highest and mean score of each group."""
    starts = np.concatenate(([0], ends[:-1]))
    lowest, highest = ranking.scores[ranking.block_at(ends)], ranking.scores[ranking.block_after(starts)]
    # A running total would let one huge score swamp the digits of every later group.
    totals = [
        np.diff(np.clip(ranking.reached[first : last + 2], start, end)) @ ranking.scores[first : last + 1]
        for start, end, first, last in zip(
            starts, ends, ranking.block_after(starts), ranking.block_at(ends), strict=True
        )
    ]
    mean = np.clip(np.array(totals) / (ends - starts), lowest, highest)
    return {"min_score": lowest, "max_score": highest, "mean_score": mean}
