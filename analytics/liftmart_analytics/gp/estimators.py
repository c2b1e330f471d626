"""The scikit-learn estimators: for response, for profit, and for synthetic attributes."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.deciles import UPPER_DEPTHS
from liftmart_analytics.evaluation.sample import Bools, Floats, Ints, Sample, read_numbers
from liftmart_analytics.gp.base import LiftGP
from liftmart_analytics.gp.calibration import calibrate
from liftmart_analytics.gp.writing import equation, expression, translate

if TYPE_CHECKING:
    from liftmart_analytics.gp.selection import Selection


class _Scorer(LiftGP):
    """One formula, and the increasing maps from its value to a prediction and to a percentile."""

    def formula(self, X: Any) -> Floats:
        """The value of `equation_`, before calibration."""
        frame = self._frame(X)
        return self.tree_.evaluate(frame)

    def percentile(self, X: Any) -> Ints:
        """The 1–100 score: where each row would rank among the training rows. 100 is the highest."""
        values = self.formula(X)
        # A value that ties across several percentiles takes the middle one.
        below, through = (np.searchsorted(self.percentile_edges_, values, side) for side in ("left", "right"))
        return np.asarray(1 + (below + through) // 2)

    def to_sql(self, dialect: str = "duckdb", *, calibrated: bool = True) -> str:
        """One expression over the original columns, with encoding, imputing and protections inside it.

        It equals `predict_proba(X)[:, 1]` of a classifier and `predict(X)` of a regressor, or `formula(X)`
        when `calibrated` is false. Dialects other than DuckDB's are translated by sqlglot.
        """
        check_is_fitted(self)
        sql = expression(self.tree_)
        return translate(self.calibration_.sql(sql) if calibrated else sql, dialect)

    def _expected(self, X: Any) -> Floats:
        values = self.formula(X)
        return self.calibration_.apply(values)

    def _finish(self, selection: "Selection", frame: pd.DataFrame, sample: Sample) -> None:
        super()._finish(selection, frame, sample)
        self.variables_ = selection.importance([selection.winner])
        self.calibration_ = calibrate(*selection.winner_rows(), sample.is_binary, self.size_)
        self.percentile_edges_ = np.quantile(
            self.tree_.evaluate(frame), np.arange(1, 100) / 100, weights=sample.weight, method="inverted_cdf"
        )


class LiftGPClassifier(ClassifierMixin, _Scorer):  # type: ignore[misc]
    """Evolves a formula that fills the top deciles with responders: rows of the class `classes_[1]`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def predict_proba(self, X: Any) -> Floats:
        chance = self._expected(X)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier class. To choose whom to contact, rank by `predict_proba` instead."""
        is_responder = self._expected(X) > 0.5
        return np.asarray(self.classes_[is_responder.astype(np.int64)])

    def _outcome(self, y: Any) -> Floats | Bools:
        if pd.isna(y).any():
            raise InputError("y has missing values (NaN). Leave out the rows whose outcome is unknown.")
        labels = np.asarray(y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported, and y has {len(self.classes_):,} classes. "
                "Compare y with the class that responds, or use LiftGPRegressor for amounts."
            )
        return codes.astype(np.bool_)


class LiftGPRegressor(RegressorMixin, _Scorer):  # type: ignore[misc]
    """Evolves a formula that fills the top deciles with profit."""

    def predict(self, X: Any) -> Floats:
        """The expected amount."""
        return self._expected(X)

    def _outcome(self, y: Any) -> Floats | Bools:
        return read_numbers(pd.Series(y), "y")


class LiftGPTransformer(TransformerMixin, LiftGP):  # type: ignore[misc]
    """Evolves `n_components` synthetic attributes, for a response or for an amount.

    The first is the formula that the classifier or regressor would choose. The others have the most lift
    of those that rank rows unlike it and unlike each other. Where the columns allow fewer, there are fewer.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **LiftGP._parameter_constraints,
        "n_components": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self,
        n_components: int = 5,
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
        super().__init__(
            population_size=population_size,
            generations=generations,
            max_evaluations=max_evaluations,
            time_limit=time_limit,
            max_size=max_size,
            depths=depths,
            trigonometry=trigonometry,
            parsimony=parsimony,
            selection_share=selection_share,
            n_jobs=n_jobs,
            verbose=verbose,
            random_state=random_state,
        )
        self.n_components = n_components

    def transform(self, X: Any) -> Floats:
        """One column an attribute. `set_output(transform="pandas")` gives them their names."""
        frame = self._frame(X)
        return np.column_stack([tree.evaluate(frame) for tree in self.trees_])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        _check_feature_names_in(self, input_features)
        return np.array(list(self.equations_), dtype=object)

    def to_sql(self, dialect: str = "duckdb") -> dict[str, str]:
        """For each attribute's name, one expression over the original columns that equals its `transform`."""
        check_is_fitted(self)
        expressions = (translate(expression(tree), dialect) for tree in self.trees_)
        return dict(zip(self.equations_, expressions, strict=True))

    def _outcome(self, y: Any) -> Floats | Bools:
        column = pd.Series(y).infer_objects()
        if column.nunique() != 2 or column.isna().any():
            return read_numbers(column, "y")
        # As in the classifier, the class that sorts last responds.
        return np.unique(np.asarray(column), return_inverse=True)[1].astype(np.bool_)

    def _finish(self, selection: "Selection", frame: pd.DataFrame, sample: Sample) -> None:
        super()._finish(selection, frame, sample)
        programs = selection.components(self.n_components)
        self.trees_ = [selection.tree(program) for program in programs]
        self.equations_ = {f"liftgp_{number}": equation(tree) for number, tree in enumerate(self.trees_, 1)}
        self.variables_ = selection.importance(programs)
