import numpy as np
import pytest
from statsmodels.stats.power import NormalIndPower

from liftmart_analytics import campaigns
from liftmart_analytics.campaigns import Assumptions
from liftmart_analytics.errors import InputError

ACTUAL = np.r_[np.ones(20), np.zeros(80)]
SCORE = -np.arange(100)


def test_telling_ten_percent_from_eight_takes_about_3210_an_arm():
    assert campaigns.sample_size(0.1, 0.08) == (pytest.approx(3210, abs=1), pytest.approx(3210, abs=1))


@pytest.mark.parametrize("treated_rate", [0.08, 0.13])
def test_the_detectable_effect_is_found_four_times_in_five(treated_rate):
    treated, control = campaigns.sample_size(0.1, treated_rate, control_share=0.1)
    effect = campaigns.detectable_effect(treated, control, rate=0.1, is_loss=treated_rate < 0.1)
    assert effect == pytest.approx(abs(treated_rate - 0.1), rel=1e-3)
    generator = np.random.default_rng(0)
    a, b = (generator.binomial(n, p, 20_000) / n for n, p in ((treated, treated_rate), (control, 0.1)))
    z = (a - b) / np.sqrt(a * (1 - a) / treated + b * (1 - b) / control)
    assert (np.abs(z) > 1.96).mean() == pytest.approx(0.8, abs=0.02)


def test_the_detectable_amount_agrees_with_statsmodels():
    expected = 15 * NormalIndPower().solve_power(nobs1=900, ratio=1 / 9, alpha=0.05, power=0.8)
    assert campaigns.detectable_effect(900, 100, sd=15) == pytest.approx(expected, rel=1e-3)


def test_a_tiny_design_detects_nothing():
    assert np.isnan(campaigns.detectable_effect(45, 5, rate=0.1, is_loss=True))
    assert np.isnan(campaigns.detectable_effect(50, 0, rate=0.1))


def test_the_control_is_balanced_seeded_and_blind_to_row_order():
    ids, score = np.arange(1000), np.arange(1000) // 7
    is_control = campaigns.assign_control(ids, score, seed=1)
    assert list(is_control[np.lexsort((ids, -score))].reshape(10, 100).sum(axis=1)) == [10] * 10
    order = np.random.default_rng(0).permutation(1000)
    assert list(campaigns.assign_control(ids[order], score[order], seed=1)) == list(is_control[order])
    assert list(campaigns.assign_control(ids, score, seed=2)) != list(is_control)


def test_everyone_has_the_same_chance_of_being_held_out():
    draws = np.array([campaigns.assign_control(range(23), range(23), share=0.2, seed=s) for s in range(1500)])
    assert set(draws.sum(axis=1)) == {5}
    assert draws.mean(axis=0) == pytest.approx(5 / 23, abs=0.04)


def test_a_customer_is_assigned_once():
    with pytest.raises(InputError, match="repeated id"):
        campaigns.assign_control(["a", "a"], [1, 2], seed=0)


def test_the_profit_of_one_contact():
    terms = {"value": 100, "save_rate": 0.25, "contact_cost": 2, "offer_cost": 8}
    # A churner is kept, and takes the offer, one time in four. A stayer always takes it.
    assert list(campaigns.expected_profit([1, 0], Assumptions(**terms))) == [25 - 2 - 2, -8 - 2]
    assert list(campaigns.expected_profit([1, 0], Assumptions(**terms, is_loss=False))) == [25 - 8 - 2, -2]
    assert list(campaigns.expected_profit([2, 0], Assumptions(**terms, is_binary=False))) == [50 - 8 - 2, -2]


def test_the_best_depth_stops_where_the_churners_do():
    assumptions = Assumptions(value=np.full(100, 50), save_rate=0.2, contact_cost=4)
    curve = campaigns.profit_curve(ACTUAL, SCORE, assumptions, population=1000)
    (best,) = curve[curve["is_best"]].itertuples()
    assert (best.depth, best.contacts, best.profit) == pytest.approx((0.2, 200, 200 * 6))
    last = curve.iloc[-1]
    assert last["profit"] == pytest.approx(200 * 10 - 1000 * 4)
    # The number of churners in the whole list is binomial.
    assert last["profit_high"] - last["profit_low"] == pytest.approx(2 * 1.96 * 10 * 10 * 4, rel=0.15)


def test_contacting_nobody_can_be_best():
    curve = campaigns.profit_curve(ACTUAL, SCORE, Assumptions(value=50, save_rate=0.2, contact_cost=11))
    assert curve.loc[curve["is_best"], ["depth", "contacts", "profit"]].to_numpy().tolist() == [[0, 0, 0]]


def test_sensitivity_shows_what_a_wrong_assumption_costs():
    table = campaigns.profit_sensitivity(ACTUAL, SCORE, Assumptions(value=10, save_rate=0.6, contact_cost=4))
    rows = table.set_index(["assumption", "factor"])
    assert list(rows.loc["value", 0.5]) == pytest.approx([5, 0, 0, -20])
    assert list(rows.loc["save_rate", 2]) == pytest.approx([1, 0.2, 120, 120])
    assert "offer_cost" not in set(table["assumption"])
