"""Confusion matrices at a threshold, a depth or a cost matrix."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.inference import Estimate, sample_rate
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Floats, Ints, Sample, read_sample, sum_by

Levels = float | Sequence[float] | None
Costs = Mapping[str, float]
_CELLS = ("tp", "fp", "tn", "fn")


@dataclass(frozen=True)
class Decision:
    """Which rows a rule calls positive: 1, 0, or a share where a depth cuts through tied scores."""

    rule: str
    threshold: float
    called: Floats


def confusion_matrix(
    actual: ArrayLike,
    score: ArrayLike,
    *,
    threshold: Levels = None,
    depth: Levels = None,
    costs: Costs | None = None,
    positive: object = None,
    weight: ArrayLike | None = None,
    customer: ArrayLike | None = None,
    base_rate: float | None = None,
) -> pd.DataFrame:
    """One row for each threshold and depth, with the four counts and the rates with Wilson intervals.

    A score at the threshold is positive. `costs` prices a row in each of "fp", "fn", "tp" and "tn"
    (0 if absent). With none of the three, as many rows are called positive as are positive.
    """
    sample, (numbers,) = read_sample(
        actual,
        {"score": score},
        positive=positive,
        is_binary=True,
        weight=weight,
        customer=customer,
        base_rate=base_rate,
    )
    decisions = decide(Ranking(sample, numbers), threshold, depth, costs)
    return pd.DataFrame([confusion_row(sample, decision, costs) for decision in decisions])


def decide(ranking: Ranking, threshold: Levels, depth: Levels, costs: Costs | None) -> list[Decision]:
    decisions = _by_score(ranking, threshold, costs)
    if depth is not None:
        decisions += [_by_length(ranking, "depth", end) for end in ranking.ends_at(np.atleast_1d(depth))]
    if costs is not None:
        false_alarm, miss = _regrets(costs)
        cheapest = np.argmin(false_alarm * ranking.wasted - miss * ranking.gained)
        decisions.append(_by_length(ranking, "least_cost_in_hindsight", ranking.reached[cheapest]))
    return decisions or [_by_length(ranking, "base_rate", ranking.total_gain)]


def decide_unranked(
    ranking: Ranking, threshold: Levels, costs: Costs | None, fold: Ints | None
) -> list[Decision]:
    """For leave-one-out, where scores of different rows come from different models and cannot be ranked.

    By default a row is positive if its score is above the base rate of every fold's training rows.
    """
    if decisions := _by_score(ranking, threshold, costs):
        return decisions
    sample = ranking.sample
    folds = np.arange(len(sample)) if fold is None else fold
    rows, positives = (
        sum_by(folds, values, 0) for values in (sample.weight, sample.weighted(sample.outcome))
    )
    if (rows >= ranking.total).any() or not are_probabilities(ranking):
        raise InputError("Leave-one-out needs probabilities from at least two folds, or a threshold.")
    # One level for all: a fold's own training rate would give away the outcome that it left out.
    level = float(((ranking.total_gain - positives) / (ranking.total - rows)).max()) + 1e-9
    return [Decision("base_rate", level, (ranking.score >= level).astype(np.float64))]


def are_probabilities(ranking: Ranking) -> bool:
    return bool(ranking.scores[-1] >= 0 and ranking.scores[0] <= 1)


def errors_of(sample: Sample, decision: Decision) -> Floats:
    return np.abs(sample.outcome - decision.called)


def confusion_row(sample: Sample, decision: Decision, costs: Costs | None) -> dict[str, float | str]:
    actual, called, everyone = sample.outcome, decision.called, np.ones(len(sample))
    tp, fp, tn, fn = (
        actual * called,
        (1 - actual) * called,
        (1 - actual) * (1 - called),
        actual * (1 - called),
    )
    cells = zip(_CELLS, (tp, fp, tn, fn), strict=True)
    counts = {cell: float(sample.weighted(rows).sum()) for cell, rows in cells}
    accuracy = sample_rate(sample, tp + tn, everyone)
    # F1 is no binomial rate, but it rises with this one, whose interval therefore carries over.
    overlap = sample_rate(sample, tp, tp + fp + fn)
    f1 = Estimate(*(2 * value / (1 + value) for value in (overlap.estimate, overlap.low, overlap.high)))
    return {
        "rule": decision.rule,
        "threshold": decision.threshold,
        "depth": sample.mean(called),
        **counts,
        **accuracy.columns("accuracy"),
        **Estimate(1 - accuracy.estimate, 1 - accuracy.high, 1 - accuracy.low).columns("error_rate"),
        **sample_rate(sample, tp, called).columns("precision"),
        **sample_rate(sample, tp, actual).columns("recall"),
        **sample_rate(sample, tn, 1 - actual).columns("specificity"),
        **f1.columns("f1"),
        "cost": math.nan if costs is None else sum(counts[cell] * price for cell, price in costs.items()),
    }


def _by_score(ranking: Ranking, threshold: Levels, costs: Costs | None) -> list[Decision]:
    levels = [] if threshold is None else [("threshold", float(level)) for level in np.atleast_1d(threshold)]
    if any(math.isnan(level) for _, level in levels):
        raise InputError("threshold must be a number, not NaN.")
    if costs is not None:
        false_alarm, miss = _regrets(costs)
        if are_probabilities(ranking):
            levels.append(("costs", false_alarm / (false_alarm + miss)))
    return [Decision(rule, level, (ranking.score >= level).astype(np.float64)) for rule, level in levels]


def _by_length(ranking: Ranking, rule: str, end: float) -> Decision:
    lowest = float(ranking.scores[ranking.block_at(np.array([end]))[0]]) if end > 0 else math.nan
    return Decision(rule, lowest, ranking.share_within(end))


def _regrets(costs: Costs) -> tuple[float, float]:
    """What each kind of error costs beyond the right call."""
    if unknown := sorted(set(costs) - set(_CELLS)):
        raise InputError(f"costs takes the keys tp, fp, tn and fn, not {', '.join(unknown)}.")
    false_alarm, miss = costs.get("fp", 0) - costs.get("tn", 0), costs.get("fn", 0) - costs.get("tp", 0)
    if not (0 < false_alarm < math.inf and 0 < miss < math.inf):
        raise InputError("In costs, an error must cost more than the right call: fp above tn, fn above tp.")
    return false_alarm, miss
