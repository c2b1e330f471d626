"""The one place where scores are sorted and ties are settled."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.sample import Floats, Ints, Sample, sum_by


class Ranking:
    """Blocks of tied scores, best first, with running totals.

    `scores` has one entry a block. `reached` (rows, or their weight) and `gained` (responses or profit)
    start at 0 and have one more. Between two entries a block shares its outcomes pro rata.
    """

    def __init__(self, sample: Sample, score: Floats) -> None:
        self.sample = sample
        self.score = score
        ascending = np.sort(score)
        is_new = np.concatenate(([True], ascending[1:] != ascending[:-1]))
        distinct = ascending if is_new.all() else ascending[is_new]
        self.scores = distinct[::-1]
        count = len(distinct)
        if sample.weight is not None:
            self.reached = _running_total(sum_by(self.block, sample.weight, count))
        elif count == len(score):
            self.reached = np.arange(count + 1, dtype=np.float64)
        else:
            self.reached = np.concatenate(([0.0], len(score) - np.flatnonzero(is_new)[::-1]))
        if sample.is_binary and sample.weight is None:
            self.gained = _count_above(distinct, np.compress(sample.actual > 0, score))
        else:
            self.gained = _running_total(sum_by(self.block, sample.weighted(sample.outcome), count))
        self.total = float(self.reached[-1])
        self.total_gain = float(self.gained[-1])

    @cached_property
    def block(self) -> Ints:
        """Each row's block."""
        order = np.argsort(self.score)[::-1]
        descending = self.score[order]
        block = np.zeros(len(order), dtype=np.int64)
        block[order[1:]] = np.cumsum(descending[1:] != descending[:-1])
        return block

    @cached_property
    def wasted(self) -> Floats:
        """The running total of non-responders."""
        if self.sample.weight is None:
            return self.reached - self.gained
        # Subtracting weighted totals would leave rounding errors, and a curve that steps backwards.
        weights = self.sample.weighted(1 - self.sample.outcome)
        return _running_total(sum_by(self.block, weights, len(self.scores)))

    @property
    def has_both_classes(self) -> bool:
        return self.sample.is_binary and 0 < self.total_gain < self.total

    def require_both_classes(self) -> None:
        if not self.has_both_classes:
            raise InputError(
                f"actual has only one class (every row is {'positive' if self.total_gain else 'negative'}). "
                "Judging a ranking takes both positive and negative rows."
            )

    def ends_at(self, depths: Sequence[float] | Floats) -> Floats:
        """How many rows each share of the list holds: rounded half up, unless weights are fractional."""
        shares = np.asarray(depths, dtype=np.float64)
        if not shares.size or not ((shares > 0) & (shares <= 1)).all():
            raise InputError("A depth is a share of the list: above 0 and at most 1, such as 0.1 for 10%.")
        if not self.sample.has_whole_weights:
            return shares * self.total
        # 0.7 * 45 is 31.499999999999996 in floating point, and must round as 31.5 does.
        return np.maximum(np.floor(shares * self.total * (1 + 1e-15) + 0.5), 1)

    def block_at(self, ends: Floats) -> Ints:
        """The block that holds the last row of a list of each length."""
        return self._block_near(ends - self.total * 1e-13)

    def block_after(self, ends: Floats) -> Ints:
        """The block that holds the first row beyond a list of each length."""
        return self._block_near(ends + self.total * 1e-13)

    def _block_near(self, places: Floats) -> Ints:
        return np.clip(np.searchsorted(self.reached, places) - 1, 0, len(self.scores) - 1)

    def total_at(self, ends: Floats, running: Floats) -> Floats:
        """A running total over the blocks, read where a list of each length ends."""
        block = self.block_at(ends)
        share = (ends - self.reached[block]) / (self.reached[block + 1] - self.reached[block])
        return running[block] + share * (running[block + 1] - running[block])

    def sum_within(self, ends: Floats, values: Floats) -> Floats:
        """The total of any value of the rows in a list of each length."""
        return self.total_at(ends, _running_total(sum_by(self.block, values, len(self.scores))))

    def lift_at(self, ends: Floats) -> Floats:
        """Cumulative lift, which is undefined unless the overall mean is positive."""
        if self.total_gain <= 0:
            return np.full(len(ends), np.nan)
        return (self.total_at(ends, self.gained) / self.total_gain) / (ends / self.total)

    def share_within(self, end: float) -> Floats:
        """For each row, how much of it is in a list of this length: 1, 0, or between in a straddling tie."""
        block = self.block_at(np.array([end]))[0]
        share = np.clip((end - self.reached[block]) / (self.reached[block + 1] - self.reached[block]), 0, 1)
        level = float(self.scores[block])
        return np.where(self.score == level, float(share), self.score > level)


def _count_above(ascending: Floats, responders: Floats) -> Floats:
    """The running count of responders. Sorting their scores is several times faster than sorting rows."""
    first_counted = len(ascending) - np.searchsorted(ascending, np.sort(responders))[::-1]
    steps = np.diff(first_counted, prepend=0, append=len(ascending) + 1)
    return np.repeat(np.arange(len(responders) + 1, dtype=np.float64), steps)


def _running_total(values: Floats) -> Floats:
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:])
    return totals


def group_ends(n: int, groups: int = 10) -> Ints:
    """The rank at which each group ends: `floor(k * n / groups + 0.5)` for k from 1."""
    return (2 * np.arange(1, groups + 1, dtype=np.int64) * n + groups) // (2 * groups)


def group_of_rank(rank: ArrayLike, n: int, groups: int = 10) -> Ints:
    """The decile of each rank from 1 to n, on the decile table's boundaries; 1 is best.

    The percentile, where 100 is best, is `101 - group_of_rank(rank, n, 100)`.
    """
    return np.searchsorted(group_ends(n, groups), np.asarray(rank)) + 1
