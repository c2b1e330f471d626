"""Seeded simulations: 95% intervals cover about 95%, and equal models differ about 5% of the time."""

from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from liftmart_analytics import evaluation as ev

TRIALS = 200
THRESHOLD = 1.0


def draw(generator, customers, design):
    """Two equally good scores. A customer's repeats share the outcome and most of each score."""
    repeats = 3 if design == "repeated" else 1
    risk = generator.normal(size=customers)
    actual = risk + generator.normal(size=customers) > 1.1
    rows = {"customer_id": np.arange(customers), "actual": actual, "weight": np.ones(customers)}
    if design == "amount":
        rows["actual"] = actual * generator.gamma(4, size=customers)
    rows = pd.DataFrame({name: np.tile(values, repeats) for name, values in rows.items()})
    for model in "ab":
        lasting = np.tile(risk + generator.normal(0, 0.6, customers), repeats)
        rows[model] = lasting + generator.normal(0, 0.2, len(rows))
    return rows


def oversample(generator, rows):
    kept = rows[rows["actual"] | (generator.random(len(rows)) < 0.3)]
    return kept.assign(weight=np.where(kept["actual"], 1, 1 / 0.3))


@cache
def true_figures(design):
    rows = draw(np.random.default_rng(0), 1_000_000, design)
    actual, score = rows["actual"].to_numpy(), rows["a"].to_numpy()
    ranked = actual[np.argsort(-score)]
    lifts = [ranked[: k * 100_000].mean() / actual.mean() for k in (1, 2, 3, 4)]
    figures = {"top_decile_lift": lifts[0], "upper_lift": np.mean(lifts)}
    if design != "amount":
        figures["auc"] = (np.cumsum(ranked) / ranked.sum())[~ranked].mean()
        figures["accuracy"] = ((score >= THRESHOLD) == actual).mean()
    return figures


def simulate(design, trials):
    """The share of intervals that cover the truth, and of tests that call equal models different."""
    generator, truth = (
        np.random.default_rng(1),
        true_figures("amount" if design == "amount" else "independent"),
    )
    covered, rejected = defaultdict(list), defaultdict(list)
    for trial in range(trials):
        rows = draw(generator, 1000 if design == "oversampled" else 500, design)
        rows = oversample(generator, rows) if design == "oversampled" else rows
        predictions = rows.melt(["customer_id", "actual", "weight"], var_name="model", value_name="score")
        options = {"is_binary": False} if design == "amount" else {"is_binary": True, "threshold": THRESHOLD}
        result = ev.evaluate(predictions, groups=1, seed=trial, **options)
        summary = result.summary.iloc[0]
        for name, value in truth.items():
            covered[name].append(summary[f"{name}_low"] <= value <= summary[f"{name}_high"])
        for test in result.comparisons.itertuples():
            rejected[test.test].append(test.verdict != "no detectable difference")
    return pd.DataFrame(covered).mean(), pd.DataFrame(rejected).mean()


@pytest.mark.parametrize("design", ["independent", "repeated", "oversampled", "amount"])
def test_intervals_and_tests_keep_their_promise(design):
    with threadpool_limits(1):
        coverage, false_alarms = simulate(design, TRIALS)
    # Three standard errors of this many trials.
    assert coverage.between(0.904, 0.996).all(), coverage
    assert false_alarms.between(0.004, 0.096).all(), false_alarms
