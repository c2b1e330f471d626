"""Runs batches of programs on a table of terminals, across threads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Floats, Ints, read_sample
from liftmart_analytics.gp import kernels
from liftmart_analytics.gp.program import Program

Singles = NDArray[np.float32]

# A batch is long enough to repay its trip through Python, and short enough that threads finish together.
_ROWS_A_BATCH, _LARGEST_BATCH = 1_000_000, 64


def blank_matrix(lines: int, rows: int) -> Singles:
    """Zeros, padded to whole blocks and aligned to cache lines."""
    width = -(-rows // kernels.BLOCK) * kernels.BLOCK
    memory = np.zeros(lines * width + 16, dtype=np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + lines * width].reshape(lines, width)


class Threads:
    """The calling thread and `count - 1` more. Results never depend on how the work is shared out."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.pool = ThreadPoolExecutor(max(count - 1, 1), thread_name_prefix="liftgp")

    def share(self, work: Callable[[int, Any], None], jobs: Iterable[Any]) -> None:
        """Call `work(thread number, job)` for every job, each thread taking the next when it is free.

        Jobs are drawn one at a time and in order, so they may be made while earlier ones run.
        """
        later, lock = iter(jobs), Lock()
        first = list(islice(later, 2))
        waiting = chain(first, later)

        def drain(thread: int) -> None:
            while True:
                with lock:
                    job = next(waiting, None)
                if job is None:
                    return
                work(thread, job)

        others = [self.pool.submit(drain, thread) for thread in range(1, self.count) if len(first) > 1]
        drain(0)
        for other in others:
            other.result()

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Table:
    """Rows as the kernels read them. Ranking is fastest when rows of one weight and outcome zero come last."""

    matrix: Singles
    """One line a terminal, from `blank_matrix`."""
    outcome: Floats
    weight: Floats
    unit_weight: float = 1.0

    def __len__(self) -> int:
        return len(self.outcome)

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.outcome, weights=self.weight))

    @cached_property
    def error(self) -> float:
        """The standard error of the mean outcome."""
        variance = np.average((self.outcome - self.mean) ** 2, weights=self.weight)
        return float(np.sqrt(variance * self.unit_weight / self.weight.sum()))

    def lift(self, upper_mean: Any) -> Any:
        """An upper mean as a lift, which is undefined unless the overall mean is positive."""
        return upper_mean / (self.mean if self.mean > 0 else np.nan)


class Evaluator:
    """Scores programs on one table, and counts the work that it really did."""

    def __init__(self, table: Table, depths: Sequence[float], threads: Threads) -> None:
        self.table = table
        self.depths = depths
        self.threads = threads
        self.evaluations = 0
        self.node_rows = 0
        sample, _ = read_sample(table.outcome, {}, is_binary=False, weight=table.weight)
        ranking = Ranking(sample, np.zeros(len(table)))
        gain = table.outcome * table.weight
        last_gain = np.flatnonzero((gain != 0) | (table.weight != table.weight[-1])).max(initial=0)
        cuts = np.sort(ranking.ends_at(depths))
        self._outcomes = (table.weight, gain[: last_gain + 1], cuts, ranking.total, table.mean)
        self._machines: dict[int, tuple[Singles, Ints, Singles]] = {}
        self._buffers: dict[int, tuple[Any, ...]] = {}

    def upper_means(self, programs: Iterable[Program]) -> Floats:
        """Each program's mean outcome among its best-scored rows, averaged over the depths."""
        return self._each(
            kernels.judge, self._counted(programs), (), lambda thread: (self._outcomes, self._buffer(thread))
        )

    def _counted(self, programs: Iterable[Program]) -> Iterator[Program]:
        rows = len(self.table)
        for program in programs:
            self.evaluations += 1
            self.node_rows += len(program) * rows
            yield program

    def projections(
        self, programs: Sequence[Program], share: Singles, basis: NDArray[Any]
    ) -> tuple[Floats, Floats]:
        """Each program's variance under weights that sum to 1, and its centred products with `basis`."""
        lines = -(-len(basis) // 4) * 4
        padded = blank_matrix(lines + 1, len(self.table))
        padded[: len(basis), : len(share)], padded[-1, : len(share)] = basis, share
        found = self._each(kernels.project, programs, (lines + 1,), lambda _: (padded[-1], padded[:-1]))
        return found[:, 0], found[:, 1 : len(basis) + 1]

    def values(self, program: Program) -> Floats:
        blocks, steps, scores = self._machine(0, len(program))
        kernels.run(
            np.array(program, dtype=np.int64), 0, len(program), self.table.matrix, blocks, steps, scores
        )
        return scores[: len(self.table)].astype(np.float64)

    def _each(
        self,
        kernel: Any,
        programs: Iterable[Program],
        shape: tuple[int, ...],
        arguments: Callable[[int], tuple[Any, ...]],
    ) -> Floats:
        waiting, size = iter(programs), min(max(_ROWS_A_BATCH // len(self.table), 2), _LARGEST_BATCH)
        results: dict[int, Floats] = {}

        def run_batch(thread: int, job: tuple[int, list[Program]]) -> None:
            number, batch = job
            sizes = [0, *map(len, batch)]
            ends = np.cumsum(sizes, dtype=np.int64)
            code = np.fromiter(chain.from_iterable(batch), np.int64, ends[-1])
            results[number] = np.empty((len(batch), *shape))
            machine = self._machine(thread, max(sizes))
            kernel(code, ends, self.table.matrix, machine, *arguments(thread), results[number])

        self.threads.share(run_batch, enumerate(iter(lambda: list(islice(waiting, size)), [])))
        return np.concatenate([np.empty((0, *shape)), *(results[number] for number in range(len(results)))])

    def _machine(self, thread: int, size: int) -> tuple[Singles, Ints, Singles]:
        """A thread's room for intermediate blocks, planned steps and scores."""
        if thread not in self._machines or len(self._machines[thread][1]) <= size:
            room = max(size + 1, 64)
            self._machines[thread] = (
                blank_matrix(3 * room, kernels.BLOCK),
                np.zeros((room, 8), dtype=np.int64),
                blank_matrix(1, len(self.table))[0],
            )
        return self._machines[thread]

    def _buffer(self, thread: int) -> tuple[Any, ...]:
        """A thread's room for ranking."""
        if thread not in self._buffers:
            width = self.table.matrix.shape[1]
            # Levels cost time to clear and to add up, and the rows of a level time to select among.
            cells = kernels.COPIES * int(np.clip(2.5 * width**0.5, 16, 2048))
            self._buffers[thread] = (
                np.empty((2, kernels.PROBES), dtype=np.float32),
                np.empty(width, dtype=np.uint16),
                np.empty(2 * cells),
                np.empty(cells, dtype=np.uint32),
                np.empty(width, dtype=np.uint32),
            )
        return self._buffers[thread]
