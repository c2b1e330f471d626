import numpy as np
import pandas as pd
import pytest

from liftmart_analytics.models import Validation, fit, train
from liftmart_analytics.models.wording import number_text
from tests.models.samples import churn, training_set


@pytest.mark.parametrize("name", ["blend", "liftgp"])
def test_reasons_give_the_true_causes_with_the_customers_values(name):
    people = pd.DataFrame(
        {"tenure": [2, 58], "plan": ["monthly", "yearly"], "calls": [6, 1], "noise": 0.0}, index=[5, 9]
    )
    reasons = fit(churn(6000), name).reasons(people, {"tenure": "months with us"})
    assert set(reasons.loc[5]) == {"Months with us is low (2)", "Plan is monthly", "Calls is high (6)"}
    assert list(reasons.loc[9])[:2] == [
        "Months with us is high (58), which lowers the score",
        "Plan is yearly, which lowers the score",
    ]


def test_a_blank_can_be_the_reason_and_spare_reasons_are_null():
    features = pd.DataFrame({"last_score": np.where(np.arange(400) % 4, np.arange(400.0), np.nan)})
    model = fit(training_set(features, features.last_score.isna()), "boosting")
    reasons = model.reasons(features[:1], {}).iloc[0]
    assert reasons.reason_1 == "Last score is missing"
    assert reasons[1:].isna().all()


def test_the_baseline_has_no_reasons():
    data = churn(200)
    assert fit(data, "baseline").reasons(data.features, {}).isna().all(axis=None)


def test_a_tree_reads_as_the_rule_that_made_the_labels():
    row = np.arange(800)
    features = pd.DataFrame({"plan": np.where(row % 2, "monthly", "yearly"), "calls": row // 2 % 10})
    data = training_set(features.assign(serial=row), (features.plan == "monthly") & (features.calls > 2))
    rules = train(data, models=["tree"], validation=Validation("holdout")).tree_rules
    assert rules.splitlines() == [
        'If plan is "monthly" and calls is above 2.5, then the rate is 100.0% (280 rows).',
        'If plan is "monthly" and calls is at most 2.5, then the rate is 0.0% (120 rows).',
        'If plan is "yearly", then the rate is 0.0% (400 rows).',
    ]


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (1990.0, "number", "1990"),
        (1234567.891, "number", "1,234,567.89"),
        (0.01234, "number", "0.0123"),
        (-0.0, "number", "0"),
        (1.0, "boolean", "yes"),
        (1.5, "date", "1970-01-02"),
        (3.0, "duration", "3 days"),
    ],
)
def test_values_are_worded_plainly(value, kind, text):
    assert number_text(value, kind) == text
