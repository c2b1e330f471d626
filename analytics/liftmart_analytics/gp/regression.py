"""Tunes the coefficients of a weighted sum of terms by likelihood, which is smooth where lift is not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from liftmart_analytics.evaluation.sample import Floats
from liftmart_analytics.gp.evaluator import Evaluator, Singles, Table, Threads, blank_matrix
from liftmart_analytics.gp.program import Program, weighted_sum
from liftmart_analytics.gp.rows import Rows

_MOST_RESPONDERS, _MOST_OTHERS = 6_000, 10_000
# The precision of a normal prior on each standardised coefficient. It keeps separable data finite.
_RIDGE = 0.5


@dataclass(frozen=True)
class Fit:
    """A fitted sum. Arrays by term are in standard deviations of that term."""

    terms: tuple[Program, ...]
    scales: Floats
    coefficients: Floats
    intercept: float
    deviance: float
    covariance: Floats
    gradient: Floats
    """What the terms still explain of the residuals, as the fit stops just short of the optimum."""
    information: float
    """The total curvature of the log likelihood."""
    share: Singles
    """Each row's share of that curvature."""
    basis: Singles
    """The residuals, then each term times the curvature: what a new term is projected on."""

    @property
    def program(self) -> Program:
        return weighted_sum(self.terms, (self.coefficients / self.scales).tolist())

    @property
    def losses(self) -> Floats:
        """About how much the deviance would rise without each term."""
        return np.asarray(self.coefficients**2 / np.diag(self.covariance))


class Regression:
    """Logistic or linear regression on a sample of rows that keeps the rare responders."""

    def __init__(self, table: Table, rows: Rows, threads: Threads) -> None:
        responders = int(np.count_nonzero(rows.outcome))
        others = len(rows) - responders
        # Rows are in the order of their hashes, so the first of each kind are a random sample.
        kept_others = min(others, max(_MOST_OTHERS, _MOST_RESPONDERS + _MOST_OTHERS - responders))
        kept = min(responders, _MOST_RESPONDERS + _MOST_OTHERS - kept_others)
        chosen = np.r_[:kept, responders : responders + kept_others]
        weight = rows.evidence[chosen]
        # Sampling by outcome moves only the intercept of a logistic model, but it would bias a linear one.
        if not rows.is_binary and kept and kept_others:
            weight[kept:] *= (others / kept_others) / (responders / kept)
        matrix = blank_matrix(len(table.matrix), len(chosen))
        matrix[:, :kept] = table.matrix[:, :kept]
        matrix[:, kept : len(chosen)] = table.matrix[:, responders : responders + kept_others]
        self.table = Table(matrix, rows.response[chosen], weight)
        self.evaluator = Evaluator(self.table, (1.0,), threads)
        self.is_binary = rows.is_binary
        self._response, self._weight = self.table.outcome.astype(np.float32), weight.astype(np.float32)
        self._standardised: dict[Program, tuple[Singles, float]] = {}

    def standardised(self, term: Program) -> tuple[Singles, float]:
        """A term's values with mean 0 and deviation 1, and its own deviation."""
        if term not in self._standardised:
            if len(self._standardised) > 256:
                self._standardised.clear()
            values = self.evaluator.values(term)
            values -= values.mean()
            scale = float(np.sqrt(np.mean(values**2))) or 1.0
            self._standardised[term] = (values / scale).astype(np.float32), scale
        return self._standardised[term]

    def fit(
        self, terms: Sequence[Program], start: Mapping[Program, float], intercept: float | None = None
    ) -> Fit:
        """Newton's method, from the standardised coefficients in `start`."""
        design = np.array([self.standardised(term)[0] for term in terms], dtype=np.float32)
        design = design.reshape(len(terms), len(self.table))
        scales = np.array([self.standardised(term)[1] for term in terms])
        if intercept is None:
            mean = self.table.mean
            intercept = float(np.log((mean + 1e-9) / (1 - mean + 1e-9))) if self.is_binary else mean
        point = np.array([intercept, *(start.get(term, 0.0) for term in terms)])
        state = self._likelihood(design, point)
        for _ in range(12):
            fit, step, promise = self._newton(tuple(terms), scales, design, point, state)
            if promise < 0.3:
                break
            for shrink in (1, 0.3, 0.05):
                trial = self._likelihood(design, point + shrink * step)
                if trial[0] < state[0]:
                    point, state = point + shrink * step, trial
                    break
            else:
                break
        return fit

    def _likelihood(self, design: Singles, point: Floats) -> tuple[float, Singles, Singles]:
        """The penalised deviance, and each row's residual and curvature."""
        linear = np.einsum("k,kn->n", point[1:].astype(np.float32), design) + np.float32(point[0])
        penalty = _RIDGE * float((point[1:] ** 2).sum())
        if not self.is_binary:
            error = self._response - linear
            evidence = float(self._weight.sum())
            variance = float((self._weight * error**2).sum(dtype=np.float64)) / evidence + 1e-4
            curvature = self._weight / np.float32(variance)
            return evidence * float(np.log(variance)) + penalty, curvature * error, curvature
        linear = np.clip(linear, -15, 15)
        odds = np.exp(linear)
        chance = odds / (1 + odds)
        loss = (self._weight * (np.log(1 + odds) - self._response * linear)).sum(dtype=np.float64)
        return (
            2 * float(loss) + penalty,
            self._weight * (self._response - chance),
            self._weight * chance / (1 + odds),
        )

    def _newton(
        self, terms: tuple[Program, ...], scales: Floats, design: Singles, point: Floats, state: Any
    ) -> tuple[Fit, Floats, float]:
        """The fit at a point, the step from it, and the fall in deviance that the step promises."""
        deviance, residual, curvature = state
        information = float(curvature.sum(dtype=np.float64))
        share = curvature / np.float32(information)
        basis = np.vstack([residual, design * curvature])
        products = np.nan_to_num(self.evaluator.projections(terms, share, basis)[1] / scales[:, None])
        gram = (products[:, 1:] + products[:, 1:].T) / 2
        # The second part covers float32's rounding, which could leave nearly equal terms no variance.
        covariance: Any = np.linalg.pinv(
            gram + np.diag(_RIDGE + 1e-5 * np.abs(np.diag(gram))), hermitian=True
        )
        gradient = products[:, 0] - _RIDGE * point[1:]
        step = covariance @ gradient
        level = float(residual.sum(dtype=np.float64)) / information
        centres = basis[1:].sum(axis=1) / information
        fit = Fit(
            terms,
            scales,
            point[1:],
            float(point[0]),
            deviance,
            covariance,
            products[:, 0],
            information,
            share,
            basis,
        )
        return fit, np.append(level - centres @ step, step), float(gradient @ step) + level**2 * information
