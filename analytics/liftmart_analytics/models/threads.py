"""Run independent jobs side by side. Results never depend on how many run at once."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from numba import config

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_threads(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in order. NUMBA_NUM_THREADS limits the threads, as it does for the compiled loops."""
    pool = ThreadPoolExecutor(config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    try:
        return list(pool.map(job, items))
    finally:
        pool.shutdown(cancel_futures=True)
