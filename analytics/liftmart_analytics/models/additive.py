"""Models that add up one effect a column: linear, splines and naive Bayes. Each is a table of bins."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse
from scipy.optimize import minimize

from liftmart_analytics.models.binning import BIN_COUNT, MISSING, Bins, CategoryBins, NumberBins
from liftmart_analytics.models.encoding import Member, Task, row_losses, shrunk_means

# The prior's precision for a standardised effect on the log odds, from strong to weak.
PENALTIES = (1000.0, 250.0, 60.0, 15.0, 4.0, 1.0, 0.1)
WAVES = np.arange(1, 9)
Terms = Callable[[Bins, np.ndarray, bool], np.ndarray]


@dataclass(frozen=True)
class Table:
    """`effects[column, bin]`, summed over a row's columns."""

    effects: np.ndarray
    base: float

    def __call__(self, bins: np.ndarray) -> np.ndarray:
        return np.asarray(self.base + _look_up(bins, self.effects.astype(np.float32)).astype(float))


def fit_linear(task: Task) -> Member:
    """Ridge regression, logistic for a binary target."""
    return _fit_path(task, linear_terms, is_selective=False)


def fit_splines(task: Task) -> Member:
    """A smooth curve for each column, under a penalty that flattens the columns with little to say."""
    return _fit_path(task, _spline_terms, is_selective=True)


def fit_naive_bayes(task: Task) -> Member:
    """Each column's evidence taken alone, in about ten groups for a number."""
    held_out = np.empty(len(task.target))
    for inside, outside in task.folds:
        held_out[outside] = _naive_table(task, inside)(task.bins[outside])
    return Member(_naive_table(task, np.arange(len(task.target))), held_out)


def bin_shares(task: Task) -> np.ndarray:
    """The share of rows in each bin of each column."""
    return np.asarray(_totals(task.bins, np.ones(len(task.bins), np.float32)) / len(task.bins))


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


class _Basis:
    """The map from coefficients to a table of effects."""

    def __init__(self, task: Task, terms: Terms) -> None:
        shares = bin_shares(task)
        blocks = [
            terms(column, share[: column.size], task.is_binary)
            for column, share in zip(task.encoder.columns, shares, strict=True)
        ]
        widths = [block.shape[1] for block in blocks]
        self.owner = np.repeat(np.arange(len(blocks)), widths)
        stacked = np.zeros((len(self.owner), BIN_COUNT))
        for block, end in zip(blocks, np.cumsum(widths), strict=True):
            stacked[end - block.shape[1] : end, : len(block)] = block.T
        term, place = np.nonzero(stacked)
        self.transposed = sparse.csr_array(
            (stacked[term, place], (term, self.owner[term] * BIN_COUNT + place)), (len(stacked), shares.size)
        )
        self.matrix = self.transposed.T
        self.variance = (stacked**2 * shares[self.owner]).sum(axis=1)

    def table(self, coefficients: np.ndarray) -> Table:
        """The last coefficient is the intercept."""
        return Table((self.matrix @ coefficients[:-1]).reshape(-1, BIN_COUNT), coefficients[-1])


def _fit_path(task: Task, terms: Terms, is_selective: bool) -> Member:
    """Weaken the penalty while the pooled held-out loss falls, each fit starting from the last."""
    basis = _Basis(task, terms)
    folds = task.folds
    fits = np.zeros((len(folds), len(basis.owner) + 1))
    fits[:, -1] = task.base_margin
    best_loss, best = np.inf, None
    for penalty in PENALTIES:
        held_out = np.empty(len(task.target))
        for number, (inside, outside) in enumerate(folds):
            fits[number] = _solve(task, inside, basis, fits[number], penalty, is_selective)
            held_out[outside] = basis.table(fits[number])(task.bins[outside])
        loss = task.loss(held_out)
        is_stalled = loss > best_loss * (1 - 3e-4)
        if loss < best_loss:
            best_loss, best = loss, Member(basis.table(fits.mean(axis=0)), held_out)
        if is_stalled:
            break
    assert best is not None
    return best


def _solve(
    task: Task, rows: np.ndarray, basis: _Basis, start: np.ndarray, penalty: float, is_selective: bool
) -> np.ndarray:
    bins, target, weight = task.bins[rows], task.target[rows], task.weight[rows]
    penalty *= 1 if task.is_binary else 6
    # In these units every coefficient curves the loss about equally, which saves most iterations.
    unit = (task.curvature * weight.sum() * np.r_[basis.variance, 1] + penalty) ** -0.5

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = scaled * unit
        margin = basis.table(coefficients)(bins)
        expected = 1 / (1 + np.exp(-margin.clip(-50, 50))) if task.is_binary else margin
        error = weight * (expected - target)
        cost, pull = _penalty(coefficients[:-1], basis.owner, penalty, is_selective)
        slope = basis.transposed @ _totals(bins, error.astype(np.float32)).ravel() + pull
        return weight @ row_losses(target, margin, task.is_binary) + cost, np.append(
            slope, error.sum()
        ) * unit

    options = {"maxiter": 25, "gtol": 0.05, "ftol": 1e-6}
    return np.asarray(
        minimize(objective, start / unit, jac=True, method="L-BFGS-B", options=options).x * unit
    )


def _penalty(
    coefficients: np.ndarray, owner: np.ndarray, penalty: float, is_selective: bool
) -> tuple[float, np.ndarray]:
    """Ridge, or a smooth group lasso: ridge for a column's small effects, and gentler on large ones."""
    if not is_selective:
        return penalty * coefficients @ coefficients / 2, penalty * coefficients
    knee = 0.5 / np.sqrt(penalty)
    stretch = np.sqrt(1 + np.bincount(owner, coefficients**2) / knee**2)
    return 3 * penalty * knee**2 * (stretch - 1).sum(), 3 * penalty * coefficients / stretch[owner]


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


@njit(cache=True, nogil=True)
def _look_up(bins: np.ndarray, effects: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(bins), np.float32)
    for first in range(0, len(bins), 128):
        block, out = bins[first : first + 128], totals[first : first + 128]
        for column in range(bins.shape[1]):
            own = effects[column]
            for row in range(len(block)):
                out[row] += own[block[row, column]]
    return totals


@njit(cache=True, nogil=True)
def _totals(bins: np.ndarray, values: np.ndarray) -> np.ndarray:
    totals = np.zeros((bins.shape[1], BIN_COUNT + 1))
    for row in range(len(bins)):
        value = values[row]
        for column in range(bins.shape[1]):
            totals[column, bins[row, column]] += value
    return totals[:, :BIN_COUNT]
