"""The one preparation that every model shares, learned from a fold's training rows alone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from liftmart_analytics.errors import InputError
from liftmart_analytics.models.binning import (
    Bins,
    CategoryBins,
    NumberBins,
    find_bins,
    learn_bins,
    learn_number_bins,
)
from liftmart_analytics.validation import deal_folds

LARGE_CELLS = 1_500_000
MANY_LEVELS = 12
TURNS = 16
PRIOR_ROWS = 30.0
AMOUNT_TAIL = 0.005


@dataclass(frozen=True)
class LevelFigure:
    """A figure for each level of a category with many, such as its mean outcome."""

    category: CategoryBins
    by_code: np.ndarray
    bins: NumberBins

    def of(self, column: pd.Series) -> np.ndarray:
        return np.take(find_bins(self.by_code, self.bins.edges), self.category.codes(column))


@dataclass(frozen=True)
class Encoder:
    """The features' own bins come first, then the figures of their levels."""

    own: list[Bins]
    figures: list[LevelFigure]

    @property
    def columns(self) -> list[Bins]:
        return [*self.own, *(figure.bins for figure in self.figures)]

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        own = [bins.of(frame[bins.name]) for bins in self.own]
        return _side_by_side(own + [figure.of(frame[figure.category.name]) for figure in self.figures])


@dataclass(frozen=True)
class Task:
    """Encoded training rows with their inner folds. Amounts in `target` are capped and standardised."""

    encoder: Encoder
    bins: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    is_binary: bool
    fold: np.ndarray
    seed: int

    @property
    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The rows inside and outside each inner fold's training set."""
        return [
            (np.flatnonzero(self.fold != k), np.flatnonzero(self.fold == k)) for k in np.unique(self.fold)
        ]

    @property
    def base_margin(self) -> float:
        mean = float(np.average(self.target, weights=self.weight))
        return float(logit(mean)) if self.is_binary else mean

    @property
    def curvature(self) -> float:
        """The loss's second derivative for one row, before any model."""
        rate = expit(self.base_margin)
        return float(rate * (1 - rate)) if self.is_binary else 1.0

    def loss(self, margin: np.ndarray) -> float:
        return float(self.weight @ row_losses(self.target, margin, self.is_binary))


@dataclass(frozen=True)
class Member:
    """A model of margins (log odds, or standardised amounts), and each row's margin from a fit without it."""

    margin: Callable[[np.ndarray], np.ndarray]
    held_out: np.ndarray


def expectation(margin: np.ndarray, is_binary: bool) -> np.ndarray:
    """The expected target. In single precision, the exponential runs on vectors."""
    return 1 / (1 + np.exp(-margin.clip(-50, 50), dtype=np.float32).astype(float)) if is_binary else margin


def row_losses(target: np.ndarray, margin: np.ndarray, is_binary: bool) -> np.ndarray:
    if not is_binary:
        return np.asarray((target - margin) ** 2 / 2)
    return np.asarray(np.log1p(np.exp(-np.abs(margin))) + np.maximum(margin, 0) - target * margin)


def by_column(bins: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """The bins of all rows or of some, with a line for each column, as the compiled loops take them."""
    return np.ascontiguousarray(bins.T) if rows is None else bins.T.take(rows, axis=1)


def cap_amounts(label: np.ndarray) -> np.ndarray:
    """Pull in the extremes, so that a few huge orders do not decide what everyone's score depends on."""
    low, high = np.quantile(label[label != 0], [AMOUNT_TAIL, 1 - AMOUNT_TAIL])
    capped = np.where(label == 0, 0.0, label.clip(min(low, 0) if (label == 0).any() else low, high))
    return capped if np.ptp(capped) > 0 else label


def make_task(
    features: pd.DataFrame,
    label: np.ndarray,
    is_binary: bool,
    weight: np.ndarray,
    units: np.ndarray,
    seed: int,
) -> Task:
    if label.min() == label.max():
        raise InputError("The target's few cases all belong to one customer or group. Add data.")
    target, weight = label.astype(float), weight / weight.mean()
    if not is_binary:
        target = cap_amounts(target)
        target = (target - target.mean()) / target.std()
    fold = _inner_folds(label, units, features.size, seed)
    turn = np.random.default_rng(seed).integers(TURNS, size=units.max() + 1)[units]
    own, figures, own_bins, figure_bins = [], [], [], []
    for _, column in features.items():
        bins = learn_bins(column)
        values = bins.of(column)
        if isinstance(bins, CategoryBins) and len(bins.levels) >= MANY_LEVELS:
            figure, earlier = _level_means(bins, bins.codes(column), target, weight, turn)
            figures.append(figure)
            figure_bins.append(earlier)
        elif values.min() == values.max():
            continue
        own.append(bins)
        own_bins.append(values)
    if not own:
        raise InputError(
            "No feature varies among the training rows, so there is nothing to learn from. "
            "Add sources or columns, or exclude fewer."
        )
    matrix = _side_by_side(own_bins + figure_bins)
    return Task(Encoder(own, figures), matrix, target, weight, is_binary, fold, seed)


def shrunk_means(
    code: np.ndarray, size: int, excess: np.ndarray, weight: np.ndarray, prior: float
) -> np.ndarray:
    """The mean of `excess` for each code, as if each had `prior` more rows of zero."""
    return np.bincount(code, weight * excess, size) / (np.bincount(code, weight, size) + prior)


def _level_means(
    category: CategoryBins, code: np.ndarray, target: np.ndarray, weight: np.ndarray, turn: np.ndarray
) -> tuple[LevelFigure, np.ndarray]:
    """Target encoding, in which a training row gets the mean of the rows whose turn came before its own.

    The mean of all other folds would not do: with the level itself, it gives away the row's own fold's labels.
    """
    size, excess = len(category.levels) + 2, target - np.average(target, weights=weight)
    earlier = np.empty(len(code))
    for number in range(TURNS):
        is_due = turn == number
        earlier[is_due] = shrunk_means(code, size, excess, weight * (turn < number), PRIOR_ROWS)[code[is_due]]
    bins = learn_number_bins(category.name, "number", earlier)
    by_code = shrunk_means(code, size, excess, weight, PRIOR_ROWS)
    return LevelFigure(category, by_code, bins), find_bins(earlier, bins.edges)


def _inner_folds(label: np.ndarray, units: np.ndarray, cells: int, seed: int) -> np.ndarray:
    """More folds for small tables, where each row counts and a fit costs little."""
    count = 8 if cells < 100_000 and len(label) > 200 else 5 if cells < LARGE_CELLS else 3
    if len(np.unique(units)) < 2:
        raise InputError("The training rows all belong to one customer or group. At least two are needed.")
    return deal_folds(label, units, count, seed)


def _side_by_side(columns: list[np.ndarray]) -> np.ndarray:
    """A column's bins are neighbours in memory, so that applying a tree reads only the columns that it asks about."""
    return np.array(columns).T
