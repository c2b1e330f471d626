"""The difference between a contacted group and its control, with an interval."""

import math
from dataclasses import dataclass

from liftmart_analytics.evaluation.inference import (
    Comparison,
    Estimate,
    difference_test,
    proportion_interval,
)
from liftmart_analytics.evaluation.sample import Floats

# With fewer of either class, a group's own variance is too uncertain: with none it would even be 0.
_FEW_EVENTS = 10


@dataclass(frozen=True)
class Group:
    count: float
    mean: float
    variance: float

    @classmethod
    def of(cls, values: Floats) -> "Group":
        count = len(values)
        mean = float(values.mean()) if count else math.nan
        return cls(count, mean, float(values.var(ddof=1)) if count > 1 else math.nan)

    @property
    def has_few_events(self) -> bool:
        """For an outcome of 1 and 0."""
        return round(self.count * min(self.mean, 1 - self.mean), 6) < _FEW_EVENTS

    def rate(self) -> Estimate:
        """For an outcome of 1 and 0."""
        return proportion_interval(min(max(self.mean, 0), 1) * self.count, self.count)


def is_sparse(treated: Group, control: Group, is_binary: bool) -> bool:
    """Whether rates must be compared by score intervals, as Welch's would be too narrow."""
    has_both = treated.count > 0 and control.count > 0
    return is_binary and has_both and (treated.has_few_events or control.has_few_events)


def measure_effect(treated: Group, control: Group, is_binary: bool) -> Comparison:
    """Treated minus control: by Welch, or for rare events by Newcombe's interval and Fisher's test."""
    if not is_sparse(treated, control, is_binary):
        return welch(treated, control)
    from scipy.stats import fisher_exact

    table = [[round(g.count * g.mean), round(g.count * (1 - g.mean))] for g in (treated, control)]
    interval = subtract(treated.rate(), control.rate())
    return Comparison(interval.estimate, interval.low, interval.high, math.nan, float(fisher_exact(table)[1]))


def welch(treated: Group, control: Group) -> Comparison:
    difference = treated.mean - control.mean
    if min(treated.count, control.count) < 2 or treated.variance + control.variance == 0:
        return difference_test(difference, math.nan)
    a, b = treated.variance / treated.count, control.variance / control.count
    freedom = (a + b) ** 2 / (a**2 / (treated.count - 1) + b**2 / (control.count - 1))
    return difference_test(difference, math.sqrt(a + b), freedom=freedom)


def subtract(a: Estimate, b: Estimate) -> Estimate:
    """The difference of two independent estimates whose intervals may be lopsided (Newcombe)."""
    difference = a.estimate - b.estimate
    below = math.hypot(a.estimate - a.low, b.high - b.estimate)
    above = math.hypot(a.high - a.estimate, b.estimate - b.low)
    return Estimate(difference, difference - below, difference + above)


def rescale(value: Estimate, factor: float, shift: float = 0) -> Estimate:
    low, high = (value.low, value.high) if factor >= 0 else (value.high, value.low)
    return Estimate(value.estimate * factor + shift, low * factor + shift, high * factor + shift)
