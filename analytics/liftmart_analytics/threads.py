"""Run independent jobs side by side. Results never depend on how many run at once."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Semaphore, local
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_limits: list[int] = []
_worker = local()


@contextmanager
def thread_limit(count: int | None) -> Iterator[None]:
    """At most `count` jobs of a call work at once, anywhere in the process. None is one for each core."""
    _limits.append(count or 0)
    try:
        yield
    finally:
        _limits.remove(count or 0)


def map_in_threads(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in order. A job may call this too, and lends its turn to the jobs that it waits for."""
    from joblib import cpu_count

    count = (_limits[-1] if _limits else 0) or cpu_count()
    lent = getattr(_worker, "turns", None)
    turns = lent or Semaphore(count)

    def take_turn(item: Item) -> Result:
        _worker.turns = turns
        with turns:
            return job(item)

    pool = ThreadPoolExecutor(count)
    if lent:
        lent.release()
    try:
        return list(pool.map(take_turn, items))
    finally:
        pool.shutdown(cancel_futures=True)
        if lent:
            lent.acquire()
