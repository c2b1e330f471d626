"""Settings of a target that reach its evaluation."""

import numpy as np
import pandas as pd
import pytest

import liftmart
from tests.projects import build, frame, write_project

CONFIG = """
    [sources.crm]
    role = "customers"
    path = "crm.csv"
    customer = "Id"
    [targets.churn]
    kind = "column"
    column = "Left"
    models = ["logistic"]
    exclude = ["Household"]
    validation = { scheme = "grouped", group = "Household" }
    costs = { fp = 1, fn = 3 }
    economics = { value = 100, contact_cost = 10, save_rate = 0.5 }
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Households of ten, who are alike and leave together."""
    generator, home = np.random.default_rng(0), np.arange(800) // 10
    risk = generator.random(80)
    people = {
        "Id": [f"c{number}" for number in range(800)],
        "Household": home,
        "Risk": (risk[home] + generator.normal(0, 0.02, 800)).round(6),
        "Left": (generator.random(80) < 0.2 + risk / 2)[home].astype(int),
    }
    folder = write_project(tmp_path_factory.mktemp("homes"), CONFIG, {"crm.csv": pd.DataFrame(people)})
    build(folder)
    return folder


def test_grouped_folds_count_each_group_once_in_the_intervals(project):
    rows = frame(project, "from evaluation.predictions inner join marts.customer_360 using (customer_id)")
    summary = frame(project, "from evaluation.summary").iloc[0]
    by_home, by_row = (liftmart.auc(rows.actual, rows.score, customer=ids) for ids in (rows.household, None))
    assert (summary.auc_low, summary.auc_high) == pytest.approx((by_home.low, by_home.high))
    assert by_home.high - by_home.low > 2 * (by_row.high - by_row.low)
    assert summary.customer_count == 800
    everyone = frame(project, "from marts.profit_curve where depth = 1").iloc[0]
    error = (50 * rows.groupby("household").actual.sum()).std() * np.sqrt(80)
    assert everyone.profit_high - everyone.profit_low == pytest.approx(2 * 1.96 * error, rel=0.2)


def test_a_cost_matrix_sets_the_threshold_and_prices_the_errors(project):
    rows = frame(project, "from evaluation.predictions")
    found = frame(project, "from evaluation.confusion where rule = 'costs'").iloc[0]
    flagged, left = rows.score >= 0.25, rows.actual == 1
    assert (found.threshold, found.cost) == (0.25, (flagged & ~left).sum() + 3 * (~flagged & left).sum())
