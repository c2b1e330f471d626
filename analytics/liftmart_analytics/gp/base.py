"""What the three estimators share: their settings, their checks of input, and the fit itself."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, column_or_1d, validate_data

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.deciles import UPPER_DEPTHS
from liftmart_analytics.evaluation.sample import Bools, Floats, Sample, read_sample
from liftmart_analytics.gp.picture import tree_svg
from liftmart_analytics.gp.writing import equation

if TYPE_CHECKING:
    from liftmart_analytics.gp.selection import Selection

_COUNT = Interval(Integral, 1, None, closed="left")


class LiftGP(BaseEstimator):  # type: ignore[misc]
    """Genetic programming whose fitness is the decile table.

    Parameters
    ----------
    population_size, generations
        When given, they are run in full. Otherwise 200 formulas evolve until `max_evaluations` are spent
        or eight generations bring no progress.
    max_evaluations
        How many formulas may be ranked. The default is 2,000 to 8,000, and fewer for more rows.
    time_limit
        Seconds after which no new generation starts. With it, one seed no longer gives one result.
    max_size
        The most nodes in a formula.
    depths
        The shares of the list whose cumulative lifts are averaged into the fitness.
    trigonometry
        Whether formulas may use sine and cosine.
    parsimony
        How strongly smaller formulas are preferred. 0 is not at all.
    selection_share
        The share of rows kept from evolution, to choose the winner on. Very small data keeps none.
    n_jobs
        Threads; -1 is one for each core. It never changes the result.
    verbose
        True prints each generation to stderr. None does so for a slow fit in a terminal.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "population_size": [Interval(Integral, 2, None, closed="left"), None],
        "generations": [_COUNT, None],
        "max_evaluations": [_COUNT, None],
        "time_limit": [Interval(Real, 0, None, closed="neither"), None],
        "max_size": [_COUNT],
        "depths": ["array-like"],
        "trigonometry": ["boolean"],
        "parsimony": [Interval(Real, 0, None, closed="left")],
        "selection_share": [Interval(Real, 0, 0.5, closed="both")],
        "n_jobs": [Integral, None],
        "verbose": ["verbose", None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        population_size: int | None = None,
        generations: int | None = None,
        max_evaluations: int | None = None,
        time_limit: float | None = None,
        max_size: int = 60,
        depths: Sequence[float] = UPPER_DEPTHS,
        trigonometry: bool = False,
        parsimony: float = 1.0,
        selection_share: float = 0.15,
        n_jobs: int | None = -1,
        verbose: bool | None = None,
        random_state: Any = None,
    ) -> None:
        self.population_size = population_size
        self.generations = generations
        self.max_evaluations = max_evaluations
        self.time_limit = time_limit
        self.max_size = max_size
        self.depths = depths
        self.trigonometry = trigonometry
        self.parsimony = parsimony
        self.selection_share = selection_share
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
        """Evolve a formula. Rows that share a value of `groups` stay on one side of the selection split."""
        fit_together([self], X, y, sample_weight, groups)
        return self

    def tree_svg(self) -> str:
        """A picture of the formula's tree, as SVG that needs no other file."""
        check_is_fitted(self)
        return tree_svg(self.tree_)

    def _read(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> tuple[pd.DataFrame, Sample]:
        self._validate_params()
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        frame = self._frame(X, reset=True)
        target = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
        if len(target) != len(frame):
            raise InputError(
                f"X has {len(frame):,} rows and y has {len(target):,}. They must be the same length."
            )
        weight = None
        if sample_weight is not None:
            weight = _check_sample_weight(sample_weight, frame, dtype=np.float64, ensure_non_negative=True)
        outcome = self._outcome(target)
        is_binary = outcome.dtype == np.bool_
        sample, _ = read_sample(outcome, {}, is_binary=is_binary, weight=weight, customer=groups)
        if is_binary and np.ptp(sample.outcome) == 0:
            raise InputError("y has only one class. Ranking takes both responders and non-responders.")
        return frame if weight is None or weight.all() else frame[weight > 0], sample

    @contextmanager
    def _searched(self, frame: pd.DataFrame, sample: Sample, started: float) -> Iterator["Selection"]:
        # Scoring, and loading a fitted model, never pay for importing numba.
        from liftmart_analytics.gp.dataset import prepare
        from liftmart_analytics.gp.evaluator import Threads
        from liftmart_analytics.gp.search import Search, Settings
        from liftmart_analytics.gp.selection import Selection

        settings = Settings(
            population_size=self.population_size,
            generations=self.generations,
            max_evaluations=self.max_evaluations,
            time_limit=self.time_limit,
            max_size=self.max_size,
            depths=self.depths,
            trigonometry=self.trigonometry,
            parsimony=self.parsimony,
            verbose=self.verbose,
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
        )
        with closing(Threads(effective_n_jobs(self.n_jobs))) as threads:
            data = prepare(frame, sample, self.selection_share, settings.seed, threads)
            found = Search(data, settings, threads, started).run()
            yield Selection(data, found, settings, threads)

    def _outcome(self, y: Any) -> Floats | Bools:
        """The target as responses or as amounts."""
        raise NotImplementedError

    def _finish(self, selection: "Selection", frame: pd.DataFrame, sample: Sample) -> None:
        """Keep what this kind of estimator needs of a finished search."""
        found = selection.found
        self.tree_ = selection.tree(selection.winner)
        self.equation_ = equation(self.tree_)
        self.size_ = self.tree_.size
        self.front_ = selection.front()
        self.history_ = pd.DataFrame(found.history)
        self.evaluations_, self.node_rows_ = found.evaluations, found.node_rows

    def _frame(self, X: Any, reset: bool = False) -> pd.DataFrame:
        if not reset:
            check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            frame = X
            if reset and 0 in X.shape:
                raise InputError(f"X has {X.shape[0]} rows and {X.shape[1]} columns. Fitting needs both.")
        else:
            # As objects, the numbers in a list that also holds text stay numbers.
            is_mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            array = check_array(
                X, dtype=object if is_mixed else None, ensure_all_finite=False, estimator=self
            )
            frame = pd.DataFrame(array, copy=False).add_prefix("x").infer_objects()
        validate_data(self, X, reset=reset, skip_check_array=True)
        return frame.set_axis(self.feature_names_in_, axis=1) if hasattr(self, "feature_names_in_") else frame


def fit_together(estimators: Sequence[LiftGP], X: Any, y: Any, sample_weight: Any, groups: Any) -> None:
    """Fit several kinds of estimator by one search, which has the settings of the first."""
    started = time.monotonic()
    (frame, sample), *_ = [estimator._read(X, y, sample_weight, groups) for estimator in estimators]
    with estimators[0]._searched(frame, sample, started) as selection:
        for estimator in estimators:
            estimator._finish(selection, frame, sample)
