import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from liftmart_analytics.campaigns import qini_area, qini_curve, uplift_deciles
from liftmart_analytics.campaigns.uplift import fit_uplift, held_out_uplift
from liftmart_analytics.errors import InputError


def retention_campaign(n, seed=0):
    """Contact keeps monthly customers and wakes dormant ones. Complaints drive churn, but not the effect."""
    generator = np.random.default_rng(seed)
    features = pd.DataFrame(
        {"plan": generator.choice(["monthly", "annual", "dormant"], n), "complaints": generator.random(n)}
    )
    benefit = features["plan"].map({"monthly": 0.2, "annual": 0, "dormant": -0.15}).to_numpy()
    is_treated = generator.random(n) < 0.8
    churned = generator.random(n) < 0.22 + 0.4 * features["complaints"] - benefit * is_treated
    features.loc[::9, "complaints"] = np.nan
    return features, churned, is_treated, benefit


def test_qini_of_a_worked_case():
    outcome, is_treated = [1, 1, 0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 1, 0, 0, 1]
    curve = qini_curve(outcome, is_treated, -np.arange(8)).set_index("depth")
    # The top half has 2 of 3 treated and 0 of 1 control; the whole has 3 of 5 and 2 of 3.
    assert list(curve["gain"][[0, 0.25, 0.5, 1]]) == pytest.approx([0, np.nan, 2, 3 - 10 / 3], nan_ok=True)
    assert curve["random_gain"][0.5] == pytest.approx((3 - 10 / 3) / 2)


def test_uplift_deciles_agree_with_scipy():
    generator = np.random.default_rng(0)
    spend, is_treated = generator.gamma(2, size=400), generator.random(400) < 0.5
    table = uplift_deciles(spend, is_treated, -np.arange(400), groups=4)
    for name, rows in (("uplift", slice(100, 200)), ("cum_uplift", slice(200))):
        welch = stats.ttest_ind(
            spend[rows][is_treated[rows]], spend[rows][~is_treated[rows]], equal_var=False
        )
        assert (table[f"{name}_low"][1], table[f"{name}_high"][1]) == pytest.approx(
            welch.confidence_interval()
        )


def test_a_constant_score_finds_the_mean_effect_everywhere():
    _, churned, is_treated, _ = retention_campaign(500)
    table = uplift_deciles(churned, is_treated, np.zeros(500), is_loss=True)
    assert table["uplift"].to_numpy() == pytest.approx(
        churned[~is_treated].mean() - churned[is_treated].mean()
    )
    assert qini_area(churned, is_treated, np.zeros(500)).estimate == 0


def test_the_qini_area_covers_its_true_value():
    generator, covered = np.random.default_rng(0), []
    for _ in range(400):
        score, is_treated = generator.random(1500), generator.random(1500) < 0.8
        area = qini_area(generator.random(1500) < 0.1 + 0.3 * score * (1 + is_treated), is_treated, score)
        # The covariance of the effect, 0.3 * score, with a uniform rank.
        covered.append(area.low <= 0.3 / 12 <= area.high)
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("unit", [1, 50.0])
def test_the_model_finds_who_is_helped_and_who_is_harmed(unit):
    features, churned, is_treated, _ = retention_campaign(12_000)
    amount = churned * (unit if unit == 1 else np.random.default_rng(0).uniform(0, 2 * unit, 12_000))
    model = pickle.loads(pickle.dumps(fit_uplift(features, amount, is_treated, is_loss=True)))
    others, _, _, benefit = retention_campaign(1000, seed=1)
    assert np.abs(model.predict(others) / unit - benefit).mean() < np.abs(benefit - benefit.mean()).mean() / 2


def test_held_out_predictions_never_see_their_own_outcomes():
    features, churned, is_treated, _ = retention_campaign(3000)
    first = held_out_uplift(features, churned, is_treated, is_loss=True, folds=3)
    assert qini_area(churned, is_treated, first["uplift"], is_loss=True).low > 0
    is_changed = first["fold"] == 1
    second = held_out_uplift(features, churned ^ is_changed, is_treated, is_loss=True, folds=first["fold"])
    assert list(first["uplift"] == second["uplift"]) == list(is_changed)


@pytest.mark.parametrize(("treated", "message"), [(100, "both contacted"), (95, "at least 10 customers")])
def test_too_small_a_control_is_refused(treated, message):
    features, churned, _, _ = retention_campaign(100)
    with pytest.raises(InputError, match=message):
        fit_uplift(features, churned, np.arange(100) < treated)
