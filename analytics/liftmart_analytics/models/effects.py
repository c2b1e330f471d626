"""A model that adds up one effect a column, as a table of bins, and the compiled loops over such tables."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from liftmart_analytics.models.binning import BIN_COUNT
from liftmart_analytics.models.encoding import Task, by_column


@dataclass(frozen=True)
class Table:
    """`effects[column, bin]`, summed over a row's columns."""

    effects: np.ndarray
    base: float

    def __call__(self, bins: np.ndarray) -> np.ndarray:
        return np.asarray(
            self.base + _look_up(by_column(bins), self.effects.astype(np.float32)).astype(float)
        )


def bin_shares(task: Task) -> np.ndarray:
    """The share of rows in each bin of each column."""
    return np.asarray(bin_totals(by_column(task.bins), np.ones(len(task.bins), np.float32)) / len(task.bins))


@njit(cache=True, nogil=True)
def _look_up(lines: np.ndarray, effects: np.ndarray) -> np.ndarray:
    totals = np.zeros(lines.shape[1], np.float32)
    for first in range(0, len(totals), 2048):
        out = totals[first : first + 2048]
        for column in range(len(lines)):
            own, line = effects[column], lines[column, first : first + 2048]
            for row in range(len(out)):
                out[row] += own[line[row]]
    return totals


@njit(cache=True, nogil=True)
def bin_totals(lines: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The total of `values` in each bin. Eight columns advance together, so no run of rows waits on one cell."""
    totals = np.zeros((len(lines), BIN_COUNT + 1))
    whole = len(lines) // 8 * 8
    for first in range(0, whole, 8):
        group, out = lines[first : first + 8], totals[first : first + 8]
        for row in range(len(values)):
            value = values[row]
            for column in range(8):
                out[column, group[column, row]] += value
    for column in range(whole, len(lines)):
        for row in range(len(values)):
            totals[column, lines[column, row]] += values[row]
    return totals[:, :BIN_COUNT]
