"""Columns as they come, turned into one byte a value. Nothing here looks at the label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numba import njit

from liftmart_analytics.errors import InputError

BIN_COUNT = 128
MISSING = 0
EDGE_SAMPLE_ROWS = 50_000
# Even quantiles, and finer ones in the tails, where the customers worth most are.
QUANTILES = np.r_[0.001, 0.003, np.arange(1, 120) / 120, 0.995, 0.997, 0.999, 0.9997]
DATE_KINDS = ("datetime64", "datetime", "date")
DURATION_KINDS = ("timedelta64", "timedelta")
NUMBER_KINDS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")


@dataclass(frozen=True)
class NumberBins:
    """Bin 0 is missing, and bin `b` ends at `edges[b - 1]`, inclusive. `centres` are the bins' means."""

    name: str
    kind: str
    edges: np.ndarray
    centres: np.ndarray

    @property
    def size(self) -> int:
        return len(self.edges) + 2

    def of(self, column: pd.Series) -> np.ndarray:
        return find_bins(as_numbers(column, self.kind), self.edges)


@dataclass(frozen=True)
class CategoryBins:
    """Bin 0 is missing, the commonest `levels` follow, and the last bin is for rare and unseen ones."""

    name: str
    levels: pd.Index
    size: int

    def codes(self, column: pd.Series) -> np.ndarray:
        """0 for missing, a level's place from 1, and one more than the last for an unseen level."""
        code, seen = pd.factorize(column)
        place = self.levels.get_indexer(_as_text(seen))
        return np.asarray(np.r_[np.where(place < 0, len(self.levels), place) + 1, MISSING][code])

    def of(self, column: pd.Series) -> np.ndarray:
        return np.asarray(np.minimum(self.codes(column), self.size - 1), dtype=np.uint8)


Bins = NumberBins | CategoryBins


def kind_of(column: pd.Series) -> str:
    """One of date, duration, boolean, number and category."""
    inferred = pd.api.types.infer_dtype(column)
    if inferred in DATE_KINDS:
        return "date"
    if inferred in DURATION_KINDS:
        return "duration"
    if inferred == "boolean":
        return "boolean"
    return "number" if inferred in NUMBER_KINDS else "category"


def as_numbers(column: pd.Series, kind: str) -> np.ndarray:
    """Floats, with dates and durations in days, and NaN for whatever is missing."""
    try:
        if column.dtype.kind != "f" and column.isna().all():
            return np.full(len(column), np.nan)
        if kind == "date":
            column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
        if kind in ("date", "duration"):
            column = pd.to_timedelta(column) / np.timedelta64(1, "D")
        return np.array(column.to_numpy(dtype=float, na_value=np.nan))
    except (TypeError, ValueError):
        # The library's own message quotes the value.
        raise InputError(
            f'The column "{column.name}" held a {kind} in training, and now holds something else. '
            "Restore its type, or train again."
        ) from None


def learn_bins(column: pd.Series) -> Bins:
    kind = kind_of(column)
    if kind != "category":
        return learn_number_bins(column.name, kind, as_numbers(column, kind))
    code, seen = pd.factorize(column)
    counts = pd.Series(np.bincount(code[code >= 0], minlength=len(seen))).groupby(_as_text(seen)).sum()
    counts = counts.sort_values(ascending=False, kind="stable")
    own_bins = min(int((counts > max(1, len(column) / 2000)).sum()), BIN_COUNT - 2)
    return CategoryBins(column.name, counts.index, own_bins + 2)


def learn_number_bins(name: str, kind: str, values: np.ndarray) -> NumberBins:
    known = values[np.isfinite(values)]
    known = np.sort(known[:: 1 + len(known) // EDGE_SAMPLE_ROWS]).clip(-1e100, 1e100)
    if len(known) == 0:
        return NumberBins(name, kind, np.empty(0), np.zeros(1))
    ends = np.flatnonzero(known[1:] > known[:-1])
    if len(ends) > BIN_COUNT - 2:
        # Each quantile moves to the end of its run of ties; a long run also gets a cut before it.
        after = np.searchsorted(ends, QUANTILES * len(known))
        cuts, times = np.unique(after, return_counts=True)
        cuts = np.union1d(cuts, cuts[times > 1] - 1)
        ends = ends[cuts[(cuts >= 0) & (cuts < len(ends))]]
    starts = np.r_[0, ends + 1]
    centres = np.add.reduceat(known, starts) / np.diff(np.r_[starts, len(known)])
    return NumberBins(name, kind, (known[ends] + known[ends + 1]) / 2, centres)


@njit(cache=True, nogil=True)
def find_bins(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A binary search of fixed length, which has no branch to mispredict."""
    padded = np.full(BIN_COUNT, np.inf)
    for place in range(len(edges)):
        padded[place] = edges[place]
    bins = np.empty(len(values), np.uint8)
    for row in range(len(values)):
        below = 0
        for power in range(6, -1, -1):
            below += (padded[below + (1 << power) - 1] < values[row]) << power
        bins[row] = below + 1 if np.isfinite(values[row]) else MISSING
    return bins


def _as_text(levels: pd.Index) -> pd.Index:
    return pd.Index(np.asarray(levels, dtype=object)).astype(str)
