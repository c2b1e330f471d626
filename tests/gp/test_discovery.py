"""What evolution finds: planted structure, nothing in noise, and lift on public data."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from liftmart_analytics.evaluation import decile_table, upper_lift
from liftmart_analytics.gp import LiftGPClassifier, LiftGPRegressor
from tests.public_data import public_data

PLANTED = {
    "ratio": (lambda random: random.lognormal(size=(10_000, 2)), lambda a, b: 2 * np.log(a / b) - 2),
    "signed ratio": (
        lambda random: random.normal(size=(10_000, 2)),
        lambda a, b: 2 * (a / b).clip(-4, 4) - 4,
    ),
    "product": (lambda random: random.normal(size=(10_000, 2)), lambda a, b: 2 * a * b - 2),
    "exclusive or": (
        lambda random: random.random((10_000, 2)),
        lambda a, b: 3 * ((a > 0.5) != (b > 0.5)) - 4,
    ),
}


def halves(frame, outcome):
    middle = len(frame) // 2
    return frame[:middle], outcome[:middle], frame[middle:], outcome[middle:]


@pytest.mark.parametrize("name", PLANTED)
def test_planted_structure_is_found_among_fifty_noise_columns(name):
    random = np.random.default_rng(0)
    draw, truth = PLANTED[name]
    frame = pd.DataFrame(random.normal(size=(10_000, 50))).add_prefix("noise_")
    frame[["debt", "income"]] = draw(random)
    log_odds = truth(frame["debt"], frame["income"]).to_numpy()
    train, train_label, test, test_label = halves(frame, random.logistic(size=10_000) < log_odds)
    model = LiftGPClassifier(random_state=0).fit(train, train_label)
    assert set(model.variables_["variable"][:2]) == {"debt", "income"}
    assert model.variables_["importance"][:2].sum() > 0.85
    assert upper_lift(test_label, model.formula(test)) > 0.96 * upper_lift(test_label, log_odds[5000:])


def test_a_noisy_ratio_is_written_as_one():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.lognormal(size=(5000, 52))).add_prefix("x")
    label = random.logistic(size=5000) < 2 * np.log(frame["x7"] / frame["x30"]) - 2
    assert LiftGPClassifier(random_state=0).fit(frame, label).equation_ == "x7 / x30"


def test_an_exact_ratio_is_written_as_one():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(1, 10, (4000, 52))).add_prefix("x")
    model = LiftGPRegressor(random_state=0).fit(frame, frame["x3"] / frame["x41"])
    assert model.equation_ == "x3 / x41"


def test_shuffled_labels_give_no_lift_and_no_confidence():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(16_000, 20))).add_prefix("x")
    frame["town"] = random.integers(300, size=16_000).astype(str)
    label = random.random(16_000) < 0.25
    model = LiftGPClassifier(random_state=0).fit(frame[:4000], label[:4000])
    predicted = model.predict_proba(frame[4000:])[:, 1]
    assert upper_lift(label[4000:], predicted) == pytest.approx(1, abs=0.07)
    assert predicted.std() < 0.03


def test_telco_lift_is_near_logistic_regression():
    frame = pd.read_csv(
        public_data("telco/Telco-Customer-Churn.csv"), na_values=[" "], index_col="customerID"
    )
    label = frame.pop("Churn") == "Yes"
    train, train_label, test, test_label = halves(frame, label.to_numpy())
    dummies, _, test_dummies, _ = halves(pd.get_dummies(frame).fillna(0), label)
    peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(dummies, train_label)
    model = LiftGPClassifier(random_state=0).fit(train, train_label)
    assert model.size_ <= 60
    assert upper_lift(test_label, model.formula(test)) > 0.95 * upper_lift(
        test_label, peer.decision_function(test_dummies)
    )


def test_hillstrom_spend_gives_a_profit_table():
    frame = pd.read_csv(public_data("hillstrom/hillstrom.csv")).drop(columns=["visit", "conversion"])
    train, train_spend, test, test_spend = halves(frame.drop(columns="spend"), frame["spend"].to_numpy())
    predicted = LiftGPRegressor(random_state=0).fit(train, train_spend).predict(test)
    assert predicted.min() >= 0
    assert predicted.mean() == pytest.approx(train_spend.mean(), rel=0.1)
    assert decile_table(test_spend, predicted)["cum_lift"][:4].mean() > 1.05
