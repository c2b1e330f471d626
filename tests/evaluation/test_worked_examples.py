"""Published and hand-worked answers."""

import numpy as np
import pandas as pd
import pytest

from liftmart_analytics import evaluation as ev
from tests.public_data import public_data

SCORE = [0.95, 0.93, 0.87, 0.85, 0.85, 0.85, 0.76, 0.53, 0.43, 0.25]
ACTUAL = [1, 1, 0, 0, 0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize(
    ("rate", "trials", "confidence", "low", "high"),
    [
        (0.75, 1000, 0.8, 0.732, 0.767),
        (0.75, 100, 0.8, 0.691, 0.801),
        (0.75, 10, 0.8, 0.548, 0.881),
        (0.8, 50, 0.95, 0.670, 0.888),
        (0.8, 100, 0.95, 0.711, 0.867),
        (0.8, 500, 0.95, 0.763, 0.833),
        (0.8, 1000, 0.95, 0.774, 0.824),
        (0.8, 5000, 0.95, 0.789, 0.811),
    ],
)
def test_wilson_interval(rate, trials, confidence, low, high):
    interval = ev.proportion_interval(rate * trials, trials, confidence)
    assert (interval.estimate, interval.low, interval.high) == pytest.approx((rate, low, high), abs=5e-4)


def test_unpaired_test_of_two_accuracies():
    test = ev.compare_proportions(0.85 * 30, 30, 0.75 * 5000, 5000)
    assert (test.estimate, test.low, test.high) == pytest.approx((0.1, -0.028, 0.228), abs=5e-4)
    assert test.estimate / test.statistic == pytest.approx(0.0655, abs=5e-5)


def test_delong_matches_proc():
    data = pd.read_csv(public_data("reference/aSAH.csv"))
    area = ev.auc(data["outcome"], data["ndka"], positive="Poor")
    assert (area.estimate, area.low, area.high) == pytest.approx((0.611958, 0.501245, 0.722671), abs=1e-6)
    test = ev.compare_auc(data["outcome"], data["wfns"], data["s100b"], positive="Poor")
    assert (test.statistic, test.p_value) == pytest.approx((2.208984, 0.027176), abs=1e-6)
    assert (test.low, test.high) == pytest.approx((0.010406, 0.174214), abs=1e-6)


def test_roc_has_one_point_for_a_tie():
    curve = ev.roc_curve(ACTUAL, SCORE)
    assert list(curve) == ["threshold", "tp", "fp", "tn", "fn", "tpr", "fpr"]
    thresholds = [np.nan, 0.95, 0.93, 0.87, 0.85, 0.76, 0.53, 0.43, 0.25]
    assert list(curve["threshold"]) == pytest.approx(thresholds, nan_ok=True)
    assert list(curve["tpr"]) == pytest.approx([0, 0.2, 0.4, 0.4, 0.6, 0.6, 0.8, 0.8, 1])
    assert list(curve["fpr"]) == pytest.approx([0, 0, 0, 0.2, 0.6, 0.8, 0.8, 1, 1])
    assert ev.auc(ACTUAL, SCORE).estimate == pytest.approx(0.56)


def test_deciles_share_a_tie():
    table = ev.decile_table(ACTUAL, SCORE)
    assert list(table["responses"]) == pytest.approx([1, 1, 0, 1 / 3, 1 / 3, 1 / 3, 0, 1, 0, 1])
    assert list(table["cum_lift"]) == pytest.approx(
        [2, 2, 1.3333, 1.1667, 1.0667, 1, 0.8571, 1, 0.8889, 1], abs=5e-5
    )
    assert list(table["ks"][:3]) == pytest.approx([0.2, 0.4, 0.2])
    assert ev.upper_lift(ACTUAL, SCORE) == pytest.approx((2 + 2 + 4 / 3 + 7 / 6) / 4)


@pytest.mark.parametrize("actual", [[1, 0, 0] * 9, [5.0, 0, 120] * 9])
def test_a_constant_score_has_lift_one_with_no_doubt(actual):
    table = ev.decile_table(actual, [0.3] * 27)
    assert table[["lift", "cum_lift", "cum_lift_low", "cum_lift_high"]].to_numpy() == pytest.approx(1)


def test_money_stands_where_lift_is_undefined():
    table = ev.decile_table([30, 10, -20, -40], [4, 3, 2, 1], groups=2)
    assert list(table["profit"]) == [40, -60]
    assert list(table["cum_mean_profit"]) == [20, -5]
    assert table[["lift", "cum_lift", "cum_lift_low", "cum_capture"]].isna().all(axis=None)


def test_a_listed_customer_falls_in_the_decile_that_counts_them():
    for n in (10, 15, 45, 104, 7043):
        sizes = ev.decile_table(np.arange(n) % 2, np.arange(n))["individuals"]
        assert list(sizes.cumsum()) == list(ev.group_ends(n)) == [(k * n + 5) // 10 for k in range(1, 11)]
        deciles, percentiles = (ev.group_of_rank(np.arange(1, n + 1), n, groups) for groups in (10, 100))
        assert list(np.bincount(deciles)[1:]) == list(sizes)
        assert list((percentiles + 9) // 10) == list(deciles)


def test_confusion_at_a_threshold_a_depth_and_by_default():
    table = ev.confusion_matrix(ACTUAL, SCORE, threshold=0.85, depth=0.4)
    assert table[["tp", "fp", "tn", "fn"]].to_numpy() == pytest.approx(
        np.array([[3, 3, 2, 2], [7 / 3, 5 / 3, 10 / 3, 8 / 3]])
    )
    default = ev.confusion_matrix([1, 0, 1] + [0] * 7, np.array(SCORE) / 10).iloc[0]
    assert (default["threshold"], default["tp"], default["fp"]) == pytest.approx((0.093, 1, 1))


def test_costs_give_the_break_even_threshold_and_the_cheapest_one():
    table = ev.confusion_matrix(ACTUAL, SCORE, costs={"fp": 4, "fn": 1}).set_index("rule")
    assert list(table.loc["costs", ["threshold", "cost"]]) == [0.8, 3 * 4 + 2]
    assert list(table.loc["least_cost_in_hindsight", ["threshold", "cost"]]) == [0.93, 3]


def test_corrected_t_test():
    # Mean 0.02 and variance 0.00025, which five folds widen by 1/5 + 1/4; t(4) has its 97.5% point at 2.7764.
    test = ev.corrected_t_test([0, 0.01, 0.02, 0.03, 0.04], 1 / 4)
    error = (0.00025 * 0.45) ** 0.5
    assert (test.statistic, test.high) == pytest.approx((0.02 / error, 0.02 + 2.7764 * error), abs=1e-5)


def test_nothing_or_one_price_is_an_amount():
    assert ev.decile_table([49.5, 49.5, 0, 49.5], [4, 3, 2, 1], groups=2)["profit"].tolist() == [99, 49.5]
