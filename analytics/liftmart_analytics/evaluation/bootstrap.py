"""The bootstrap of cumulative lift over customers, without redrawing single rows.

A replicate only needs the totals above each depth, and where that depth falls once the list has been
redrawn. So the ranking is cut into a few cells, narrow around each depth, and totals by cell are redrawn.
"""

from functools import lru_cache

import numpy as np
import pandas as pd

from liftmart_analytics.evaluation.inference import upper_quantile
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Floats, Ints, sum_by

REPLICATES = 1000
# Beyond this many customers they are dealt at random into as many lots, and whole lots are redrawn.
_LOTS = 2000


def lift_replicates(ranking: Ranking, ends: Floats, seed: int) -> Floats:
    """Cumulative lift at each end (columns) in each replicate (rows); NaN where a replicate has none."""
    edges = _cell_edges(ranking, ends)
    if ranking.sample.is_plain:
        return _read_lifts(ranking, ends, *_redraw_counts(ranking, edges, seed))
    return _read_lifts(ranking, ends, *_redraw_lots(ranking, edges, _deal(ranking, seed), seed))


def paired_lift_replicates(a: Ranking, b: Ranking, ends: Floats, seed: int) -> Floats:
    """The lift of `a` minus that of `b`, both read from the same redrawn customers."""
    lot = _deal(a, seed, beside=b)
    first, second = (_read_lifts(r, ends, *_redraw_lots(r, _cell_edges(r, ends), lot, seed)) for r in (a, b))
    return first - second


def gain_replicates(ranking: Ranking, ends: Floats, seed: int) -> Floats:
    """The outcome gained up to each end in each replicate, scaled to the size of the sample."""
    sizes, gains = _redraw_lots(ranking, _cell_edges(ranking, ends), _deal(ranking, seed), seed)
    scaled: Floats = (
        _read_gains(ranking, ends, sizes, gains) * ranking.total / sizes.sum(axis=1, keepdims=True)
    )
    return scaled


def _read_gains(ranking: Ranking, ends: Floats, sizes: Floats, gains: Floats) -> Floats:
    reached, gained = (np.cumsum(np.pad(cells, ((0, 0), (1, 0))), axis=1) for cells in (sizes, gains))
    # Laying the replicates end to end lets one interpolation read them all.
    offsets = 2.0 * np.arange(REPLICATES)[:, None]
    shares = reached / reached[:, -1:] + offsets
    return np.interp(ends / ranking.total + offsets, shares.ravel(), gained.ravel())


def _read_lifts(ranking: Ranking, ends: Floats, sizes: Floats, gains: Floats) -> Floats:
    totals = gains.sum(axis=1, keepdims=True)
    captured = _read_gains(ranking, ends, sizes, gains) / np.where(totals > 0, totals, np.nan)
    # Rounding clears the interpolation's last digits, so that a constant score has lift 1 exactly.
    lifts: Floats = np.round(captured / (ends / ranking.total), 9)
    return lifts


def percentile_interval(ranking: Ranking, replicates: Floats, confidence: float = 0.95) -> Floats:
    """The low and the high end, for each column of replicates."""
    upper = upper_quantile(confidence)
    return np.quantile(usable_replicates(ranking, replicates, confidence), [1 - upper, upper], axis=0)


def usable_replicates(ranking: Ranking, replicates: Floats, confidence: float = 0.95) -> Floats:
    """The replicates in which lift is defined, or NaNs if they cannot bound it."""
    defined: Floats = replicates[~np.isnan(replicates[:, 0])]
    # Lift is unbounded where the mean profit may well be 0. A share of responders has no such pole.
    needed = 2 if ranking.sample.is_binary else upper_quantile(confidence) * len(replicates)
    if len(defined) < needed or ranking.total_gain <= 0 or ranking.sample.customer_count < 2:
        return np.full_like(replicates, np.nan)
    return defined


def _cell_edges(ranking: Ranking, ends: Floats) -> Ints:
    """Block boundaries: around the tie at each depth, and as far as a redrawn depth is likely to stray."""
    depths = ends / ranking.total
    stray = 2 * ranking.total * np.sqrt(np.abs(depths * (1 - depths)) / ranking.sample.customer_count)
    return np.unique(
        np.concatenate(
            (
                [0, len(ranking.scores)],
                ranking.block_after(ends - stray),
                ranking.block_after(ends),
                ranking.block_at(ends) + 1,
                ranking.block_at(ends + stray) + 1,
            )
        )
    )


def _redraw_counts(ranking: Ranking, edges: Ints, seed: int) -> tuple[Floats, Floats]:
    """Redrawing independent rows is one multinomial draw over cell and class."""
    responders = np.diff(ranking.gained[edges])
    counts = np.concatenate((responders, np.diff(ranking.reached[edges]) - responders))
    drawn = np.random.default_rng(seed).multinomial(int(ranking.total), counts / ranking.total, REPLICATES)
    gains, others = np.hsplit(drawn.astype(np.float64), 2)
    return gains + others, gains


def _redraw_lots(ranking: Ranking, edges: Ints, lot: Ints, seed: int) -> tuple[Floats, Floats]:
    sample = ranking.sample
    lots, cells = min(sample.customer_count, _LOTS), len(edges) - 1
    slot = lot * cells + np.repeat(np.arange(cells), np.diff(edges))[ranking.block]
    sizes, gains = (
        _times_drawn(lots, seed) @ sum_by(slot, values, lots * cells).reshape(lots, cells)
        for values in (sample.weight, sample.weighted(sample.outcome))
    )
    return sizes, gains


def _deal(ranking: Ranking, seed: int, beside: Ranking | None = None) -> Ints:
    """Each row's lot. Rows are dealt by their content, so the order they came in cannot move an interval."""
    sample, count = ranking.sample, ranking.sample.customer_count
    lot = np.random.default_rng([seed, 1]).integers(_LOTS, size=count) if count > _LOTS else np.arange(count)
    if sample.customer is not None:
        return lot[sample.customer]
    if len(ranking.scores) == count:
        return lot[ranking.block]
    content = np.zeros(count, dtype=np.uint64)
    for values in (sample.outcome, sample.weight, None if beside is None else beside.block):
        if values is not None:
            content = 3 * content + pd.util.hash_array(values)
    dealt = np.empty_like(lot)
    dealt[np.argsort(ranking.block << 32 | (content >> 32).astype(np.int64))] = lot
    return dealt


@lru_cache(maxsize=1)
def _times_drawn(lots: int, seed: int) -> Floats:
    """How often each replicate (row) draws each lot (column)."""
    drawn = np.random.default_rng(seed).integers(lots, size=(REPLICATES, lots))
    drawn += lots * np.arange(REPLICATES)[:, None]
    return sum_by(drawn.ravel(), None, REPLICATES * lots).reshape(REPLICATES, lots)
