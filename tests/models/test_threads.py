import threading
import time

import numpy as np
import pandas as pd
import pytest

from liftmart_analytics.threads import map_in_threads, thread_limit
from liftmart_analytics.validation import TrainingSet


@pytest.mark.parametrize("limit", [1, 3])
def test_jobs_within_jobs_keep_to_the_limit_and_to_their_order(limit):
    working, most, lock = [], [], threading.Lock()

    def leaf(number):
        with lock:
            working.append(number)
            most.append(len(working))
        time.sleep(0.005)
        with lock:
            working.remove(number)
        return number

    with thread_limit(limit):
        found = map_in_threads(lambda start: map_in_threads(leaf, range(start, start + 5)), range(0, 25, 5))
    assert np.ravel(found).tolist() == list(range(25))
    assert max(most) <= limit


def test_a_thinned_set_keeps_its_rare_cases_and_its_totals():
    label = (np.arange(100_000) % 50 == 0).astype(float)
    weight = np.where(np.arange(100_000) % 3 == 0, 4.0, 1.0)
    data = TrainingSet(pd.DataFrame({"x": label}), label, True, np.arange(100_000), weight=weight)
    rows, kept_weight = data.thin(10_000, seed=0)
    assert len(rows) == pytest.approx(10_000, rel=0.03)
    assert label[rows].sum() == 2000
    assert kept_weight @ label[rows] == weight @ label
    assert kept_weight.sum() == pytest.approx(weight.sum(), rel=0.04)
