"""The strictly increasing map from a formula's value to a probability or an expected amount.

It uses the value once, so that the SQL holds the formula once. The arctangent bends where the data asks
for it, and keeps a ratio's extremes from all becoming a probability of exactly 1.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from liftmart_analytics.evaluation.sample import Floats, sum_by
from liftmart_analytics.gp.columns import literal

_GROUPS = 200
_CENTRES = (0.0, 0.01, 0.1, 0.5, 0.8, 0.95, 0.995)
_WIDTHS = (1 / 16, 1 / 4, 1 / 2, 1, 2, 4, 16)
# Log odds must stay where float64 can still tell probabilities apart.
_LOG_ODDS_LIMIT = 22.0


@dataclass(frozen=True)
class Calibration:
    """`low + span * link(intercept + slope * atan((value - centre) / width))`, where slope is positive."""

    centre: float
    width: float
    intercept: float
    slope: float
    is_logistic: bool
    low: float
    span: float

    def apply(self, values: Floats) -> Floats:
        linear = self.intercept + self.slope * np.arctan((values - self.centre) / self.width)
        return np.asarray(self.low + self.span * (1 / (1 + np.exp(-linear)) if self.is_logistic else linear))

    def sql(self, formula: str) -> str:
        bent = f"ATAN((({formula}) - {literal(self.centre)}) / {literal(self.width)})"
        text = f"({literal(self.intercept)} + {literal(self.slope)} * {bent})"
        if self.is_logistic:
            text = f"(1e0 / (1e0 + EXP(-{text})))"
        return (
            text
            if (self.low, self.span) == (0, 1)
            else f"({literal(self.low)} + {literal(self.span)} * {text})"
        )


def calibrate(values: Floats, outcome: Floats, weight: Floats, is_binary: bool, size: int) -> Calibration:
    """The best of a grid of bends, flattened by as much as a formula of `size` nodes flatters itself."""
    low, span = (0.0, 1.0) if is_binary else (float(outcome.min()), float(np.ptp(outcome)) or 1.0)
    scaled = (outcome - low) / span
    x, y, w = _grouped(values, scaled, weight)
    variance = float(np.average((scaled - np.average(y, weights=w)) ** 2, weights=weight)) or 1.0
    # Only the logistic link is sure never to give a negative amount where there are none.
    links = (True,) if low >= 0 else (True, False)
    best = min((_best_bend(x, y, w, variance, link) for link in links), key=lambda each: each[0])[1]
    # Van Houwelingen's shrinkage: each fitted parameter explains about one variance by chance.
    fitted = best.apply(x)
    explained = float((w * (fitted - np.average(fitted, weights=w)) ** 2).sum())
    noise = max(variance - explained / w.sum(), 0.0)
    best = replace(best, slope=best.slope * max(1 - size * noise / (explained or 1), 0.05))
    for _ in range(30):
        fitted = best.apply(x)
        response = np.average(fitted * (1 - fitted), weights=w) + 1e-12 if best.is_logistic else 1
        step = np.clip(np.average(y - fitted, weights=w) / response, -1, 1)
        best = replace(best, intercept=best.intercept + float(step))
    return replace(best, low=low, span=span)


def _best_bend(
    x: Floats, y: Floats, w: Floats, variance: float, is_logistic: bool
) -> tuple[float, Calibration]:
    """The squared error of the likeliest map under one link, and that map, for outcomes from 0 to 1."""
    spread = float(np.diff(np.quantile(x, [0.1, 0.9]))[0]) / 2 or float(np.ptp(x)) or 1.0
    centres = np.repeat(np.quantile(x, _CENTRES), len(_WIDTHS))
    widths = np.tile(_WIDTHS, len(_CENTRES)) * spread
    bent = np.arctan((x - centres[:, None]) / widths[:, None])
    intercepts, slopes = _fit_lines(bent, y, w, is_logistic)
    linear = intercepts[:, None] + slopes[:, None] * bent
    errors = (y - (expit(linear) if is_logistic else linear)) ** 2 / variance
    mean = np.average(y, weights=w)
    deviance = (
        2 * (np.logaddexp(0, linear) - y * linear) * mean * (1 - mean) / variance if is_logistic else errors
    )
    # A sharp bend all but ties the extremes, so it must be clearly better than a gentle one.
    losses = (deviance * w).sum(axis=1) + np.log(max(_WIDTHS) * spread / widths) / 2
    if is_logistic:
        losses[np.abs(linear).max(axis=1) > _LOG_ODDS_LIMIT] += 1e6
        losses[intercepts + slopes * np.pi / 2 > _LOG_ODDS_LIMIT] += 1e6
    best = int(losses.argmin())
    centre, width, intercept, slope = (float(each[best]) for each in (centres, widths, intercepts, slopes))
    return float((errors[best] * w).sum()), Calibration(
        centre, width, intercept, slope, is_logistic, 0.0, 1.0
    )


def _grouped(values: Floats, outcome: Floats, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """The middle value, mean outcome and weight of groups of neighbouring rows."""
    order = np.argsort(values, kind="stable")
    groups = np.arange(len(order)) * min(_GROUPS, len(order)) // len(order)
    totals = sum_by(groups, weight[order], 0)
    middles = np.searchsorted(groups, np.arange(len(totals))) + np.bincount(groups) // 2
    return values[order[middles]], sum_by(groups, (weight * outcome)[order], 0) / totals, totals


def _fit_lines(x: Floats, y: Floats, w: Floats, is_logistic: bool) -> tuple[Floats, Floats]:
    """For each row of `x`, the intercept and positive slope of a logistic or linear regression."""
    mean = float(np.clip(np.average(y, weights=w), 1e-12, 1 - 1e-12))
    centre = np.average(x, weights=w, axis=1)
    scale = np.sqrt(np.average((x - centre[:, None]) ** 2, weights=w, axis=1))
    scale = np.where(scale > 1e-9, scale, 1.0)
    z = (x - centre[:, None]) / scale[:, None]
    level = np.full(len(x), np.log(mean / (1 - mean)) if is_logistic else mean)
    slope = np.zeros(len(x))
    # A faint prior keeps the slope finite where the classes separate.
    ridge = 0.2 * float(np.average((y - mean) ** 2, weights=w)) + 1e-12
    for _ in range(20 if is_logistic else 1):
        fitted = level[:, None] + slope[:, None] * z
        fitted = expit(fitted) if is_logistic else fitted
        curvature: Any = w * fitted * (1 - fitted) if is_logistic else np.broadcast_to(w, z.shape)
        residual = w * (y - fitted)
        total = curvature.sum(axis=1) + 1e-12
        middle = (curvature * z).sum(axis=1) / total
        away = z - middle[:, None]
        step = ((residual * away).sum(axis=1) - ridge * slope) / ((curvature * away**2).sum(axis=1) + ridge)
        # Even a formula that the rows do not bear out keeps its ranking.
        step = np.maximum(np.clip(step, -1, 1), (1e-3 if is_logistic else 1e-6) - slope)
        slope, level = slope + step, level + np.clip(residual.sum(axis=1) / total - middle * step, -2, 2)
    return level - slope * centre / scale, slope / scale
