"""Estimates with intervals, and the tests that need no ranking."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.sample import Floats, Sample


@dataclass(frozen=True)
class Estimate:
    """A figure and its confidence interval. What is undefined is NaN."""

    estimate: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        """The three values, named as a table names them."""
        return {name: self.estimate, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class Comparison(Estimate):
    """A difference, first minus second, with a two-sided test that it is 0."""

    statistic: float
    p_value: float


UNDEFINED = Estimate(math.nan, math.nan, math.nan)
# Below this many, the normal law is a poor stand-in for the binomial.
_FEW_DISAGREEMENTS = 25


def upper_quantile(confidence: float) -> float:
    """The probability below the upper end of a two-sided interval."""
    if not 0 < confidence < 1:
        raise InputError(f"confidence must be between 0 and 1, such as 0.95, not {confidence}.")
    return (1 + confidence) / 2


def z_value(confidence: float) -> float:
    return NormalDist().inv_cdf(upper_quantile(confidence))


def proportion_interval(successes: float, trials: float, confidence: float = 0.95) -> Estimate:
    """A rate with Wilson's score interval."""
    if not (0 <= successes <= trials < math.inf and trials > 0):
        raise InputError(
            f"A rate needs trials above 0 and successes from 0 to trials, not {successes} of {trials}."
        )
    z, rate, trials = z_value(confidence), float(successes / trials), float(trials)
    centre = (rate + z**2 / (2 * trials)) / (1 + z**2 / trials)
    margin = z * math.sqrt(rate * (1 - rate) / trials + z**2 / (4 * trials**2)) / (1 + z**2 / trials)
    return Estimate(rate, centre - margin if rate > 0 else 0.0, centre + margin if rate < 1 else 1.0)


def sample_rate(sample: Sample, successes: Floats, trials: Floats) -> Estimate:
    """A rate over rows, with Wilson's interval on the number of independent trials that they are worth."""
    won, tried = sample.by_customer(successes), sample.by_customer(trials)
    total = tried.sum()
    if total <= 0:
        return UNDEFINED
    rate = min(float(won.sum() / total), 1.0)
    variance = np.square(won - rate * tried).sum() / total**2
    # A rate of 0 or 1 shows no variance, so only the customers' sizes can tell (Kish).
    worth = rate * (1 - rate) / variance if variance > 1e-24 else total**2 / np.square(tried).sum()
    worth = min(worth, trials.sum())
    interval = proportion_interval(rate * worth, worth)
    return Estimate(rate, interval.low, interval.high)


def sample_mean(sample: Sample, values: Floats) -> Comparison:
    """The mean over rows with Student's interval, counting each customer once."""
    mean, count = sample.mean(values), sample.customer_count
    if count < 2:
        return difference_test(mean, math.nan)
    pulls = sample.by_customer(values - mean) / sample.weighted(np.ones(len(sample))).sum()
    return difference_test(mean, math.sqrt(np.square(pulls).sum() * count / (count - 1)), freedom=count - 1)


def mcnemar_test(sample: Sample, wrong_a: Floats, wrong_b: Floats) -> Comparison:
    """The error rate of `a` minus that of `b`. Each customer's net disagreement is one observation."""
    pulls = sample.by_customer(wrong_a - wrong_b) / sample.weighted(np.ones(len(sample))).sum()
    test = difference_test(pulls.sum(), math.sqrt(np.square(pulls).sum()))
    pulls = pulls[pulls != 0]
    if not 0 < len(pulls) < _FEW_DISAGREEMENTS or np.ptp(np.abs(pulls)) > 0:
        return test
    fewer = min(np.count_nonzero(pulls > 0), np.count_nonzero(pulls < 0))
    tail = sum(math.comb(len(pulls), count) for count in range(fewer + 1)) / 2 ** len(pulls)
    return replace(test, p_value=min(2 * tail, 1.0))


def difference_test(
    difference: float, error: float, confidence: float = 0.95, freedom: float | None = None
) -> Comparison:
    """Test a difference against its standard error: by the normal law, or by Student's with `freedom`."""
    difference, error = float(difference), float(error)
    if error == 0:
        statistic = math.copysign(math.inf, difference) if difference else 0.0
        return Comparison(difference, difference, difference, statistic, 0.0 if difference else 1.0)
    statistic = difference / error
    if freedom is None:
        margin, p_value = z_value(confidence) * error, math.erfc(abs(statistic) / math.sqrt(2))
    else:
        # SciPy takes longer to import than most evaluations take to run.
        from scipy.special import stdtr, stdtrit

        margin = float(stdtrit(freedom, upper_quantile(confidence))) * error
        p_value = 2 * float(stdtr(freedom, -abs(statistic)))
    return Comparison(difference, difference - margin, difference + margin, statistic, p_value)


def compare_proportions(
    successes_a: float, trials_a: float, successes_b: float, trials_b: float, confidence: float = 0.95
) -> Comparison:
    """The unpaired test of two rates, such as the accuracies of two models on different test sets."""
    a = proportion_interval(successes_a, trials_a).estimate
    b = proportion_interval(successes_b, trials_b).estimate
    return difference_test(a - b, math.sqrt(a * (1 - a) / trials_a + b * (1 - b) / trials_b), confidence)


def corrected_t_test(differences: ArrayLike, test_to_train: float, confidence: float = 0.95) -> Comparison:
    """Nadeau and Bengio's test of per-fold differences, which allows for overlapping training sets.

    `test_to_train` is a fold's test rows over its training rows: 1 / (k - 1) in k-fold validation.
    """
    values = np.asarray(differences, dtype=np.float64)
    if len(values) < 2 or not np.isfinite(values).all():
        raise InputError("The corrected t-test needs a finite difference from each of at least two folds.")
    error = math.sqrt((1 / len(values) + test_to_train) * values.var(ddof=1))
    return difference_test(float(values.mean()), error, confidence, freedom=len(values) - 1)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjusted p-values, in the order given. A NaN stays NaN and counts as no test."""
    raw = np.asarray(p_values, dtype=np.float64)
    count = np.count_nonzero(~np.isnan(raw))
    order = np.argsort(raw)[:count]
    adjusted = np.full(len(raw), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(count, 0, -1)), 1)
    return adjusted
