"""A user's column as numbers or as text, read alike in Python and in SQL."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sqlglot import exp

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.sample import Floats

Kind = Literal["number", "boolean", "date", "duration", "text"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("date", "datetime", "datetime64"), "date"),
    **dict.fromkeys(("timedelta", "timedelta64"), "duration"),
    "boolean": "boolean",
}


@dataclass(frozen=True)
class Column:
    name: str
    position: int
    kind: Kind

    def read(self, frame: pd.DataFrame) -> Any:
        """A Categorical of text, or floats with NaN for all that is missing or not finite.

        Dates are whole days since 1970, in UTC where they have a time zone. Durations are days.
        """
        series = frame.iloc[:, self.position]
        if self.kind == "text":
            return _as_text(series)
        if isinstance(series.dtype, pd.CategoricalDtype):
            series = series.astype(object)
        try:
            numbers = self._as_numbers(series)
        except (TypeError, ValueError):
            raise InputError(
                f'Column "{self.name}" was fitted as {self.kind} values, and now holds others. '
                "Give it the type that it had in fit."
            ) from None
        # Adding zero turns -0.0 into 0.0, so that equal values have equal bits.
        return np.where(np.isfinite(numbers), numbers + 0.0, np.nan)

    def _as_numbers(self, series: pd.Series) -> Floats:
        if series.dtype != np.float64 and series.isna().all():
            return np.full(len(series), np.nan)
        found = kind_of(series)
        if found != self.kind and {found, self.kind} & {"date", "duration"} and found != "text":
            raise TypeError(found)
        if self.kind == "date":
            moments = pd.to_datetime(series, utc=True, format="ISO8601").dt.tz_localize(None).to_numpy()
            return np.where(np.isnat(moments), np.nan, moments.astype("datetime64[D]").astype(np.int64))
        if self.kind == "duration":
            series = pd.to_timedelta(series).dt.total_seconds() / 86400
        return np.asarray(series.to_numpy(dtype=np.float64, na_value=np.nan))

    @property
    def quoted(self) -> str:
        return exp.to_identifier(self.name, quoted=True).sql("duckdb")

    def sql(self) -> str:
        """What `read` gives, except that NaN and infinity are still themselves."""
        return {
            "number": "CAST({} AS DOUBLE)",
            "boolean": "CAST(CAST({} AS INT) AS DOUBLE)",
            "date": "FLOOR(EPOCH({}) / 86400)",
            "duration": "(EPOCH({}) / 86400)",
            "text": "CAST({} AS TEXT)",
        }[self.kind].format(self.quoted)

    def present_sql(self) -> str:
        """True unless the value is missing. Databases that have NaN sort it above every number."""
        return (
            f"{self.quoted} IS NOT NULL"
            if self.kind == "text"
            else f"ABS({self.sql()}) <= 1.7976931348623157e308"
        )


def kind_of(series: pd.Series) -> Kind:
    values = series.cat.categories if isinstance(series.dtype, pd.CategoricalDtype) else series
    return _KINDS.get(pd.api.types.infer_dtype(values, skipna=True), "text")


def _as_text(series: pd.Series) -> pd.Categorical:
    try:
        codes, values = pd.factorize(series)
    except TypeError:
        raise InputError(
            f'Column "{series.name}" holds lists or other nested values. Leave it out, or flatten it first.'
        ) from None
    # Distinct objects, such as 1 and "1", can be the same text.
    merged, labels = pd.factorize(
        pd.Index(np.asarray(values, dtype=object), dtype=object).astype(str), sort=True
    )
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], labels, validate=False)


def literal(value: float | str) -> str:
    """A value in DuckDB's SQL. Without an exponent a number would be a DECIMAL, with other arithmetic."""
    if isinstance(value, str):
        # A NUL character would end the statement's text.
        parts = [exp.Literal.string(part).sql("duckdb") for part in value.split("\0")]
        return " || CHR(0) || ".join(parts)
    text = repr(float(value)).removesuffix(".0")
    text = text if "e" in text else text + "e0"
    return f"({text})" if text.startswith("-") else text
