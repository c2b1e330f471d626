"""Profiling a DataFrame."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from liftmart_analytics.errors import InputError
from liftmart_marts.profiling.analysis import analyse
from liftmart_marts.profiling.standalone import describe_table, scratch_database
from liftmart_warehouse.names import free_name


@dataclass(frozen=True)
class Profile:
    columns: pd.DataFrame
    """One row per column."""
    histograms: pd.DataFrame
    """One row per class of each column of numbers or dates."""
    frequencies: pd.DataFrame
    """One row per common value of each category, boolean, and number with few values."""
    correlations: pd.DataFrame
    """One row per pair of numbers or booleans that vary."""


def profile(
    frame: pd.DataFrame | pd.Series,
    *,
    target: Hashable | None = None,
    positive: object = None,
    personal: Sequence[Hashable] = (),
    correlations: bool = True,
    max_rows: int | None = None,
) -> Profile:
    """The univariate analysis of every column, their correlations, and their association with `target`.

    A `personal` column gives only counts. Past `max_rows` rows, shapes come from a repeatable sample.
    """
    frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"profile takes a pandas DataFrame, not {type(frame).__name__}.")
    if max_rows is not None and max_rows < 1:
        raise InputError("max_rows is a number of rows, from 1 up.")
    hidden = {str(name) for name in ([personal] if isinstance(personal, str) else personal)}
    headers: dict[str, str] = {}
    arrays = {"_line": pa.array(np.arange(len(frame)))}
    taken: set[str] = set()
    for position, (name, series) in enumerate(frame.items()):
        taken.add(header := free_name(str(name), taken))
        headers[f"c{position}"], arrays[f"c{position}"] = header, _as_arrow(series)
        if str(name) in hidden:
            hidden.add(header)
    with scratch_database() as db:
        db.register("frame", pa.table(arrays))
        subject = describe_table(
            db,
            "frame",
            headers,
            target=None if target is None else str(target),
            positive=positive,
            personal=sorted(hidden),
        )
        tables = analyse(db, subject, max_rows, correlations)
    return Profile(**{name: table.to_pandas() for name, table in tables.items()})


def _as_arrow(series: pd.Series) -> pa.Array:
    """What DuckDB has no plain type for, mixed objects among them, is profiled as text."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.DatetimeTZDtype):
        series = series.dt.tz_localize(None)
    is_category = isinstance(series.dtype, pd.CategoricalDtype)
    try:
        array = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = None
    if array is not None and pa.types.is_float16(array.type):
        return array.cast(pa.float32())
    if array is not None and is_category and array.type.value_type in (pa.string(), pa.large_string()):
        return array
    if array is None or is_category or not _is_plain(array.type):
        return pa.array(series.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True)
    return array


def _is_plain(arrow_type: pa.DataType) -> bool:
    kinds = ("integer", "floating", "decimal128", "boolean", "string", "large_string", "date", "timestamp")
    return any(getattr(pa.types, f"is_{kind}")(arrow_type) for kind in kinds)
