"""Any scikit-learn estimator, named by its dotted path, as a member like the others."""

import difflib
import pkgutil
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.utils import all_estimators
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from liftmart_analytics.errors import InputError
from liftmart_analytics.models.additive import linear_terms
from liftmart_analytics.models.effects import bin_shares
from liftmart_analytics.models.encoding import Member, Task

SURE = 1e-3


@dataclass(frozen=True)
class Estimators:
    """The average margin of fitted estimators, which see the linear model's terms."""

    terms: list[np.ndarray]
    fitted: list[Any]

    def matrix(self, bins: np.ndarray) -> np.ndarray:
        return np.hstack([terms[bins[:, place]] for place, terms in enumerate(self.terms)])

    def __call__(self, bins: np.ndarray) -> np.ndarray:
        matrix = self.matrix(bins)
        return np.asarray(np.mean([_margin(estimator, matrix) for estimator in self.fitted], axis=0))


def load_estimator(path: str, is_binary: bool) -> Any:
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError):
        known = {name: f"{kind.__module__.split('._')[0]}.{name}" for name, kind in all_estimators()}
        close = difflib.get_close_matches(path.rpartition(".")[2], known, n=1)
        advice = (
            f"The closest is {known[close[0]]}." if close else "Check its spelling and that it is installed."
        )
        raise InputError(f'The model "{path}" cannot be imported. {advice}') from None
    # Checked before anything is called: a configuration file must not be able to run any function it names.
    if not (isinstance(found, type) and issubclass(found, BaseEstimator)):
        raise InputError(f'The model "{path}" is not a scikit-learn estimator class.')
    try:
        estimator = found()
    except TypeError as error:
        raise InputError(
            f'The model "{path}" needs arguments ({error}). Name a subclass that sets them.'
        ) from None
    if not (is_classifier(estimator) if is_binary else is_regressor(estimator)):
        target, needed = ("binary", "classifier") if is_binary else ("an amount", "regressor")
        raise InputError(f'The target is {target}, and the model "{path}" is not a {needed}.')
    return estimator


def fit_named(path: str, task: Task) -> Member:
    estimator = load_estimator(path, task.is_binary)
    if estimator.get_params().get("random_state", 0) is None:
        estimator.set_params(random_state=task.seed)
    terms = [
        linear_terms(column, share[: column.size], task.is_binary)
        for column, share in zip(task.encoder.columns, bin_shares(task), strict=True)
    ]
    if estimator.__sklearn_tags__().input_tags.positive_only:
        terms = [block - block.min(axis=0) for block in terms]
    bag = Estimators([block.astype(np.float32) for block in terms], [])
    matrix, held_out = bag.matrix(task.bins), np.empty(len(task.target))
    is_weighted = has_fit_parameter(estimator, "sample_weight") and np.ptp(task.weight) > 0
    # OpenMP's limit belongs to the calling thread, so it is set here, in the worker.
    with threadpool_limits(1, user_api="openmp"):
        for inside, outside in task.folds:
            options = {"sample_weight": task.weight[inside]} if is_weighted else {}
            try:
                bag.fitted.append(clone(estimator).fit(matrix[inside], task.target[inside], **options))
                held_out[outside] = _margin(bag.fitted[-1], matrix[outside])
            except ValueError as error:
                raise InputError(f'The model "{path}" cannot be fitted to this target: {error}') from None
    return Member(bag, held_out)


def _margin(estimator: Any, matrix: np.ndarray) -> np.ndarray:
    if hasattr(estimator, "predict_proba"):
        return np.asarray(logit(estimator.predict_proba(matrix)[:, 1].astype(float) * (1 - 2 * SURE) + SURE))
    method = getattr(estimator, "decision_function", estimator.predict)
    return np.asarray(method(matrix), dtype=float).ravel()
