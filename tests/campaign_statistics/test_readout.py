import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from liftmart_analytics.campaigns import campaign_readout, check_arm_sizes
from liftmart_analytics.errors import InputError
from tests.public_data import public_data

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def churn(treated, treated_lost, control, control_lost):
    outcome = [*(np.arange(treated) < treated_lost), *(np.arange(control) < control_lost)]
    return pd.DataFrame({"arm": ["call"] * treated + ["none"] * control, "churned": outcome})


def read(frame, **options):
    return campaign_readout(frame, **{"arm": "arm", "control": "none", "outcome": "churned", **options})


@pytest.mark.parametrize("outcome", ["spend", "visit", "conversion"])
def test_hillstrom_matches_scipy(outcome):
    data = pd.read_csv(public_data("hillstrom/hillstrom.csv"))
    table = campaign_readout(data, arm="segment", control="No E-Mail", outcome=outcome)
    assert list(table["arm"]) == ["Mens E-Mail", "Womens E-Mail"]
    arms = dict(list(data.groupby("segment")[outcome]))
    for row in table.itertuples():
        welch = stats.ttest_ind(arms[row.arm], arms["No E-Mail"], equal_var=False)
        assert (row.low, row.high, row.p_value) == pytest.approx(
            (*welch.confidence_interval(), welch.pvalue), rel=1e-9, abs=0
        )
    if outcome == "spend":
        assert list(table["effect"]) == pytest.approx([0.7698, 0.4244], abs=5e-5)


def test_customers_saved_and_margin_net_of_costs():
    row = read(churn(2000, 160, 1000, 120), is_loss=True, value=300, contact_cost=2, offer_cost=5).iloc[0]
    assert (row["effect"], row["saved"]) == pytest.approx((-0.04, 80))
    assert row["saved_low"] == pytest.approx(-2000 * row["high"])
    assert row["margin"] == pytest.approx(80 * 300 - 2000 * 2 - 1840 * 5)
    assert row["margin_low"] < row["margin"] < row["margin_high"]
    assert (row["margin_basis"], row["verdict"]) == ("projected", "helped")


def test_a_campaign_that_raises_churn_has_harmed():
    row = read(churn(2000, 320, 1000, 100), is_loss=True).iloc[0]
    assert (row["saved"], row["verdict"]) == (pytest.approx(-120), "harmed")
    assert row[["margin", "margin_basis"]].isna().all()


def test_money_is_observed_and_costs_go_by_arm():
    frame = pd.DataFrame({"arm": ["a", "b", "none"] * 4, "spend": [10, 8, 2, 0, 8, 0, 30, 0, 6, 0, 0, 0]})
    table = read(frame, outcome="spend", contact_cost={"a": 1, "b": 0}, offer_cost=3)
    assert list(table["margin"]) == pytest.approx([40 - 8 - 4 - 6, 16 - 8 - 6])
    assert set(table["margin_basis"]) == {"observed"}
    assert set(table["verdict"]) == {"too few outcomes to tell"}


def test_a_small_control_with_no_events_proves_nothing():
    row = read(churn(450, 20, 50, 0), is_loss=True, value=100).iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(
        confint_proportions_2indep(20, 450, 0, 50, method="newcomb")
    )
    assert row["margin_high"] == pytest.approx(100 * row["saved_high"])
    assert row["verdict"] == "no detectable effect"


def test_each_slice_has_its_own_control():
    frame = pd.concat([churn(200, 40, 100, 60).assign(decile=1), churn(200, 20, 0, 0).assign(decile=2)])
    table = read(frame, by="decile", is_loss=True)
    assert list(table["decile"]) == [1, 2]
    assert list(table["effect"]) == pytest.approx([-0.4, np.nan], nan_ok=True)
    assert list(table["verdict"]) == ["helped", "too few outcomes to tell"]


def test_without_a_control_there_is_only_response():
    row = read(churn(200, 50, 0, 0), control=None, value=10).iloc[0]
    assert row["mean_low"] < row["mean"] == 0.25 < row["mean_high"]
    assert row[["effect", "saved", "margin", "p_value"]].isna().all()
    assert "not an effect" in row["verdict"]


def test_arms_are_matched_whatever_their_case():
    frame = churn(20, 5, 20, 10)
    frame.loc[[3, 25], "arm"] = ["CALL ", "None"]
    assert read(frame)[["arm", "count", "control_count"]].to_numpy().tolist() == [["call", 20, 20]]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (churn(5, 1, 5, 1), {"control": "holdout"}, "never has the control's value 'holdout'"),
        (churn(5, 1, 5, 1), {"outcome": "left"}, "no column 'left'"),
        (churn(0, 0, 5, 1), {}, "only the control"),
        (churn(2, 1, 2, 1).assign(churned=[1, None, 0, 0]), {}, "churned is missing"),
        (churn(2, 1, 2, 1).assign(arm=["call", None, "none", "none"]), {}, "arm is missing"),
        (churn(5, 1, 5, 1), {"contact_cost": {"mail": 1}}, "none for 'call'"),
    ],
)
def test_the_message_names_the_cause(frame, options, message):
    with pytest.raises(InputError, match=message):
        read(frame, **options)


def test_arm_sizes_are_checked_against_the_design():
    design = {"call": 0.9, "none": 0.1}
    table = check_arm_sizes(churn(890, 0, 110, 0), arm="arm", design=design)
    assert table["p_value"][0] == pytest.approx(stats.chisquare([890, 110], [900, 100]).pvalue)
    assert table["is_as_designed"].all()
    assert not check_arm_sizes(churn(500, 0, 0, 0), arm="arm", design=design)["is_as_designed"].any()


@pytest.mark.parametrize("effect", [-0.03, 0, 0.03])
@pytest.mark.parametrize("size", [400, 4000])
def test_intervals_cover_a_known_effect(effect, size):
    generator, trials = np.random.default_rng(size), 500
    is_called = np.tile(np.arange(size) % 10 > 0, trials)
    frame = pd.DataFrame({"trial": np.repeat(range(trials), size), "arm": is_called})
    frame["churned"] = generator.random(len(frame)) < 0.12 + effect * is_called
    frame["worth"] = generator.gamma(4, 50, len(frame))
    table = read(frame, control=False, by="trial", is_loss=True, value="worth", contact_cost=1, offer_cost=4)
    margin = 0.9 * size * (-effect * 200 - 1 - 4 * (0.88 - effect))
    assert 0.92 <= ((table["low"] <= effect) & (effect <= table["high"])).mean() <= 0.98
    assert 0.92 <= ((table["margin_low"] <= margin) & (margin <= table["margin_high"])).mean() <= 0.98


def test_rows_lost_from_a_known_draw_are_tested_arm_against_loss():
    from scipy.stats import chi2_contingency

    left = pd.DataFrame({"arm": ["call"] * 625 + ["none"] * 60})
    found = check_arm_sizes(left, arm="arm", design={"call": 630, "none": 70}, are_drawn=True)
    expected = chi2_contingency([[625, 5], [60, 10]], correction=False).pvalue
    assert found.p_value[0] == pytest.approx(expected, rel=1e-6, abs=0)
