from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from liftmart_analytics.errors import InputError
from liftmart_analytics.models.encoding import make_task
from liftmart_analytics.validation import Validation, inseparable_units, make_splits
from tests.models.samples import churn, customers, monthly, training_set


def splits_of(data, seed=0, **settings):
    return make_splits(data, Validation(**settings), inseparable_units(data), seed)


def test_kfold_judges_every_row_once_and_spreads_a_rare_class():
    data = training_set(customers(1000)[0], np.arange(1000) < 15)
    splits = splits_of(data)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(1000))
    assert [(len(split.test), data.label[split.test].sum()) for split in splits] == [(200, 3)] * 5


def test_holdout_takes_its_share_of_each_class():
    data = training_set(customers(1000)[0], np.arange(1000) < 100)
    (split,) = splits_of(data, scheme="holdout", test_share=0.2)
    assert (len(split.test), data.label[split.test].sum()) == (200, 20)


def test_repeats_deal_the_rows_afresh():
    splits = splits_of(churn(200), scheme="repeated_kfold", folds=2, repeats=2)
    assert [(split.repeat, split.fold) for split in splits] == [(1, 1), (1, 2), (2, 1), (2, 2)]
    assert 30 < len(set(splits[0].test) & set(splits[2].test)) < 70


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 1000), st.sampled_from(["holdout", "kfold", "repeated_kfold", "grouped"]))
def test_customers_groups_and_copies_stay_on_one_side(seed, scheme):
    rng = np.random.default_rng(seed)
    original, customer, group = rng.integers(1200, size=(3, 300))
    data = replace(churn(1200).take(original), customer_id=customer.astype(str), group=group)
    units = inseparable_units(data)
    inner = make_task(data.features, data.label, True, data.row_weight, units, seed).folds
    for train, test in [(split.train, split.test) for split in splits_of(data, seed, scheme=scheme)] + inner:
        assert len(train) + len(test) == 300
        for key in (original, customer, group):
            assert not set(key[train]) & set(key[test])


def test_rows_without_a_group_are_not_one_group():
    group = np.array([None] * 190 + ["home"] * 10, dtype=object)
    assert len(set(inseparable_units(churn(200, group=group)))) == 191


def test_a_few_coarse_segments_are_not_taken_for_copies():
    data = churn(1000)
    data = replace(data, features=data.features[["plan"]])
    assert all(data.features.plan.iloc[split.test].nunique() == 3 for split in splits_of(data))


def test_backtests_roll_and_purge_the_label_window():
    data = monthly(100, months=8, horizon=3)
    months = [
        [sorted(set(pd.DatetimeIndex(data.cutoff_date[rows]).month)) for rows in (split.train, split.test)]
        for split in splits_of(data)
    ]
    assert months == [[[1, 2, 3], [6]], [[1, 2, 3, 4], [7]], [[1, 2, 3, 4, 5], [8]]]


def test_a_days_grace_purges_one_more_cutoff():
    data = monthly(100, months=5, horizon=3)
    (split,) = splits_of(replace(data, label_known_at=data.label_known_at + np.timedelta64(1, "D")))
    assert (list(split.train), list(split.test)) == (list(range(100)), list(range(400, 500)))


def test_too_little_history_says_how_much_is_needed():
    with pytest.raises(InputError, match="needs 2 more months"):
        splits_of(monthly(100, months=2, horizon=3))
    assert len(splits_of(monthly(100, months=4, horizon=3))) == 1


def test_a_test_file_is_the_holdout_and_its_copies_do_not_train():
    data = churn(200).take(np.r_[0:200, 0])
    data = training_set(data.features, data.label, is_test=np.arange(201) >= 150)
    (split,) = splits_of(data)
    assert (list(split.train), list(split.test)) == (list(range(1, 150)), list(range(150, 201)))


@pytest.mark.parametrize(
    ("positives", "settings", "message"),
    [
        (0, {}, "only one class"),
        (300, {}, "only one class"),
        (3, {}, "too few cases: only 3 of 300"),
        (50, {"scheme": "leave_one_out"}, "limited to 200 rows"),
        (50, {"scheme": "k-fold"}, "no validation scheme 'k-fold'"),
        (50, {"scheme": "backtest"}, "needs a target with cutoffs"),
        (50, {"scheme": "grouped"}, "need a group"),
        (50, {"scheme": "test_source"}, "test source has no row"),
        (50, {"folds": 1}, "Cannot make 1 folds"),
        (50, {"scheme": "holdout", "test_share": 30}, "between 0 and 1"),
    ],
)
def test_what_cannot_be_validated_is_named(positives, settings, message):
    with pytest.raises(InputError, match=message):
        splits_of(training_set(customers(300)[0], np.arange(300) < positives), **settings)


def test_no_rows_is_named():
    with pytest.raises(InputError, match="No row has a known label"):
        splits_of(churn(0))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": np.zeros(3)}, "label has 3 rows"),
        ({"label": np.full(50, np.nan)}, "blank or infinite"),
        ({"features": pd.DataFrame(index=range(50))}, "No column is left"),
        ({"label": np.arange(50)}, "0 or 1"),
        ({"weight": np.full(50, -1.0)}, "positive number"),
    ],
)
def test_a_malformed_training_set_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        replace(churn(50), **change)
