"""Checks what a caller hands over, and turns it into the arrays that every figure is computed from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from liftmart_analytics.errors import InputError
from liftmart_analytics.labels import infer_positive, normalise_label

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# A column with more values than this is no label, and may be personal, so messages do not quote it.
_MOST_LABELS_QUOTED = 5


@dataclass(frozen=True)
class Sample:
    """The rows on which scores are judged."""

    actual: Floats | Bools
    """Two classes may stay booleans, as counting them needs no more. `outcome` is for arithmetic."""
    is_binary: bool
    weight: Floats | None = None
    customer: Ints | None = None
    """Codes from 0, or None when each row is a different customer."""

    def __len__(self) -> int:
        return len(self.actual)

    @cached_property
    def outcome(self) -> Floats:
        return self.actual.astype(np.float64, copy=False)

    @property
    def is_plain(self) -> bool:
        """Whether counts by class say everything, so that no figure needs the single rows."""
        return self.is_binary and self.weight is None and self.customer is None

    @property
    def customer_count(self) -> int:
        return len(self) if self.customer is None else int(self.customer.max()) + 1

    @cached_property
    def has_whole_weights(self) -> bool:
        return self.weight is None or bool((self.weight == np.rint(self.weight)).all())

    def weighted(self, values: Floats) -> Floats:
        return values if self.weight is None else values * self.weight

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weight))

    def subset(self, rows: Bools) -> "Sample":
        weight = None if self.weight is None else self.weight[rows]
        customer = None if self.customer is None else _customer_codes(pd.Series(self.customer[rows]))
        return Sample(self.actual[rows], self.is_binary, weight, customer)

    def by_customer(self, values: Floats) -> Floats:
        """Each customer's weighted total. Customers are independent where their rows are not."""
        weighted = self.weighted(values)
        if self.customer is None:
            return weighted
        return sum_by(self.customer, weighted, self.customer_count)


def sum_by(codes: Ints, values: Floats | None, length: int) -> Floats:
    """The total of `values` (or the number of rows) under each code."""
    return np.bincount(codes, values, length).astype(np.float64, copy=False)


def read_sample(
    actual: ArrayLike,
    scores: Mapping[str, ArrayLike],
    *,
    positive: object = None,
    is_binary: bool | None = None,
    weight: ArrayLike | None = None,
    customer: ArrayLike | None = None,
    base_rate: float | None = None,
) -> tuple[Sample, list[Floats]]:
    """The sample and each of its scores. Rows are matched by position; those of weight 0 are dropped."""
    columns = read_columns({"actual": actual, **scores, "weight": weight, "customer": customer})
    outcome = _read_actual(columns["actual"], positive, is_binary, "actual")
    is_binary = outcome.dtype == np.bool_
    numbers = [read_numbers(columns[name], name) for name in scores]
    weights = None if weight is None else _read_weights(columns["weight"])
    ids = columns.get("customer")
    if weights is not None and not weights.all():
        kept = weights > 0
        outcome, weights, numbers = outcome[kept], weights[kept], [score[kept] for score in numbers]
        ids = None if ids is None else ids[kept]
    if base_rate is not None:
        weights = _restore_base_rate(Sample(outcome, is_binary, weights), base_rate)
    if weights is not None and (weights == 1).all():
        weights = None
    return Sample(outcome, is_binary, weights, None if ids is None else _customer_codes(ids)), numbers


def read_columns(given: Mapping[str, ArrayLike | None]) -> dict[str, pd.Series]:
    """Those that are not None as Series, once they are known to describe the same rows."""
    columns = {name: _as_series(values, name) for name, values in given.items() if values is not None}
    (first, rows), *others = columns.items()
    for name, column in others:
        if len(column) != len(rows):
            raise InputError(
                f"{first} has {len(rows):,} rows and {name} has {len(column):,}: the lengths must be equal."
            )
    if rows.empty:
        raise InputError(f"{first} is empty: there are no rows to evaluate.")
    indexed = [name for name in columns if isinstance(given[name], pd.Series)]
    for name in indexed[1:]:
        if not columns[name].index.equals(columns[indexed[0]].index):
            raise InputError(
                f"{indexed[0]} and {name} are Series with different indexes, so their rows may not match. "
                "Align them, or pass .to_numpy() to match them by position."
            )
    return columns


def read_numbers(column: pd.Series, name: str) -> Floats:
    """The column as finite floats."""
    try:
        if column.dtype.kind in "mMc":
            raise TypeError(column.dtype)
        numbers: Floats = (
            column.to_numpy()
            if column.dtype == np.float64
            else column.to_numpy(dtype=np.float64, na_value=np.nan)
        )
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numeric, but has values that are not numbers.") from None
    is_finite = np.isfinite(numbers)
    if not is_finite.all():
        raise _unusable_rows(column, name, ~is_finite, "missing (NaN) or infinite")
    return numbers


def read_outcome(
    column: pd.Series, *, positive: object = None, is_binary: bool | None = None, name: str = "actual"
) -> tuple[Floats, bool]:
    """The outcome as 1 and 0 or as amounts, and whether it is the former.

    Unless `is_binary` or `positive` says otherwise, numbers with more than two values are amounts, and so are
    0 and one price.
    """
    actual = _read_actual(column, positive, is_binary, name)
    return actual.astype(np.float64, copy=False), actual.dtype == np.bool_


def _read_actual(column: pd.Series, positive: object, is_binary: bool | None, name: str) -> Floats | Bools:
    if is_binary is not None and not is_binary:
        return read_numbers(column, name)
    if positive is None and column.dtype.kind in "biuf":
        numbers = read_numbers(column, name) if column.hasnans else column.to_numpy()
        is_one: Bools = numbers == 1
        if np.count_nonzero(is_one) + np.count_nonzero(numbers == 0) == len(numbers):
            return is_one
        low, high = numbers.min(), numbers.max()
        # Nothing or one price is an amount too. 0 and 2 are likelier to be codes.
        if is_binary is None and (((numbers > low) & (numbers < high)).any() or (low == 0 and high > 2)):
            return read_numbers(column, name)
    codes, values = pd.factorize(column, use_na_sentinel=False)
    labels = np.array([normalise_label(value) for value in values])
    if (labels == "").any():
        raise _unusable_rows(column, name, (labels == "")[codes], "missing")
    distinct = sorted(set(labels.tolist()))
    if positive is None and is_binary is None and len(distinct) > 2 and _are_numbers(distinct):
        return read_numbers(column, name)
    is_positive: Bools = (labels == _positive_label(distinct, positive, name))[codes]
    return is_positive


def quote_labels(labels: list[str]) -> str:
    if len(labels) > _MOST_LABELS_QUOTED:
        return f"{len(labels):,} different values"
    return "the values " + ", ".join(map(repr, labels))


def _positive_label(labels: list[str], positive: object, name: str) -> str:
    inferred, found = infer_positive(labels), quote_labels(labels)
    if positive is None:
        if inferred is None:
            raise InputError(
                f"{name} has {found}, which do not tell which class is positive. "
                "Name it with positive= (--positive on the command line)."
            )
        return inferred
    wanted = normalise_label(positive)
    if wanted in labels:
        return wanted
    # A reader may have typed yes/no as booleans, and "Yes" still names their positive class.
    if inferred is not None and infer_positive([wanted]) == wanted:
        return inferred
    raise InputError(f"{name} never has the positive value {positive!r}. It has {found}.")


def _are_numbers(labels: list[str]) -> bool:
    return bool(pd.to_numeric(pd.Series(labels), errors="coerce").notna().all())


def _as_series(values: Any, name: str) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    # A list goes to pandas as it is: NumPy would turn a NaN among text labels into the label "nan".
    array = values if hasattr(values, "ndim") else np.asarray(values, dtype=object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = np.asarray(array)[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"{name} must have one value a row, but has shape {array.shape}. "
            "From predict_proba, pass the positive class's column: [:, 1]."
        )
    return pd.Series(array, copy=False).infer_objects()


def _read_weights(column: pd.Series) -> Floats:
    weights = read_numbers(column, "weight")
    if (weights < 0).any():
        raise _unusable_rows(column, "weight", weights < 0, "negative")
    if not weights.any():
        raise InputError("weight is 0 in every row, so there is nothing to evaluate.")
    return weights


def _restore_base_rate(sample: Sample, base_rate: float) -> Floats:
    """Weights of the same total, under which the share of positives is `base_rate`."""
    if not 0 < base_rate < 1:
        raise InputError(f"The base rate is a share between 0 and 1, such as 0.02 for 2%, not {base_rate}.")
    seen = sample.mean(sample.outcome)
    if not (sample.is_binary and 0 < seen < 1):
        raise InputError("A base rate can be restored only where actual has positive and negative rows.")
    return sample.weighted(np.where(sample.outcome > 0, base_rate / seen, (1 - base_rate) / (1 - seen)))


def _customer_codes(ids: pd.Series) -> Ints | None:
    codes, distinct = pd.factorize(ids, sort=True)
    if (codes < 0).any():
        raise _unusable_rows(ids, "customer", codes < 0, "missing")
    return None if len(distinct) == len(codes) else np.asarray(codes, dtype=np.int64)


def _unusable_rows(column: pd.Series, name: str, is_unusable: Bools, fault: str) -> InputError:
    first = int(is_unusable.argmax())
    # Any other index may hold ids, which messages do not quote.
    place = f"on line {column.index[first]}" if column.index.name == "line" else f"in row {first + 1:,}"
    return InputError(
        f"{name} is {fault} in {is_unusable.sum():,} of {len(column):,} rows, first {place}. "
        "Fill or remove those rows."
    )
