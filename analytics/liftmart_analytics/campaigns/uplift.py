"""A model of how much contact changes each customer, learned from a randomised campaign.

It is an R-learner (Nie and Wager). The difference of two outcome models carries the errors of both, and
those swamp the effect. Here one model explains the outcome, and a second what contact does to the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from threadpoolctl import threadpool_limits

from liftmart_analytics.campaigns.qini import read_experiment
from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.sample import Floats, Ints, Sample, read_columns
from liftmart_analytics.models.additive import fit_linear, fit_splines
from liftmart_analytics.models.encoding import Encoder, make_task
from liftmart_analytics.models.trees import fit_smooth_boosting
from liftmart_analytics.threads import map_in_threads
from liftmart_analytics.validation import MIN_CASES, deal_folds

Margin = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class UpliftModel:
    """It can be pickled. It holds category levels of the training rows, so keep it as private as they are."""

    features: list[str]
    encoder: Encoder
    is_binary: bool
    outcome: Margin
    intercept: float
    slope: float
    """How the effect grows with the outcome that is expected anyway."""
    remainders: list[Margin]
    scale: float

    def predict(self, features: pd.DataFrame) -> Floats:
        """The expected benefit of contacting each row, in units of the outcome. Below 0, contact harms."""
        if absent := [name for name in self.features if name not in features]:
            raise InputError(
                f"The uplift model needs columns that are absent: {', '.join(map(str, absent))}."
            )
        bins = self.encoder.transform(features)
        remainder = np.mean([margin(bins) for margin in self.remainders], axis=0)
        level = _level(self.outcome(bins), self.is_binary)
        return np.asarray(self.intercept + self.slope * level + self.scale * remainder)


def fit_uplift(
    features: pd.DataFrame, outcome: ArrayLike, is_treated: ArrayLike, *, is_loss: bool = False, seed: int = 0
) -> UpliftModel:
    """Learn from one row a customer, each of whom had the same chance of being treated.

    `features` must be known before the contact, and need no preparation. `outcome` is two classes or an
    amount. With `is_loss`, as in churn, the benefit is a fall in the outcome.
    """
    sample, treated = _read(features, outcome, is_treated)
    with threadpool_limits(1, user_api="blas"):
        return _fit(features, sample, treated, is_loss, seed)


def held_out_uplift(
    features: pd.DataFrame,
    outcome: ArrayLike,
    is_treated: ArrayLike,
    *,
    is_loss: bool = False,
    folds: int | Ints = 5,
    seed: int = 0,
) -> pd.DataFrame:
    """Each row's `fold`, and its `uplift` by a model fitted on the other folds, under the features' index.

    Arguments are those of `fit_uplift`. `folds` is their number, or each row's fold. Judge the result with
    `qini_curve`, `qini_area` and `uplift_deciles`.
    """
    sample, treated = _read(features, outcome, is_treated)
    if isinstance(folds, int):
        strata = 2 * treated + (sample.outcome != 0)
        fold = deal_folds(strata, np.arange(len(sample)), max(folds, 1), seed) + 1
    else:
        fold = np.asarray(folds)
    numbers = np.unique(fold)
    if len(fold) != len(sample) or len(numbers) < 2:
        raise InputError("folds must be a number of at least 2, or give each row one of at least 2 folds.")

    def predict(number: int) -> Floats:
        inside = fold != number
        model = _fit(features[inside], sample.subset(inside), treated[inside], is_loss, seed)
        return model.predict(features[~inside])

    uplift = np.empty(len(sample))
    with threadpool_limits(1, user_api="blas"):
        for number, predicted in zip(numbers, map_in_threads(predict, numbers), strict=True):
            uplift[fold == number] = predicted
    return pd.DataFrame({"fold": fold, "uplift": uplift}, features.index)


def _read(features: pd.DataFrame, outcome: ArrayLike, is_treated: ArrayLike) -> tuple[Sample, Floats]:
    rows = pd.Series(0, features.index)
    columns = read_columns({"features": rows, "outcome": outcome, "is_treated": is_treated})
    sample, treated = read_experiment(columns["outcome"], columns["is_treated"])
    unusual = len(sample) - np.unique(sample.outcome, return_counts=True)[1].max()
    if min(treated.sum(), (1 - treated).sum(), unusual) < MIN_CASES:
        raise InputError(
            f"An uplift model needs at least {MIN_CASES} customers in each arm, and {MIN_CASES} whose "
            "outcome differs from the usual one. Run a larger experiment."
        )
    return sample, treated


def _fit(features: pd.DataFrame, sample: Sample, treated: Floats, is_loss: bool, seed: int) -> UpliftModel:
    count = len(sample)
    task = make_task(features, sample.outcome, sample.is_binary, np.ones(count), np.arange(count), seed)
    outcome = fit_splines(task)
    level = _level(outcome.held_out, sample.is_binary)
    contact = (treated - treated.mean()) * (-1 if is_loss else 1)
    intercept, slope, unexplained = _effect_by_level(sample.outcome, level, contact)
    # Dividing by the contact, under these weights, is least squares for `unexplained = effect * contact`.
    target, weight = unexplained / contact, contact**2 / np.mean(contact**2)
    scale = float(np.sqrt(np.average(target**2, weights=weight))) or 1.0
    effect_task = replace(task, target=target / scale, weight=weight, is_binary=False)
    remainders = [fit(effect_task).margin for fit in (fit_linear, fit_smooth_boosting)]
    return UpliftModel(
        list(features), task.encoder, sample.is_binary, outcome.margin, intercept, slope, remainders, scale
    )


def _effect_by_level(outcome: Floats, level: Floats, contact: Floats) -> tuple[float, float, Floats]:
    """The effect as a line in the expected outcome, and what neither explains.

    Contact often multiplies a rate, and one slope captures that with less noise than a full model.
    """
    centred = level - level.mean()
    terms = np.column_stack((np.ones(len(level)), centred, contact, contact * centred))
    fitted = np.linalg.lstsq(terms, outcome)[0]
    noise = np.mean(np.square(outcome - terms @ fitted))
    signal = np.square(fitted[3] * terms[:, 3]).sum()
    # James and Stein: a slope within a standard error of 0 is dropped, and a clear one is kept whole.
    fitted[3] *= 1 - noise / signal if signal > noise else 0
    return float(fitted[2] - fitted[3] * level.mean()), float(fitted[3]), outcome - terms @ fitted


def _level(margin: np.ndarray, is_binary: bool) -> Floats:
    return np.asarray(expit(margin) if is_binary else margin, dtype=np.float64)
