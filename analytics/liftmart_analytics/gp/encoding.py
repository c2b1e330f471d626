"""Learns each column's terminals from the rows that evolution sees."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from liftmart_analytics.evaluation.sample import Floats, Ints, sum_by
from liftmart_analytics.gp.columns import Column, literal
from liftmart_analytics.gp.program import LIMIT
from liftmart_analytics.gp.rows import FOLDS, Rows
from liftmart_analytics.gp.terminals import Curve, Levels, Terminal, Value, count_reached, level_codes

_KNOTS, _FINE_KNOTS = 11, 31
_STIFFNESS = 3.0 ** np.arange(10)
_QUANTILE_ROWS = 8192
# Squares of anything larger would overflow.
_LARGEST = 1e150
# These keep the SQL short, and names or ids that occur a few times out of it.
_MOST_LEVELS, _FEWEST_ROWS, _MOST_FLAGS = 200, 5, 5
# Up to this many categories, a row's own outcome hardly moves the effect of its category.
_FEW_LEVELS = 12


@dataclass(frozen=True)
class Encoded:
    """A terminal, with what evolution must know so as not to trust it too much."""

    terminal: Terminal
    freedom: float = 0.0
    """How many parameters were fitted to the outcomes of the rows that evolution sees."""
    by_fold: tuple[Levels, ...] = ()
    """Stand-ins for those rows, each learned without one fold."""

    def apply_unseen(self, values: Any, fold: Ints) -> Floats:
        """The terminal on evolution's own rows, as it would be had it not learned from them."""
        if not self.by_fold:
            return self.terminal.apply(values)
        codes, levels = level_codes(values)
        return np.array([stand_in.lookup(levels) for stand_in in self.by_fold])[fold, codes]


class Encoder:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.mean = float(np.average(rows.response, weights=rows.weight))
        self.variance = float(np.average((rows.response - self.mean) ** 2, weights=rows.weight))
        self.excess = (rows.response - self.mean) * rows.evidence

    def encode(self, column: Column, values: Any) -> list[Encoded]:
        """The terminals of a column, given its values in evolution's rows. A constant has none."""
        return list(self._text(column, values) if column.kind == "text" else self._numbers(column, values))

    def _text(self, column: Column, values: Any) -> Iterator[Encoded]:
        codes, levels = level_codes(values)
        counts = sum_by(codes + 1, self.rows.evidence, len(levels) + 1)
        distinct = np.count_nonzero(counts)
        if distinct < 2:
            return
        yield from self._missing_flag(column, codes < 0)
        fewest = max(counts.sum() / 50, min(_FEWEST_ROWS, counts.sum() / 4))
        for code in np.argsort(-counts[1:], kind="stable")[: min(_MOST_FLAGS, distinct - (distinct == 2))]:
            if counts[code + 1] >= fewest:
                level = levels[code]
                yield Encoded(Levels(column, f"({_name(column)} = {literal(level)})", {level: 1.0}, 0.0))
        if distinct > 2:
            gain, effect = self._level_effect(column, codes, levels)
            if gain > 0:
                yield effect

    def _numbers(self, column: Column, values: Floats) -> Iterator[Encoded]:
        is_missing = np.isnan(values)
        present = np.clip(values[~is_missing], -_LARGEST, _LARGEST)
        yield from self._missing_flag(column, is_missing)
        if not len(present) or present.min() == present.max():
            return
        ordered = np.sort(present[:: len(present) // _QUANTILE_ROWS + 1])
        median = ordered[len(ordered) // 2]
        low, high, missing = np.clip([present.min(), present.max(), median], -LIMIT, LIMIT).tolist()
        if low < high:
            yield Encoded(Value(column, _name(column), low, high, missing))
        distinct, counts = np.unique(ordered, return_counts=True)
        knots = _knots(distinct, counts, _KNOTS)
        if len(knots) < 3 and (len(knots) < 2 or not is_missing.any()):
            return
        if len(distinct) > len(knots) and abs(ordered.mean() - median) > 0.15 * ordered.std():
            ranks = (
                (np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right"))
                / 2
                / len(ordered)
            )
            heights = tuple(ranks.round(3).tolist())
            yield Encoded(Curve(column, f"rank({_name(column)})", tuple(knots.tolist()), heights, 0.5))
        gain, effect = self._curve_effect(column, values, is_missing, knots)
        if gain > 25 and len(distinct) > len(knots):
            fine_gain, fine = self._curve_effect(
                column, values, is_missing, _knots(distinct, counts, _FINE_KNOTS)
            )
            if fine_gain > 1.03 * gain + 8:
                gain, effect = fine_gain, fine
        # Categories are often coded as whole numbers, whose order then means nothing.
        if len(knots) < len(distinct) < len(ordered) / 4 and (distinct == distinct.round()).all():
            level_gain, level_effect = self._level_effect(column, *level_codes(values))
            if level_gain > 1.2 * max(gain, 0) + 4:
                gain, effect = level_gain, level_effect
        if gain > 4:
            yield effect

    def _missing_flag(self, column: Column, is_missing: Any) -> Iterator[Encoded]:
        if self.rows.evidence[is_missing].sum() >= _FEWEST_ROWS and not is_missing.all():
            yield Encoded(Levels(column, f"missing({_name(column)})", {}, 1.0))

    def _curve_effect(
        self, column: Column, values: Floats, is_missing: Any, knots: Floats
    ) -> tuple[float, Encoded]:
        """The outcome around each knot, smoothed as cross-validation asks, and how much it explains."""
        bins = np.where(is_missing, len(knots), count_reached(values, (knots[1:] + knots[:-1]) / 2))
        weight, excess = self._totals(bins, len(knots) + 1)
        steps = np.diff(np.eye(len(knots) + 1)[:-1], axis=0)
        # Neighbouring knots pull on each other, and a little on the mean. Missing has only the mean.
        pull = np.diag([1.0] * len(knots) + [10.0])
        systems = (
            _STIFFNESS[:, None, None, None] * (steps.T @ steps)
            + pull
            + _others(weight)[:, :, None] * np.eye(len(pull))
        )
        fitted = np.linalg.solve(systems, _others(excess)[None, :, :, None])[..., 0]
        gain, best = self._best_fit(fitted, weight, excess)
        freedom = np.diag(np.linalg.inv(systems[best, -1])) @ weight.sum(axis=0)
        *heights, missing = self._effect(fitted[best, -1]).tolist()
        curve = Curve(column, f"effect({_name(column)})", tuple(knots.tolist()), tuple(heights), missing)
        return gain, Encoded(curve, max(float(freedom) - 1, 1.0))

    def _level_effect(self, column: Column, codes: Ints, levels: Any) -> tuple[float, Encoded]:
        """The outcome in each category, shrunk as much as cross-validation asks, and how much it explains."""
        weight, excess = self._totals(codes + 1, len(levels) + 1)
        is_common = weight.sum(axis=0) >= _FEWEST_ROWS
        is_common[0] = True
        # Choosing by size, never by outcome, keeps each fold's outcomes out of its own stand-in.
        sizes = np.where(is_common, weight.sum(axis=0), 0)[1:]
        kept = np.sort(np.argsort(-sizes, kind="stable")[: min(_MOST_LEVELS, is_common[1:].sum())])
        weight, excess = weight[:, np.append(0, kept + 1)], excess[:, np.append(0, kept + 1)]
        fitted = _others(excess) / (_others(weight) + _STIFFNESS[:7, None, None])
        gain, best = self._best_fit(fitted, weight, excess)
        names = levels[kept].tolist()
        *by_fold, whole = (
            Levels(
                column,
                f"effect({_name(column)})",
                {name: height for name, height in zip(names, heights, strict=True) if height},
                missing,
            )
            for missing, *heights in self._effect(fitted[best]).round(2).tolist()
        )
        if len(kept) > _FEW_LEVELS:
            return gain, Encoded(whole, 0.0, tuple(by_fold))
        return gain, Encoded(
            whole, float((weight.sum(axis=0) / (weight.sum(axis=0) + _STIFFNESS[best])).sum())
        )

    def _totals(self, bins: Ints, count: int) -> tuple[Floats, Floats]:
        """The evidence, and the outcome in excess of the mean, by fold and bin."""
        cells = self.rows.fold * count + bins
        weight, excess = (sum_by(cells, each, FOLDS * count) for each in (self.rows.evidence, self.excess))
        return weight.reshape(FOLDS, count), excess.reshape(FOLDS, count)

    def _best_fit(self, fitted: Floats, weight: Floats, excess: Floats) -> tuple[float, int]:
        """The greatest out-of-fold fall in squared error, in units of the variance, and whose it is."""
        unseen = fitted[:, :-1]
        gains = (2 * unseen * excess - unseen**2 * weight).sum(axis=(1, 2)) / (self.variance or 1)
        return float(gains.max()), int(gains.argmax())

    def _effect(self, excess: Floats) -> Floats:
        """Log odds against the overall odds, or standard deviations of an amount from its mean."""
        if self.rows.is_binary:
            rate = np.clip(self.mean + excess, 1e-6, 1 - 1e-6)
            excess = np.log(rate / (1 - rate) * (1 - self.mean) / self.mean)
        return excess.round(3)


def _others(totals: Floats) -> Floats:
    """For each fold the totals of the other folds, and last those of all."""
    return np.asarray(totals.sum(axis=0) - np.vstack([totals, np.zeros(totals.shape[1])]))


def _knots(distinct: Floats, counts: Ints, most: int) -> Floats:
    """Quantiles, except that a much repeated value takes only one, and leaves the rest to the others."""
    if len(distinct) > most:
        capped = counts.astype(np.float64)
        for _ in range(3):
            capped = np.minimum(capped, capped.sum() * 1.4 / most)
        # Knots lie closer towards the ends, where the top of a list comes from.
        even = (np.arange(most) + 0.5) / most
        shares = 0.25 * even + 0.75 * np.sin(even * np.pi / 2) ** 2
        distinct = np.unique(distinct[np.searchsorted(capped.cumsum(), shares * capped.sum())])
    # A slope between knots that all but touch would overflow.
    return np.asarray(distinct[np.diff(distinct, prepend=-np.inf) > 1e-200])


def _name(column: Column) -> str:
    """The column in an equation, quoted unless it is one word."""
    return column.name if column.name.isidentifier() else column.quoted
