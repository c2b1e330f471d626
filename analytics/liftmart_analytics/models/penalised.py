"""Penalised regression on terms of the columns' bins, with the penalty chosen on held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag, cholesky, solve_triangular
from scipy.optimize import Bounds, minimize

from liftmart_analytics.models.binning import BIN_COUNT, Bins
from liftmart_analytics.models.effects import Table, bin_shares, bin_totals
from liftmart_analytics.models.encoding import Member, Task, by_column, expectation, row_losses

# The prior's precision for a standardised effect on the log odds, from strong to weak.
PENALTIES = (1000.0, 250.0, 60.0, 15.0, 4.0, 1.0, 0.1)
COVARIANCE_ROWS = 5000
COVARIANCE_WORTH = 4000
"""The multiplications that a covariance may cost for each cell of the table."""
COVARIANCE_DOUBT = 0.02
"""Shrinks a sample's correlations, which keeps its covariance from being singular."""

Terms = Callable[[Bins, np.ndarray, bool], np.ndarray]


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
        self.covariance = _covariance(task, blocks, self.variance)

    def table(self, coefficients: np.ndarray) -> Table:
        """The last coefficient is the intercept."""
        return Table((self.matrix @ coefficients[:-1]).reshape(-1, BIN_COUNT), coefficients[-1])

    def units(self, information: float, stiffness: np.ndarray) -> "_Units":
        """`information` is the loss's curvature in the intercept, and `stiffness` the penalty's in each term."""
        if self.covariance is None:
            return _Units(np.sqrt(np.r_[information * self.variance + stiffness, information]))
        curvature = block_diag(information * self.covariance + np.diag(stiffness), information)
        return _Units(cholesky(curvature, check_finite=False))


@dataclass(frozen=True)
class _Units:
    """Coordinates in which the loss curves about equally in every direction, which saves most iterations."""

    root: np.ndarray
    """The upper Cholesky factor of the curvature, or only its diagonal."""

    def step(self, scaled: np.ndarray) -> np.ndarray:
        return self._divide(scaled, "N")

    def slope(self, slope: np.ndarray) -> np.ndarray:
        return self._divide(slope, "T")

    def _divide(self, values: np.ndarray, trans: str) -> np.ndarray:
        if self.root.ndim == 1:
            return np.asarray(values / self.root)
        return np.asarray(solve_triangular(self.root, values, trans, check_finite=False))


def _covariance(task: Task, blocks: list[np.ndarray], variance: np.ndarray) -> np.ndarray | None:
    """Of the terms, from a sample of rows. None where it would cost more than the iterations that it saves."""
    rows = np.arange(0, len(task.bins), 1 + len(task.bins) // COVARIANCE_ROWS)
    if len(variance) ** 2 * (len(rows) + 4 * len(variance)) > COVARIANCE_WORTH * task.bins.size:
        return None
    lines = by_column(task.bins, rows)
    terms = np.vstack(
        [block.T.astype(np.float32)[:, line] for block, line in zip(blocks, lines, strict=True)]
    )
    # The variances are exact, as a rare category may be missing from the sample or loom large in it.
    terms *= np.sqrt(variance / np.maximum(np.square(terms).sum(axis=1), 1e-12), dtype=np.float32)[:, None]
    covariance = (terms @ terms.T).astype(float) * (1 - COVARIANCE_DOUBT)
    np.fill_diagonal(covariance, variance)
    return np.asarray(covariance)


def fit_path(task: Task, terms: Terms, is_selective: bool) -> Member:
    """Weaken the penalty while the pooled held-out loss falls, each fit starting from the last."""
    basis, folds = _Basis(task, terms), task.folds
    fits = np.zeros((len(folds), len(basis.owner) + 1))
    fits[:, -1] = task.base_margin
    information = task.curvature * task.weight.sum() * (1 - 1 / len(folds))
    best_loss, best = np.inf, None
    for strength in PENALTIES:
        penalty = _Penalty(basis.owner, strength * (1 if task.is_binary else 6), is_selective)
        units = basis.units(information, penalty.stiffness(fits[:, :-1].mean(axis=0)))
        held_out = np.empty(len(task.target))
        for number, (inside, outside) in enumerate(folds):
            fits[number] = _solve(task, inside, basis, fits[number], penalty, units)
            held_out[outside] = basis.table(fits[number])(by_column(task.bins, outside).T)
        loss = task.loss(held_out)
        is_stalled = loss > best_loss * (1 - 3e-4)
        if loss < best_loss:
            best_loss, best = loss, Member(basis.table(fits.mean(axis=0)), held_out)
        if is_stalled:
            break
    assert best is not None
    return best


def _solve(
    task: Task, rows: np.ndarray, basis: _Basis, start: np.ndarray, penalty: "_Penalty", units: _Units
) -> np.ndarray:
    lines, target, weight = by_column(task.bins, rows), task.target[rows], task.weight[rows]

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = start + units.step(scaled)
        margin = basis.table(coefficients)(lines.T)
        error = weight * (expectation(margin, task.is_binary) - target)
        slope = basis.transposed @ bin_totals(lines, error.astype(np.float32)).ravel()
        slope += penalty.stiffness(coefficients[:-1]) * coefficients[:-1]
        loss = weight @ row_losses(target, margin, task.is_binary) + penalty.cost(coefficients[:-1])
        return loss, units.slope(np.append(slope, error.sum()))

    options = {"maxiter": 25, "gtol": 0.05, "ftol": 5e-5}
    # Given bounds, L-BFGS-B first tries the whole step, which these units make nearly right.
    far = Bounds(-1e9, 1e9)
    found = minimize(
        objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", bounds=far, options=options
    )
    return np.asarray(start + units.step(found.x))


@dataclass(frozen=True)
class _Penalty:
    """Ridge, or a smooth group lasso: ridge for a column's small effects, and gentler on large ones."""

    owner: np.ndarray
    strength: float
    is_selective: bool

    def cost(self, coefficients: np.ndarray) -> float:
        if not self.is_selective:
            return float(self.strength * coefficients @ coefficients / 2)
        return float(0.75 * (self._stretch(coefficients) - 1).sum())

    def stiffness(self, coefficients: np.ndarray) -> np.ndarray:
        """The cost's slope in each coefficient, over that coefficient."""
        if not self.is_selective:
            return np.full(len(coefficients), self.strength)
        return np.asarray(3 * self.strength / self._stretch(coefficients)[self.owner])

    def _stretch(self, coefficients: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt(1 + 4 * self.strength * np.bincount(self.owner, coefficients**2)))
