"""Pearson's correlation of every pair of numeric columns, over the rows that have both.

DuckDB's `corr` takes one pair at a time. Matrix products over its batches take all pairs at once.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa


def correlate(names: Sequence[str], batches: Iterable[pa.RecordBatch]) -> pa.Table:
    """One row per pair. The columns should be near zero for their spread."""
    # Entry [i, j] adds up column i over the rows that have column j.
    counts, sums, squares, products = np.zeros((4, len(names), len(names)))
    for batch in batches:
        values = np.stack([column.to_numpy(zero_copy_only=False) for column in batch.columns])
        # Columns with the same gaps, such as the features of one window, share their totals.
        gaps = np.isnan(values)
        patterns: dict[bytes, int] = {}
        firsts = [
            patterns.setdefault(row.tobytes(), place) for place, row in enumerate(np.packbits(gaps, axis=1))
        ]
        distinct, pattern = np.unique(firsts, return_inverse=True)
        present = (~gaps[distinct]).astype(float)
        values[gaps] = 0
        counts += (present @ present.T)[np.ix_(pattern, pattern)]
        sums += (values @ present.T)[:, pattern]
        products += values @ values.T
        squares += (np.square(values, out=values) @ present.T)[:, pattern]
    with np.errstate(all="ignore"):
        spread = squares - sums**2 / counts
        spread[spread <= 1e-11 * squares] = np.nan
        correlation = (products - sums * sums.T / counts) / np.sqrt(spread * spread.T)
    first, second = np.triu_indices(len(names), 1)
    named = pa.array(names, pa.string())
    return pa.table(
        {
            "column_name": named.take(first),
            "other_column_name": named.take(second),
            "correlation": pa.array(correlation[first, second].clip(-1, 1), from_pandas=True),
            "count": counts[first, second].astype(np.int64),
        }
    )
