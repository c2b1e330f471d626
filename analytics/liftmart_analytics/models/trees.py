"""Boosted trees and forests. Each is the average of one fit for each inner fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from liftmart_analytics.models import tree_kernels
from liftmart_analytics.models.binning import Bins, CategoryBins
from liftmart_analytics.models.encoding import LARGE_CELLS, Member, Task, by_column, expectation
from liftmart_analytics.models.tree_kernels import Growth

ROUNDS_PER_CHECK = 10
MAX_CHECKS = 60
FOREST_TREES = 200


@dataclass(frozen=True)
class Trees:
    """A sum of trees. `starts` gives each tree's first node."""

    nodes: np.ndarray
    values: np.ndarray
    starts: np.ndarray
    depths: np.ndarray
    base: float = 0.0

    @classmethod
    def join(cls, parts: Sequence["Trees"], scale: float, base: float) -> "Trees":
        offsets = np.cumsum([0, *(len(part.nodes) for part in parts[:-1])])
        return cls(
            np.concatenate([part.nodes for part in parts]),
            np.concatenate([part.values for part in parts]) * np.float32(scale),
            np.concatenate([part.starts + offset for part, offset in zip(parts, offsets, strict=True)]),
            np.concatenate([part.depths for part in parts]),
            base,
        )

    def __call__(self, bins: np.ndarray) -> np.ndarray:
        out = np.full(len(bins), self.base)
        self.add_to(out, bins)
        return out

    def add_to(self, out: np.ndarray, bins: np.ndarray) -> None:
        tree_kernels.add_trees(out, by_column(bins), self.nodes, self.values, self.starts, self.depths)

    def parts(self, bins: np.ndarray) -> np.ndarray:
        """How far each column moves each row from the trees' roots."""
        out = np.zeros(bins.shape, np.float32)
        self.add_to(out, bins)
        return out


@dataclass(frozen=True)
class RateTrees:
    """Trees that predict a rate, read as log odds."""

    trees: Trees
    floor: float

    def __call__(self, bins: np.ndarray) -> np.ndarray:
        return np.asarray(logit(self.trees(bins).clip(0, 1) * (1 - 2 * self.floor) + self.floor))


class Grower:
    """Grows trees on the first `len(columns)` columns of `bins`, from its own random stream."""

    def __init__(self, bins: np.ndarray, columns: Sequence[Bins], growth: Growth, seed: int) -> None:
        # Growing reads many columns of a few rows, so here a row's bins are neighbours.
        self.bins, self.growth = np.ascontiguousarray(bins), growth
        self.sizes = np.array([column.size for column in columns])
        self.is_category = np.array([isinstance(column, CategoryBins) for column in columns])
        self.state = np.random.SeedSequence([seed, growth.depth, growth.has_random_cuts]).generate_state(
            1, np.uint64
        )

    def grow(self, rows: np.ndarray, sums: np.ndarray, rate: float = 1.0) -> Trees:
        nodes, values, depth = tree_kernels.grow(
            self.bins, self.sizes, self.is_category, rows, sums, self.growth, self.state
        )
        return Trees(nodes.copy(), values * np.float32(rate), np.zeros(1, np.int64), np.array([depth]))

    def draw(
        self,
        rows: np.ndarray,
        target: np.ndarray,
        expected: np.ndarray,
        weight: np.ndarray,
        is_logistic: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        count = min(0.6 * len(rows), float(_rows_per_tree(self.bins)))
        return tree_kernels.draw_rows(rows, target, expected, weight, is_logistic, count, self.state)


def fit_boosting(task: Task) -> Member:
    """Deep trees with the best cuts, which find sharp rules and interactions."""
    return _boost(task, _boosting_growth(task, depth=6, column_share=0.25, has_random_cuts=False), rate=0.04)


def fit_smooth_boosting(task: Task) -> Member:
    """Deep trees with random cuts, whose sum has gentle slopes in place of steps."""
    return _boost(task, _boosting_growth(task, depth=7, column_share=0.5, has_random_cuts=True), rate=0.07)


def fit_shallow_boosting(task: Task) -> Member:
    """Trees of two questions, which suit a weak signal in a few of many columns."""
    return _boost(task, _boosting_growth(task, depth=2, column_share=0.25, has_random_cuts=False), rate=0.1)


def fit_forest(task: Task) -> Member:
    count = len(task.encoder.columns)
    leaf = max(1.0, len(task.target) ** 0.5 / 10, 10 * len(task.target) / _rows_per_tree(task.bins))
    growth = Growth(12, min(count, round(1.5 * count**0.5)), False, 3 * leaf, leaf)
    grower = Grower(task.bins, task.encoder.columns, growth, task.seed)
    mean = float(np.average(task.target, weights=task.weight))
    expected, held_out, forests = np.full(len(task.target), mean), np.empty(len(task.target)), []
    each = FOREST_TREES // len(task.folds)
    for inside, outside in task.folds:
        trees = [
            grower.grow(*grower.draw(inside, task.target, expected, task.weight, False)) for _ in range(each)
        ]
        forests.append(Trees.join(trees, 1 / each, mean))
        held_out[outside] = as_margin(task, forests[-1])(task.bins[outside])
    return Member(as_margin(task, Trees.join(forests, 1 / len(forests), mean)), held_out)


def as_margin(task: Task, trees: Trees) -> Trees | RateTrees:
    return RateTrees(trees, task.curvature / 50) if task.is_binary else trees


def _rows_per_tree(bins: np.ndarray) -> int:
    return 16_000 if bins.size < LARGE_CELLS else max(6000, len(bins) // 10)


def _boosting_growth(task: Task, depth: int, column_share: float, has_random_cuts: bool) -> Growth:
    count = len(task.encoder.columns)
    tried = max(min(count, 2), round(min(column_share * count, 2.5 * count**0.5)))
    # A drawn row of a large table stands for many, and brings as much more noise.
    unit = (1.0 if task.is_binary else 6.0) * max(1.0, len(task.target) / _rows_per_tree(task.bins) / 2)
    return Growth(depth, tried, has_random_cuts, 10 * unit, min(unit, len(task.target) * task.curvature / 20))


def _boost(task: Task, growth: Growth, rate: float) -> Member:
    """The inner folds advance together and stop together, when their pooled held-out loss stops falling."""
    rate *= float(np.clip(task.bins.size / 1_000_000, 1, 6)) ** 0.5
    grower = Grower(task.bins, task.encoder.columns, growth, task.seed)
    folds = task.folds
    margins = np.full((len(folds), len(task.target)), task.base_margin)
    held_out = np.empty(len(task.target))
    base_loss = task.loss(margins[0])
    trees: list[Trees] = []
    best, best_loss, best_check, best_count = held_out, np.inf, 0, 0
    for check in range(MAX_CHECKS):
        for margin, (inside, outside) in zip(margins, folds, strict=True):
            for _ in range(ROUNDS_PER_CHECK):
                expected = expectation(margin, task.is_binary)
                drawn = grower.draw(inside, task.target, expected, task.weight, task.is_binary)
                trees.append(grower.grow(*drawn, rate))
                trees[-1].add_to(margin, task.bins)
            held_out[outside] = margin[outside]
        if (loss := task.loss(held_out)) < best_loss * (1 - 2e-4):
            best, best_loss, best_check, best_count = held_out.copy(), loss, check, len(trees)
        elif check - best_check >= 2:
            break
        # Caution is against noise, so it eases as less of the outcome is left unexplained.
        caution = max(0.02, min(1.0, best_loss / base_loss) ** 2)
        grower.growth = growth._replace(l2=growth.l2 * caution, min_leaf=growth.min_leaf * caution)
    return Member(Trees.join(trees[:best_count], 1 / len(folds), task.base_margin), best)
