"""Compiled loops that grow and apply trees on binned rows.

A tree is rows of a node table. Every split asks whether a bin lies in a range, which covers "at most",
"more than", either of them "or missing", and "is this category". Rows inside the range go to `CHILD + 1` and the
rest to `CHILD`. A leaf has an empty range and is its own child, so a walk needs no test for leaves.

The loops release the interpreter's lock and start no threads: folds and models run side by side instead.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from liftmart_analytics.models.binning import BIN_COUNT

COLUMN, LOW, WIDTH, CHILD = range(4)
BLOCK_ROWS = 256
ROWS_AHEAD = 8

_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic


class Growth(NamedTuple):
    """`l2` and `min_leaf` are in units of the loss's curvature, summed over rows."""

    depth: int
    columns_per_split: int
    has_random_cuts: bool
    l2: float
    min_leaf: float


@njit(cache=True, nogil=True)
def _uniform(state: np.ndarray) -> float:
    """Knuth's linear congruential generator, whose state the caller owns."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(state[0] >> np.uint64(11)) / 2.0**53


@njit(cache=True, nogil=True)
def draw_rows(
    rows: np.ndarray,
    target: np.ndarray,
    expected: np.ndarray,
    weight: np.ndarray,
    is_logistic: bool,
    count: float,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """About `count` of `rows`, the badly predicted more often, with reweighted residuals and curvatures."""
    mean_miss = 1e-12
    for row in rows:
        mean_miss += weight[row] * abs(target[row] - expected[row])
    mean_miss /= len(rows)
    scale = count / (2 * mean_miss * len(rows))
    drawn, sums, size = np.empty(len(rows), np.uint32), np.empty((len(target), 2), np.float32), 0
    for row in rows:
        residual = target[row] - expected[row]
        chance = min(0.9, scale * (weight[row] * abs(residual) + mean_miss))
        share = weight[row] / chance
        sums[row, 0] = share * residual
        sums[row, 1] = share * expected[row] * (1 - expected[row]) if is_logistic else share
        drawn[size] = row
        size += _uniform(state) < chance
    return drawn[:size], sums


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _best_range(
    histogram: np.ndarray,
    size: int,
    is_category: bool,
    mean: float,
    total: float,
    growth: Growth,
    draw: float,
) -> tuple[float, int, int]:
    """The gain, first bin and width of one column's best split of a node with this mean and curvature."""
    first, last = 0, size - 1
    if growth.has_random_cuts and not is_category:
        first = 1
        while first < last and histogram[first, 1] == 0:
            first += 1
        while first < last and histogram[last, 1] == 0:
            last -= 1
        first = last = first + int(draw * (last - first + (histogram[0, 1] > 0)))
    missing_curve = float(histogram[0, 1])
    missing_excess = histogram[0, 0] - mean * missing_curve
    best, low, width, excess, curve = 0.0, 0, 0, 0.0, 0.0
    for cut in range(last + 1):
        if is_category or cut == 1:
            excess, curve = 0.0, 0.0
        excess += histogram[cut, 0] - mean * histogram[cut, 1]
        curve += histogram[cut, 1]
        if cut < first or (histogram[cut, 1] == 0 and first < last):
            continue
        for with_missing in range(1 + (missing_curve > 0 and cut > 0 and not is_category)):
            inside = curve + with_missing * missing_curve
            if min(inside, total - inside) < growth.min_leaf:
                continue
            gain = (excess + with_missing * missing_excess) ** 2 * (total + 2 * growth.l2)
            gain /= (inside + growth.l2) * (total - inside + growth.l2)
            if gain <= best:
                continue
            best = gain
            if is_category or cut == 0:
                low, width = cut, 1
            elif with_missing or (missing_curve == 0 and 2 * inside > total):
                # Where training saw no missing value, one will follow the majority.
                low, width = 0, cut + 1
            else:
                low, width = 1, cut
    return best, low, width


@njit(cache=True, nogil=True, error_model="numpy")
def grow(
    bins: np.ndarray,
    sizes: np.ndarray,
    is_category: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
    growth: Growth,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, int]:
    """One tree's nodes, their values and its depth. Each value is shrunk towards its parent's."""
    capacity = min(2 << growth.depth, 2 * len(rows) + 1)
    nodes, values = np.zeros((capacity, 4), np.uint32), np.zeros(capacity, np.float32)
    spans = np.zeros((capacity, 3), np.int64)
    spans[0, 1] = len(rows)
    columns, spare = np.empty(len(sizes), np.uint32), np.empty(len(rows), np.uint32)
    for place in range(len(sizes)):
        columns[place] = place
    tried = growth.columns_per_split
    histograms = np.zeros((tried, BIN_COUNT + 1, 2), np.float32)
    node, count = -1, 1
    while node + 1 < count:
        node += 1
        start, end, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        nodes[node, CHILD] = node
        residual, total = 0.0, 1e-12
        for row in rows[start:end]:
            residual += sums[row, 0]
            total += sums[row, 1]
        values[node] += (residual - values[node] * total) / (total + growth.l2)
        if depth == growth.depth or total < 2 * growth.min_leaf or count + 2 > capacity:
            continue
        for place in range(tried):
            other = place + int(_uniform(state) * (len(sizes) - place))
            columns[place], columns[other] = columns[other], columns[place]
        _fill_histograms(histograms, bins, columns, rows[start:end], sums)
        best, column, low, width = 1e-9, 0, 0, 0
        for place in range(tried):
            j = columns[place]
            found = _best_range(
                histograms[place], sizes[j], is_category[j], residual / total, total, growth, _uniform(state)
            )
            if found[0] > best:
                column = j
                best, low, width = found
        if width == 0:
            continue
        middle = start + _partition(rows[start:end], spare, bins, column, low, width)
        nodes[node, COLUMN], nodes[node, LOW], nodes[node, WIDTH], nodes[node, CHILD] = (
            column,
            low,
            width,
            count,
        )
        spans[count, 0], spans[count, 1], spans[count + 1, 0], spans[count + 1, 1] = (
            start,
            middle,
            middle,
            end,
        )
        spans[count, 2] = spans[count + 1, 2] = depth + 1
        values[count] = values[count + 1] = values[node]
        count += 2
    return nodes[:count], values[:count], spans[count - 1, 2]


@_intrinsic
def _add_pair(_: Any, address: Any, pair: Any) -> Any:
    """Add two float32, which an int64 carries, to the two at an address in one step."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), 2)
        cell = builder.inttoptr(given[0], vector.as_pointer())
        builder.store(
            builder.fadd(builder.load(cell, align=4), builder.bitcast(given[1], vector)), cell, align=4
        )

    return types.void(address, pair), emit


@_intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """Start to bring an address into the cache."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [builder.inttoptr(given[0], pointer), number(0), number(3), number(1)])

    return types.void(address), emit


@njit(cache=True, nogil=True)
def _fill_histograms(
    histograms: np.ndarray, bins: np.ndarray, columns: np.ndarray, rows: np.ndarray, sums: np.ndarray
) -> None:
    cells, pairs = histograms.reshape(-1), sums.reshape(-1).view(np.int64)
    for place in range(len(cells)):
        cells[place] = 0
    first_cell, first_bin, width = np.int64(histograms.ctypes.data), np.int64(bins.ctypes.data), bins.shape[1]
    for at in range(len(rows)):
        # The rows lie scattered over a table that no cache holds.
        later = rows[min(at + ROWS_AHEAD, len(rows) - 1)]
        for offset in range(0, width + 63, 64):
            _prefetch(first_bin + later * width + offset)
        _prefetch(np.int64(sums.ctypes.data) + 8 * later)
        row = rows[at]
        pair, line = pairs[row], first_cell
        for place in range(len(histograms)):
            _add_pair(line + 8 * np.int64(bins[row, columns[place]]), pair)
            line += 8 * (BIN_COUNT + 1)


@njit(cache=True, nogil=True)
def _partition(
    rows: np.ndarray, spare: np.ndarray, bins: np.ndarray, column: int, low: int, width: int
) -> int:
    """Move the rows outside the range to the front, in order, and count them."""
    outside, inside = 0, 0
    for row in rows:
        is_inside = int(np.uint32(bins[row, column] - low) < width)
        rows[outside] = spare[inside] = row
        inside += is_inside
        outside += 1 - is_inside
    for place in range(inside):
        rows[outside + place] = spare[place]
    return outside


@njit(cache=True, nogil=True, inline="always")
def _next_node(nodes: np.ndarray, node: int, lines: np.ndarray, row: np.uint64) -> np.uint32:
    is_inside = np.uint32(lines[nodes[node, COLUMN], row] - nodes[node, LOW]) < nodes[node, WIDTH]
    return np.uint32(nodes[node, CHILD] + is_inside)


@njit(cache=True, nogil=True)
def add_trees(
    out: np.ndarray,
    lines: np.ndarray,
    nodes: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    depths: np.ndarray,
) -> None:
    """Add every tree's leaf to each row or, if `out` has columns, each step to the column that it asked about.

    `lines` has a line of bins for each column. A block of rows descends together, so their loads overlap.
    The tests of `ndim` are settled when compiling.
    """
    at = np.zeros(BLOCK_ROWS, np.uint32)
    for first in range(0, len(out), BLOCK_ROWS):
        totals = out[first : first + BLOCK_ROWS]
        for tree in range(len(starts)):
            own_nodes, own_values = nodes[starts[tree] :], values[starts[tree] :]
            for _ in range(depths[tree]):
                for row in range(len(totals)):
                    node = at[row]
                    at[row] = _next_node(own_nodes, node, lines, np.uint64(first + row))
                    if out.ndim == 2:
                        totals[row, own_nodes[node, COLUMN]] += own_values[at[row]] - own_values[node]
            for row in range(len(totals)):
                if out.ndim == 1:
                    totals[row] += own_values[at[row]]
                at[row] = 0
