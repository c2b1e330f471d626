"""The compiled loops: running programs over blocks of rows, and reading the decile table without sorting.

They allocate nothing and release the GIL, so any number of threads may run them on their own buffers.
They share one file because numba renews its disk cache only when the file of the calling kernel changes.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from liftmart_analytics.gp.program import (
    ADD,
    AND,
    ARITY,
    CONSTANT,
    DIV,
    GT,
    IF,
    LIMIT,
    MAX,
    MIN,
    MUL,
    NOT,
    OR,
    SIN,
    SUB,
    TERMINAL,
)

# Rows evaluated at once: few enough that a program's intermediate results stay in the first-level cache.
BLOCK = 256
_BYTES = 4 * BLOCK
# Neighbouring rows count into different copies of a level, or a run of ties would wait on one memory cell.
COPIES = 4
PROBES = 64
_LANES = 64
# Adding a constant times something is most of any formula, so one step does it once or twice.
_ADD_SCALED, _ADD_TWO_SCALED = 254, 255
_ZERO, _ONE, _HIGHEST = np.float32(0), np.float32(1), np.float32(LIMIT)


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    shared: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiler: Callable[[Callable[..., Any]], Any] = njit(**shared, **options)
    return compiler


_kernel = _compiler()
_inner = _compiler(no_cpython_wrapper=True)
# Sums may be regrouped, and scores are never NaN: either licence lets a loop run on vectors.
_summing = _compiler(no_cpython_wrapper=True, fastmath={"reassoc", "contract"})
_finite = _compiler(no_cpython_wrapper=True, forceinline=True, fastmath={"nnan", "nsz"})
_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic
_lowest_bit: Any = trailing_zeros


@_intrinsic
def _floats_at(_: Any, address: Any) -> Any:
    """An address as a float32 pointer: a slice would cost more to make than a block takes to add."""
    pointer = types.CPointer(types.float32)
    return pointer(address), lambda context, builder, _, given: builder.inttoptr(
        given[0], context.get_value_type(pointer)
    )


@_intrinsic
def _matches(_: Any, address: Any, wanted: Any) -> Any:
    """A bit for each of 64 uint16 values at an address, set where it equals `wanted`."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        vector = ir.VectorType(ir.IntType(16), _LANES)
        values = builder.load(builder.inttoptr(given[0], vector.as_pointer()), align=2)
        first = builder.insert_element(
            vector(None), builder.trunc(given[1], ir.IntType(16)), ir.IntType(32)(0)
        )
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _LANES)(None))
        return builder.bitcast(builder.icmp_signed("==", values, repeated), ir.IntType(_LANES))

    return types.int64(address, wanted), emit


@_finite
def _operate(operator: Any, out: Any, a: Any, b: Any, c: Any) -> None:
    if operator == _ADD_SCALED:
        factor = b[0]
        for i in range(BLOCK):
            out[i] = a[i] + max(min(factor * c[i], _HIGHEST), -_HIGHEST)
    elif operator == ADD:
        for i in range(BLOCK):
            out[i] = a[i] + b[i]
    elif operator == MUL:
        for i in range(BLOCK):
            out[i] = max(min(a[i] * b[i], _HIGHEST), -_HIGHEST)
    elif operator == SUB:
        for i in range(BLOCK):
            out[i] = a[i] - b[i]
    elif operator == DIV:
        for i in range(BLOCK):
            quotient = max(min(a[i] / b[i], _HIGHEST), -_HIGHEST)
            out[i] = quotient if b[i] != _ZERO else _ZERO
    elif operator == MIN:
        for i in range(BLOCK):
            out[i] = min(a[i], b[i])
    elif operator == MAX:
        for i in range(BLOCK):
            out[i] = max(a[i], b[i])
    elif operator == GT:
        for i in range(BLOCK):
            out[i] = _ONE if a[i] > b[i] else _ZERO
    elif operator == AND:
        for i in range(BLOCK):
            out[i] = _ONE if min(a[i], b[i]) > _ZERO else _ZERO
    elif operator == OR:
        for i in range(BLOCK):
            out[i] = _ONE if max(a[i], b[i]) > _ZERO else _ZERO
    elif operator == IF:
        for i in range(BLOCK):
            then, otherwise = b[i], c[i]
            out[i] = then if a[i] > _ZERO else otherwise
    elif operator == NOT:
        for i in range(BLOCK):
            out[i] = _ZERO if a[i] > _ZERO else _ONE
    else:
        for i in range(BLOCK):
            out[i] = math.sin(a[i]) if operator == SIN else math.cos(a[i])


@_finite
def _add_two_scaled(out: Any, a: Any, b: Any, c: Any, d: Any, e: Any) -> None:
    first, second = b[0], d[0]
    for i in range(BLOCK):
        total = a[i] + max(min(first * c[i], _HIGHEST), -_HIGHEST)
        out[i] = total + max(min(second * e[i], _HIGHEST), -_HIGHEST)


@_inner
def _fuse(steps: Any, last: Any) -> Any:
    """Merge an addition with the product by a constant before it, and two such with each other.

    Gives the number of the step that now comes last.
    """
    product = last - 1
    steps[product, 4], steps[product, 3] = steps[product, 3], steps[product, 2]
    steps[product, 0], steps[product, 1], steps[product, 2] = _ADD_SCALED, steps[last, 1], steps[last, 2]
    earlier = product - 1
    if earlier < 0 or steps[earlier, 0] != _ADD_SCALED or steps[earlier, 1] != steps[product, 2]:
        return product
    steps[earlier, 0], steps[earlier, 5], steps[earlier, 6] = (
        _ADD_TWO_SCALED,
        steps[product, 3],
        steps[product, 4],
    )
    return earlier


@_inner
def _plan(code: Any, start: Any, stop: Any, matrix: Any, blocks: Any, steps: Any, scores: Any) -> Any:
    """Turn a program into rows of (operator, result, operands...) in `steps`, and count them.

    An odd address is a whole column, which advances with the block. Results fill `blocks` from the front
    and constants from the back. The last column of `steps` is the stack.
    """
    count = depth = 0
    spare, front = blocks.shape[0], np.int64(blocks.ctypes.data)
    for position in range(start, stop):
        operator, payload = code[position] & 255, code[position] >> 8
        if operator == TERMINAL:
            address = np.int64(matrix.ctypes.data) + payload * matrix.strides[0] + 1
        elif operator == CONSTANT:
            spare -= 1
            value = np.uint32(payload).view(np.float32)
            for i in range(BLOCK):
                blocks[spare, i] = value
            address = front + spare * _BYTES
        else:
            arity = ARITY[operator]
            depth -= arity
            # Writing over an operand would make the loops fall back from vectors to single rows.
            address = front + 2 * depth * _BYTES
            steps[count, 0], steps[count, 1] = operator, address + _BYTES * (address == steps[depth, -1])
            for operand in range(3):
                steps[count, 2 + operand] = steps[depth + min(operand, arity - 1), -1]
            adds_product = operator == ADD and code[position - 1] == MUL
            if adds_product and spare * _BYTES <= steps[count - 1, 2] - front < len(blocks) * _BYTES:
                count = _fuse(steps, count)
            address = steps[count, 1]
            count += 1
        steps[depth, -1] = address
        depth += 1
    if count == 0:
        steps[0, 0], steps[0, 2], steps[0, 3], steps[0, 4] = MAX, steps[0, -1], steps[0, -1], steps[0, -1]
        count = 1
    steps[count - 1, 1] = np.int64(scores.ctypes.data) + 1
    return count


@_finite
def _block_at(address: Any, advance: Any) -> Any:
    return _floats_at(address + (address & 1) * advance)


@_kernel
def run(code: Any, start: Any, stop: Any, matrix: Any, blocks: Any, steps: Any, scores: Any) -> None:
    """Write the value of the program `code[start:stop]` for every row of `matrix` into `scores`."""
    count = _plan(code, start, stop, matrix, blocks, steps, scores)
    for block in range(matrix.shape[1] // BLOCK):
        advance = block * _BYTES - 1
        for signed in range(count):
            step = np.uint64(signed)
            out, a = _block_at(steps[step, 1], advance), _block_at(steps[step, 2], advance)
            b, c = _block_at(steps[step, 3], advance), _block_at(steps[step, 4], advance)
            if steps[step, 0] == _ADD_TWO_SCALED:
                _add_two_scaled(out, a, b, c, _floats_at(steps[step, 5]), _block_at(steps[step, 6], advance))
            else:
                _operate(steps[step, 0], out, a, b, c)


@_summing
def _bracket(scores: Any, weight: Any, cuts: Any, total: Any, probes: Any) -> Any:
    """A range of scores that probably holds every cut. A wrong guess costs time, never exactness."""
    probed = _ZERO
    for i in range(PROBES):
        row = (2 * i + 1) * len(weight) // (2 * PROBES)
        probes[0, i], probes[1, i] = scores[row], weight[row] / total
        probed += probes[1, i]
    highest, lowest = probed * cuts[0] / total * 0.2, probed * min(cuts[-1] / total + 0.17, 0.999)
    low = high = -np.inf
    for i in range(PROBES):
        reached = _ZERO
        for j in range(PROBES):
            reached += probes[1, j] * np.float32(probes[0, j] >= probes[0, i])
        low = max(low, probes[0, i] if reached >= lowest else -np.inf)
        high = max(high, probes[0, i] if reached >= highest else -np.inf)
    return low, high


@_finite
def _place(scores: Any, low: Any, high: Any, count: Any, levels: Any) -> None:
    """Give each row a level, which never falls as the score rises."""
    start, scale = np.float32(low), np.float32(min((count - 4) / (high - low), LIMIT))
    top = np.float32(count - 1)
    for i in range(len(scores)):
        levels[i] = np.int32(min(max((scores[i] - start) * scale + np.float32(1.5), _ZERO), top))


@_inner
def _tally(levels: Any, weight: Any, gain: Any, totals: Any, counts: Any) -> None:
    """Total each level's weight and gain. The rows beyond `gain` are alike, so they are only counted."""
    for cell in range(len(counts)):
        totals[2 * cell] = totals[2 * cell + 1] = 0.0
        counts[cell] = 0
    for row in range(len(gain)):
        place = np.uint64(2 * (levels[row] * COPIES + (row & (COPIES - 1))))
        totals[place] += weight[row]
        totals[place + np.uint64(1)] += gain[row]
    rest = len(weight) - len(gain)
    for group in range(rest // 8):
        for lane in range(8):
            counts[np.uint64(levels[np.uint64(len(gain) + 8 * group + lane)] * COPIES + lane % COPIES)] += 1
    for row in range(len(weight) - rest % 8, len(weight)):
        counts[levels[row] * COPIES] += 1


@_inner
def _gather(levels: Any, level: Any, members: Any) -> Any:
    """List the rows of one level in `members`, and count them."""
    count = 0
    for group in range(len(levels) // _LANES):
        found = _matches(np.int64(levels.ctypes.data) + group * _LANES * 2, level)
        while found:
            members[np.uint64(count)] = group * _LANES + _lowest_bit(found)
            count += 1
            found &= found - 1
    return count


@_inner
def _is_tied(scores: Any, levels: Any, level: Any) -> Any:
    """Whether every row of a level has the same score."""
    first = 0
    while levels[first] != level:
        first += 1
    value, wanted, differing = scores[first], levels[first], False
    for i in range(len(scores)):
        differing |= (levels[i] == wanted) & (scores[i] != value)
    return not differing


@_summing
def _select(scores: Any, weight: Any, gain: Any, members: Any, count: Any, wanted: Any) -> Any:
    """The gain in the best `wanted` weight of some rows, by quickselect. Tied rows share pro rata."""
    taken = 0.0
    while True:
        # Rows are in the order of their hashes, so the middle one is as good as a random pivot.
        pivot = scores[members[count // 2]]
        above = above_gain = tied = tied_gain = 0.0
        for i in range(count):
            row = members[i]
            amount = gain[min(row, len(gain) - 1)] * (row < len(gain))
            is_above, is_tied = np.float64(scores[row] > pivot), np.float64(scores[row] == pivot)
            above, above_gain = above + weight[row] * is_above, above_gain + amount * is_above
            tied, tied_gain = tied + weight[row] * is_tied, tied_gain + amount * is_tied
        goes_up = wanted < above
        if not goes_up:
            taken += above_gain + tied_gain * min((wanted - above) / tied, 1.0)
            wanted -= above + tied
            if wanted <= 0:
                return taken
        kept = 0
        for i in range(count):
            row = members[i]
            members[np.uint64(kept)] = row
            kept += scores[row] > pivot if goes_up else scores[row] < pivot
        if kept == 0:
            return taken
        count = kept


@_inner
def _upper_mean(scores: Any, outcomes: Any, buffers: Any) -> Any:
    """The mean outcome of the best-scored rows, averaged over the cuts: lift, before dividing by the mean.

    `gain` is weight times outcome. It stops where only zeros of one weight would follow. `cuts` ascend.
    """
    weight, gain, cuts, total, overall = outcomes
    probes, levels, totals, counts, members = buffers
    level = len(counts) // COPIES
    low, high = _bracket(scores, weight, cuts, total, probes)
    _place(scores, low, high, level, levels)
    for padding in range(len(weight), len(levels)):
        levels[padding] = level
    _tally(levels, weight, gain, totals, counts)
    above = above_gain = inside = inside_gain = result = 0.0
    is_tied = False
    for cut in cuts:
        previous = level
        # The margin keeps rounding in the totals from carrying a cut beyond the last row.
        while above + inside < cut * (1 - 1e-12) and level > 0:
            above, above_gain, level = above + inside, above_gain + inside_gain, level - 1
            inside = inside_gain = 0.0
            for copy in range(COPIES):
                cell = np.uint64(level * COPIES + copy)
                inside += totals[cell + cell] + counts[cell] * weight[-1]
                inside_gain += totals[cell + cell + np.uint64(1)]
        if level != previous:
            is_tied = inside > total / 100 and _is_tied(scores, levels, level)
        if is_tied and inside >= total * (1 - 1e-9):
            return overall
        if is_tied or inside == 0:
            taken = inside_gain * (cut - above) / inside if is_tied else 0.0
        else:
            taken = _select(scores, weight, gain, members, _gather(levels, level, members), cut - above)
        result += (above_gain + taken) / cut
    return result / len(cuts)


@_kernel
def judge(code: Any, ends: Any, matrix: Any, machine: Any, outcomes: Any, buffers: Any, out: Any) -> None:
    """The upper mean of each program. Program p is `code[ends[p]:ends[p + 1]]`."""
    blocks, steps, scores = machine
    for p in range(len(out)):
        run(code, ends[p], ends[p + 1], matrix, blocks, steps, scores)
        out[p] = _upper_mean(scores, outcomes, buffers)


@_summing
def _centre(scores: Any, share: Any) -> Any:
    """Subtract the weighted mean from the scores, and give their weighted variance."""
    mean = variance = _ZERO
    for i in range(len(scores)):
        mean += scores[i] * share[i]
    for i in range(len(scores)):
        scores[i] -= mean
        variance += scores[i] * scores[i] * share[i]
    # What is left of a constant is rounding error.
    return variance if variance > 1e-9 * mean * mean else _ZERO


@_summing
def _dot_four(scores: Any, basis: Any, first: Any, out: Any) -> None:
    a = b = c = d = _ZERO
    row = np.uint64(first)
    for i in range(len(scores)):
        a += scores[i] * basis[row, i]
        b += scores[i] * basis[row + np.uint64(1), i]
        c += scores[i] * basis[row + np.uint64(2), i]
        d += scores[i] * basis[row + np.uint64(3), i]
    out[first + 1], out[first + 2], out[first + 3], out[first + 4] = a, b, c, d


@_kernel
def project(code: Any, ends: Any, matrix: Any, machine: Any, share: Any, basis: Any, out: Any) -> None:
    """For each program: its variance under `share`, then its centred product with each row of `basis`.

    The number of rows in `basis` is a multiple of four.
    """
    blocks, steps, scores = machine
    for p in range(len(out)):
        run(code, ends[p], ends[p + 1], matrix, blocks, steps, scores)
        out[p, 0] = _centre(scores, share)
        for group in range(len(basis) // 4):
            _dot_four(scores, basis, 4 * group, out[p])
