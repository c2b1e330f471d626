"""Models that add up one effect a column: linear, splines and naive Bayes. Each is a table of bins."""

import numpy as np

from liftmart_analytics.models.binning import BIN_COUNT, MISSING, Bins, CategoryBins, NumberBins
from liftmart_analytics.models.effects import Table
from liftmart_analytics.models.encoding import Member, Task, shrunk_means
from liftmart_analytics.models.penalised import fit_path

WAVES = np.arange(1, 9)


def fit_linear(task: Task) -> Member:
    """Ridge regression, logistic for a binary target."""
    return fit_path(task, linear_terms, is_selective=False)


def fit_splines(task: Task) -> Member:
    """A smooth curve for each column, under a penalty that flattens the columns with little to say."""
    return fit_path(task, _spline_terms, is_selective=True)


def fit_naive_bayes(task: Task) -> Member:
    """Each column's evidence taken alone, in about ten groups for a number."""
    held_out = np.empty(len(task.target))
    for inside, outside in task.folds:
        held_out[outside] = _naive_table(task, inside)(task.bins[outside])
    return Member(_naive_table(task, np.arange(len(task.target))), held_out)


def linear_terms(column: Bins, share: np.ndarray, is_binary: bool) -> np.ndarray:
    """A row for each bin: indicators of a category, or a standardised number and whether it is missing."""
    if isinstance(column, CategoryBins):
        return np.asarray(np.eye(column.size) - share)[:, share > 0]
    line = _standardise(np.r_[0, column.centres], share)
    if is_binary and abs(share @ line**3) > 2:
        # Odds follow a skewed amount's order of magnitude far more often than the amount itself.
        typical = np.median(np.abs(column.centres[column.centres != 0]))
        line = _standardise(np.r_[0, np.arcsinh(4 * column.centres / typical)], share)
    if column.size == 3:
        line *= np.sqrt(share[1] * share[2]) * 2
    is_missing = (np.arange(column.size) == MISSING) - share[MISSING]
    return np.c_[line, 1.5 * is_missing] if share[MISSING] > 0 else line[:, None]


def _spline_terms(column: Bins, share: np.ndarray, is_binary: bool) -> np.ndarray:
    """The linear terms, and waves over the column's ranks that count for less as they get shorter."""
    terms = linear_terms(column, share, is_binary)
    if isinstance(column, CategoryBins) or column.size <= 3:
        return terms
    known = share[1:] / share[1:].sum()
    rank = (np.cumsum(known) - known / 2 + np.linspace(0, 1, len(known))) / 2
    waves = WAVES[: len(known) - 1]
    curves = np.cos(np.pi * rank[:, None] * waves) / waves
    return np.hstack([terms, np.vstack([np.zeros(len(waves)), curves - known @ curves])])


def _standardise(values: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1 over the known values, with missing ones at the mean."""
    known = share[1:] / max(share[1:].sum(), 1e-12)
    centred = values[1:] - known @ values[1:]
    spread = np.sqrt(known @ centred**2)
    return np.append(0.0, centred / spread if spread > 0 and len(centred) > 1 else 0 * centred)


def _naive_table(task: Task, rows: np.ndarray) -> Table:
    target, weight = task.target[rows], task.weight[rows]
    mean = np.average(task.target, weights=task.weight)
    effects = np.zeros((task.bins.shape[1], BIN_COUNT))
    for place, column in enumerate(task.encoder.own):
        group = np.arange(column.size)
        if isinstance(column, NumberBins) and column.size > 11:
            group = np.ceil(group * 10 / (column.size - 1)).astype(int)
        excess = shrunk_means(group[task.bins[rows, place]], column.size, target - mean, weight, prior=10)
        effect = (
            np.log((mean + excess) / (1 - mean - excess)) - task.base_margin if task.is_binary else excess
        )
        effects[place, : column.size] = effect[group]
    return Table(effects, task.base_margin)
