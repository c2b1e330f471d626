"""Judging a score that claims to rank customers by how much contact changes them."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from liftmart_analytics.campaigns.effects import Group, measure_effect, rescale
from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.deciles import equal_groups, score_ranges
from liftmart_analytics.evaluation.inference import Comparison, Estimate, sample_mean
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Floats, Sample, read_columns, read_numbers, read_outcome


def read_experiment(outcome: pd.Series, is_treated: pd.Series) -> tuple[Sample, Floats]:
    """The outcomes, and 1 for the contacted and 0 for the control."""
    treated, _ = read_outcome(is_treated, is_binary=True, name="is_treated")
    if not np.ptp(treated):
        raise InputError("Uplift needs both contacted customers and a control group, but is_treated has one.")
    return Sample(*read_outcome(outcome, name="outcome")), treated


class _Experiment:
    """Both arms of a randomised campaign, in one ranking."""

    def __init__(self, outcome: ArrayLike, is_treated: ArrayLike, score: ArrayLike, is_loss: bool) -> None:
        columns = read_columns({"outcome": outcome, "is_treated": is_treated, "score": score})
        self.sample, self.treated = read_experiment(columns["outcome"], columns["is_treated"])
        self.ranking = Ranking(self.sample, read_numbers(columns["score"], "score"))
        self.sign = -1 if is_loss else 1

    def arms(self, ends: Floats, *, is_cumulative: bool) -> list[tuple[Group, Group]]:
        """The treated and the control up to each end, or since the one before."""
        outcome, arms = self.sample.outcome, []
        for is_member in (self.treated, 1 - self.treated):
            sums = np.array([self.ranking.sum_within(ends, is_member * outcome**power) for power in range(3)])
            arms.append(
                [_group(*totals) for totals in (sums if is_cumulative else np.diff(sums, prepend=0)).T]
            )
        return list(zip(*arms, strict=True))

    def uplift(self, treated: Group, control: Group) -> Estimate:
        return rescale(measure_effect(treated, control, self.sample.is_binary), self.sign)


def uplift_deciles(
    outcome: ArrayLike, is_treated: ArrayLike, score: ArrayLike, *, groups: int = 10, is_loss: bool = False
) -> pd.DataFrame:
    """The measured effect in each group of a held-out score, highest first, with 95% intervals.

    One row a customer. Uplift is treated minus control, or the reverse with `is_loss`, so more is better.
    Columns: `decile`, `treated_count`, `control_count`, `treated_mean`, `control_mean`, `uplift`,
    `uplift_low`, `uplift_high`, the same three as `cum_uplift`, `min_score`, `max_score`, `mean_score`.
    """
    experiment = _Experiment(outcome, is_treated, score, is_loss)
    ends = equal_groups(experiment.ranking, groups)
    own, so_far = (experiment.arms(ends, is_cumulative=is_cumulative) for is_cumulative in (False, True))
    rows = [
        {
            "decile": number,
            "treated_count": treated.count,
            "control_count": control.count,
            "treated_mean": treated.mean,
            "control_mean": control.mean,
            **experiment.uplift(treated, control).columns("uplift"),
            **experiment.uplift(*above).columns("cum_uplift"),
        }
        for number, ((treated, control), above) in enumerate(zip(own, so_far, strict=True), start=1)
    ]
    return pd.DataFrame(rows).assign(**score_ranges(experiment.ranking, ends))


def qini_curve(
    outcome: ArrayLike, is_treated: ArrayLike, score: ArrayLike, *, is_loss: bool = False
) -> pd.DataFrame:
    """Radcliffe's curve: what contact gained among the treated in the top 0%, 1%, ... 100% of the score.

    Columns: `depth`, `gain`, `gain_low`, `gain_high` (95%), and `random_gain`, the line of a useless score.
    The gain is null at a depth that holds only one arm.
    """
    experiment = _Experiment(outcome, is_treated, score, is_loss)
    depths = np.arange(101) / 100
    arms = experiment.arms(experiment.ranking.ends_at(depths[1:]), is_cumulative=True)
    gains = [Estimate(0, 0, 0), *(rescale(experiment.uplift(*pair), pair[0].count) for pair in arms)]
    table = pd.DataFrame(
        {"depth": depth, **gain.columns("gain")} for depth, gain in zip(depths, gains, strict=True)
    )
    return table.assign(random_gain=depths * gains[-1].estimate)


def qini_area(
    outcome: ArrayLike, is_treated: ArrayLike, score: ArrayLike, *, is_loss: bool = False
) -> Comparison:
    """The area between the Qini curve and the line of a useless score, with a test that it is 0.

    It is the gain from choosing by score and not at random, averaged over all depths, per customer.
    """
    experiment = _Experiment(outcome, is_treated, score, is_loss)
    ranking, values = experiment.ranking, experiment.sample.outcome
    surplus = np.zeros(len(values))
    for sign, is_member in ((1, experiment.treated > 0), (-1, experiment.treated == 0)):
        surplus[is_member] = sign * (values[is_member] - values[is_member].mean()) / is_member.mean()
    depth = ((ranking.reached[1:] + ranking.reached[:-1]) / (2 * ranking.total))[ranking.block]
    return sample_mean(experiment.sample, experiment.sign * surplus * (0.5 - depth))


def _group(count: float, total: float, squares: float) -> Group:
    if count < 1e-9:
        return Group(0.0, math.nan, math.nan)
    variance = max(squares - total**2 / count, 0) / (count - 1) if count > 1 else math.nan
    return Group(count, total / count, variance)
