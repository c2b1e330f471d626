"""From members' margins to one calibrated score, learned on their held-out margins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from liftmart_analytics.models.encoding import Task, cap_amounts, row_losses

# The prior's precision for a member's weight about the mean weight, and for their sum about 1.
EVENNESS = 20.0
FIDELITY = 2.0


@dataclass(frozen=True)
class Stack:
    """Weights that are never negative, and an intercept. With one member this is Platt's scaling."""

    weights: np.ndarray
    intercept: float

    def __call__(self, margins: Sequence[np.ndarray]) -> np.ndarray:
        # Summed member by member: a matrix product may round differently from one batch size to another.
        return np.asarray(self.intercept + sum(w * m for w, m in zip(self.weights, margins, strict=True)))


@dataclass(frozen=True)
class AmountScale:
    """An increasing map from a margin to money, which gives back what capping the extremes took away."""

    mean: float
    spread: float
    knees: tuple[float, float]
    tail_slopes: tuple[float, float]
    floor: float | None
    factor: float = 1.0

    def __call__(self, margin: np.ndarray) -> np.ndarray:
        amount = self.mean + self.spread * margin
        amount += self.tail_slopes[0] * np.minimum(margin - self.knees[0], 0)
        amount += self.tail_slopes[1] * np.maximum(margin - self.knees[1], 0)
        if self.floor is not None:
            # Below the floor a hyperbola takes over, so amounts stay positive and keep their order.
            is_low = amount < self.floor
            amount[is_low] = self.floor**2 / (2 * self.floor - amount[is_low])
        return np.asarray(self.factor * amount)


def fit_stack(task: Task, held_out: Sequence[np.ndarray]) -> Stack:
    """Little data leaves the weights nearly equal; much data lets it choose."""
    margins = np.array(held_out)
    centres = margins @ task.weight / task.weight.sum()
    margins -= centres[:, None]
    count = len(margins)
    noise = 1.0 if task.is_binary else max(1e-6, 2 * min(map(task.loss, held_out)) / len(task.target))

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights, margin = point[:-1], point[:-1] @ margins + point[-1]
        error = task.weight * ((expit(margin) if task.is_binary else margin) - task.target) / noise
        uneven, surplus = weights - weights.mean(), weights.sum() - 1
        loss = task.weight @ row_losses(task.target, margin, task.is_binary) / noise
        loss += (EVENNESS * uneven @ uneven + FIDELITY * surplus**2) / 2
        return loss, np.r_[margins @ error + EVENNESS * uneven + FIDELITY * surplus, error.sum()]

    # A weight of exactly zero for a lone member would turn its ranking into one tie.
    bounds = [(0.01 / count, None)] * count + [(None, None)]
    start = np.r_[np.full(count, 1 / count), task.base_margin]
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return Stack(best[:-1], float(best[-1] - best[:-1] @ centres))


def fit_amount_scale(label: np.ndarray, weight: np.ndarray, held_out: np.ndarray) -> AmountScale:
    capped = cap_amounts(label.astype(float))
    cut_off = label - capped
    low, high = np.quantile(held_out, [0.2, 0.8])

    def tail_slope(amounts: np.ndarray, reach: np.ndarray) -> float:
        return float(weight @ amounts.clip(min=0) / max(weight @ reach.clip(min=0), 1e-12))

    slopes = tail_slope(-cut_off, low - held_out), tail_slope(cut_off, held_out - high)
    scale = AmountScale(float(capped.mean()), float(capped.std()), (low, high), slopes, floor=None)
    if label.min() < 0:
        return scale
    scale = replace(scale, floor=float(np.average(capped, weights=weight)) / 20)
    return replace(scale, factor=float(weight @ label / (weight @ scale(held_out))))
