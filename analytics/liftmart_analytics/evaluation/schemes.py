"""Splits a long frame of predictions by validation scheme, and lines up every model on the same rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Ints, Sample, read_numbers, read_outcome, read_sample

_ROW_KEYS = ("customer_id", "cutoff_date", "repeat", "fold", "group_id")


@dataclass(frozen=True)
class Scheme:
    """Every model's ranking of the rows that one validation scheme held out."""

    name: str
    sample: Sample
    """Its customers are the groups, where the rows have them."""
    customer_count: int
    rankings: dict[str, Ranking]
    fold: Ints | None
    """One code for each fold of each repeat."""
    test_to_train: float | None
    """A fold's rows over its training rows, where the folds are those of a cross-validation."""

    @property
    def is_ranked(self) -> bool:
        """Leaving out a row moves its score away from its outcome, which spoils a pooled ranking."""
        return self.name != "leave_one_out"


def read_schemes(predictions: pd.DataFrame, is_binary: bool, base_rate: float | None) -> Iterator[Scheme]:
    if missing := [name for name in ("model", "actual", "score") if name not in predictions]:
        raise InputError(f"predictions needs the columns model, actual and score, and lacks {missing[0]}.")
    if predictions.empty:
        raise InputError("predictions is empty: there are no rows to evaluate.")
    rows = _as_numbers(predictions, is_binary)
    by_scheme = rows.groupby("scheme", sort=False) if "scheme" in rows else [("holdout", rows)]
    for name, held_out in by_scheme:
        yield _line_up(str(name), held_out, is_binary, base_rate)


def _as_numbers(predictions: pd.DataFrame, is_binary: bool) -> pd.DataFrame:
    """The columns that say anything, with codes for keys, since codes sort and compare much faster."""
    given = [name for name in (*_ROW_KEYS, "scheme", "weight") if name in predictions]
    given = [name for name in given if predictions[name].notna().any()]
    for name in ("model", "scheme", "customer_id", "group_id"):
        if name in ("model", *given) and predictions[name].isna().any():
            raise InputError(f"{name} is missing in some rows of predictions. Fill or remove those rows.")
    columns = {
        "model": predictions["model"].array,
        "actual": read_outcome(predictions["actual"], is_binary=is_binary)[0],
        "score": read_numbers(predictions["score"], "score"),
    }
    for name in given:
        column = predictions[name]
        columns[name] = pd.factorize(column, sort=True)[0] if name in _ROW_KEYS else column.array
    if "weight" in columns:
        columns["weight"] = read_numbers(predictions["weight"], "weight")
    return pd.DataFrame(columns, copy=False)


def _line_up(name: str, held_out: pd.DataFrame, is_binary: bool, base_rate: float | None) -> Scheme:
    keys = [key for key in _ROW_KEYS if key in held_out]
    shared = [*keys, "actual", *(["weight"] if "weight" in held_out else [])]
    models = {
        str(model): part.iloc[np.lexsort([part[key] for key in reversed(shared)])] if keys else part
        for model, part in held_out.groupby("model", sort=False)
    }
    first, rows = next(iter(models.items()))
    for model, part in models.items():
        if not all(np.array_equal(part[key], rows[key]) for key in shared):
            raise InputError(
                f"Models {first!r} and {model!r} were not scored on the same rows in scheme {name!r}, "
                "so they cannot be compared. Evaluate them one at a time."
            )
    sample, scores = read_sample(
        rows["actual"].to_numpy(),
        {f"score of {model}": part["score"].to_numpy() for model, part in models.items()},
        is_binary=is_binary,
        weight=rows.get("weight"),
        customer=rows.get("group_id", rows.get("customer_id")),
        base_rate=base_rate,
    )
    rankings = {model: Ranking(sample, score) for model, score in zip(models, scores, strict=True)}
    counted = rows[rows["weight"] > 0] if "weight" in rows else rows
    customer_count = counted["customer_id"].nunique() if "customer_id" in rows else len(counted)
    fold, test_to_train = _folds(counted)
    return Scheme(name, sample, customer_count, rankings, fold, None if name == "backtest" else test_to_train)


def _folds(rows: pd.DataFrame) -> tuple[Ints | None, float | None]:
    if "fold" not in rows:
        return None, None
    fold = rows.groupby([key for key in ("repeat", "fold") if key in rows]).ngroup().to_numpy()
    count = int(fold.max()) + 1
    # How often a row was held out gives the repeats, whether or not they have a column of their own.
    identity = [key for key in ("customer_id", "cutoff_date") if key in rows]
    if "customer_id" in rows:
        repeats = int(pd.Series(fold, rows.index).groupby([rows[key] for key in identity]).nunique().max())
    else:
        repeats = rows["repeat"].nunique() if "repeat" in rows else 1
    return fold, repeats / (count - repeats) if count > repeats else None
