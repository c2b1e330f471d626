"""Whether today's customers still look like those a model learned from."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from liftmart_analytics.evaluation.sample import Floats, read_columns, sum_by

_MOST_CATEGORIES = 20


def population_stability(reference: ArrayLike, current: ArrayLike, *, bins: int = 10) -> float:
    """The population stability index of one column: the sum over bins of `(p - q) * ln(p / q)`.

    Numbers are cut at the reference's quantiles, and anything else is counted by its commonest values.
    Missing values have a bin, and an empty bin counts as half a row.
    """
    before, after = read_columns({"reference": reference}), read_columns({"current": current})
    return _index(_bin_counts(before["reference"], after["current"], bins))


def drift_table(
    reference: pd.DataFrame, current: pd.DataFrame, *, earlier: pd.DataFrame | None = None, bins: int = 10
) -> pd.DataFrame:
    """One row for each column of both frames, largest shift first: `column_name`, `psi`, `usual_psi`, `verdict`.

    The verdict is "stable" below 0.1, "moderate shift" below 0.25 and "major shift" from there. An index
    that samples this small would reach by chance once in a thousand times is "stable" too.

    `earlier` is from as long before the reference as `current` is after it, and `usual_psi` is its index. A
    shift of less than twice that is a "usual shift": the column moves with the calendar, as tenure does.
    """
    from scipy.special import chdtri

    rows = []
    for name in reference.columns.intersection(current.columns) if len(reference) and len(current) else ():
        counts = _bin_counts(reference[name], current[name], bins)
        psi = _index(counts)
        chance = chdtri(max(counts.shape[1] - 1, 1), 0.001) * (1 / len(reference) + 1 / len(current))
        usual = np.nan
        # A window that reaches back before the data is blank, which says nothing of how the column moves.
        if earlier is not None and earlier[name].notna().any():
            usual = _index(_bin_counts(reference[name], earlier[name], bins))
        rows.append((name, psi, usual, _verdict(psi, chance, usual)))
    types = {"column_name": "str", "psi": "float64", "usual_psi": "float64", "verdict": "str"}
    table = pd.DataFrame(rows, columns=list(types)).astype(types)
    return table.sort_values(["psi", "column_name"], ascending=[False, True], ignore_index=True)


def _verdict(psi: float, chance: float, usual: float) -> str:
    if psi < max(0.1, chance):
        return "stable"
    if psi < 2 * usual:
        return "usual shift"
    return "moderate shift" if psi < 0.25 else "major shift"


def _index(counts: Floats) -> float:
    shares = np.maximum(counts, 0.5) / counts.sum(axis=1, keepdims=True)
    return float((shares[1] - shares[0]) @ np.log(shares[1] / shares[0]))


def _bin_counts(reference: pd.Series, current: pd.Series, bins: int) -> Floats:
    """Two rows of counts, over the bins that either column uses."""
    columns = (reference, current)
    if pd.api.types.infer_dtype(reference) in ("integer", "floating", "mixed-integer-float", "decimal"):
        numbers = [pd.to_numeric(c, errors="coerce").to_numpy(np.float64, na_value=np.nan) for c in columns]
        edges = _edges(numbers[0][np.isfinite(numbers[0])], bins)
        codes = [np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1) for values in numbers]
        size = len(edges) + 2
    else:
        frequencies = reference.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        # A rare value is among the commonest by luck, and would seem to fade in any other sample.
        common = frequencies[frequencies >= max(5, len(reference) / 100)].index[:_MOST_CATEGORIES]
        codes = [np.where(column.isna(), 0, common.get_indexer(column) + 2) for column in columns]
        size = len(common) + 2
    counts = np.array([sum_by(code, None, size) for code in codes])
    return counts[:, counts.any(axis=0)]


def _edges(values: Floats, bins: int) -> Floats:
    """Upper bounds of the bins. A value that fills a bin by itself is set apart from both sides."""
    if not len(values):
        return values
    cuts, times = np.unique(
        np.quantile(values, np.arange(bins + 1) / bins, method="inverted_cdf"), return_counts=True
    )
    inner = cuts[(times > 1) | ((cuts > cuts[0]) & (cuts < cuts[-1]))]
    return np.union1d(inner, np.nextafter(cuts[times > 1], -np.inf))
