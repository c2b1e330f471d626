import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from liftmart_analytics.leaks import screen_leaks
from tests.models.samples import churn


def screen(features, label, is_binary=True):
    return screen_leaks(pd.DataFrame(features), label, is_binary).set_index("column")


def test_each_way_of_giving_the_target_away_is_found():
    data, rng = churn(2000), np.random.default_rng(5)
    label, noise = data.label, rng.normal(size=2000)
    features = data.features.assign(
        status=np.where(label, "secret gone", "secret here"),
        closed=pd.Series(pd.date_range("2020", periods=2000)).where(label == 1),
        inverse=noise - 3 * label,
        middle=np.where(label, noise / 10, np.sign(noise) + noise),
        code=[f"{kind}-{row % 150}" for row, kind in enumerate(label)],
        hint=noise + 1.45 * label,
        name=[f"person {row}" for row in range(2000)],
        empty=None,
        constant=1,
    )
    found = screen(features, label)
    assert set(found.query("verdict == 'leak'").index) == {"status", "closed", "inverse", "middle", "code"}
    assert list(found.query("verdict == 'suspect'").index) == ["hint"]
    assert found.strength["hint"] == pytest.approx(roc_auc_score(label, features.hint))
    assert list(found.index[found.evidence.str.contains("blank predicts the target .* 1.000")]) == ["closed"]
    assert not found.evidence.str.contains("secret").any()


def test_an_amount_leaks_by_being_zero_or_by_rank():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=2000)
    amount = np.where(rng.random(2000) < 0.9, 0, rng.lognormal(size=2000))
    found = screen({"bought": amount > 0, "noise": noise}, amount, False)
    assert list(found.verdict.items()) == [("bought", "leak"), ("noise", "ok")]

    amount = rng.lognormal(size=2000)
    features = {"tax": -np.log(amount) + noise / 5, "band": pd.qcut(amount, 8).astype(str), "noise": noise}
    found = screen(features, amount, False)
    assert found.verdict.to_dict() == {"tax": "leak", "band": "leak", "noise": "ok"}
    assert found.strength["tax"] == pytest.approx(-spearmanr(features["tax"], amount).statistic)


def test_noise_is_no_leak_in_a_small_wide_table():
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 100)))
    assert set(screen(features, np.arange(150) < 25).verdict) == {"ok"}


def test_a_rare_class_in_a_large_table_is_not_sampled_away():
    label = np.arange(400_000) % 40_000 == 0
    assert screen({"copy": label}, label).verdict["copy"] == "leak"


@pytest.mark.parametrize("label", [[], [0] * 20, [1] + [0] * 19])
def test_too_few_cases_accuse_nothing(label):
    found = screen({"copy": label}, np.array(label))
    assert found.verdict["copy"] == "ok"
    assert np.isnan(found.strength["copy"])
