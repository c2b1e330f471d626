"""Simulated customers whose true chances are known."""

import numpy as np
import pandas as pd
from scipy.special import expit

from liftmart_analytics.models import TrainingSet


def customers(count, seed=0):
    """Features, and the true chance: it falls with tenure, and rises for monthly plans and with calls."""
    rng = np.random.default_rng(seed)
    features = pd.DataFrame(
        {
            "tenure": rng.uniform(0, 60, count).round(1),
            "plan": rng.choice(["monthly", "yearly", "biennial"], count),
            "calls": rng.poisson(2, count),
            "noise": rng.normal(size=count),
        }
    )
    margin = -0.05 * features.tenure + 1.5 * (features.plan == "monthly") + 0.8 * (features.calls > 3)
    return features, expit(margin.to_numpy() - 0.6)


def draw(chance, seed=0):
    return (np.random.default_rng([seed, 1]).random(len(chance)) < chance).astype(int)


def training_set(features, label, is_binary=True, **extras):
    ids = np.array([f"c{row}" for row in range(len(label))], dtype=object)
    return TrainingSet(features, np.asarray(label), is_binary, **{"customer_id": ids} | extras)


def churn(count, seed=0, **extras):
    features, chance = customers(count, seed)
    return training_set(features, draw(chance, seed), **extras)


def monthly(count, months, horizon):
    """The same customers at each of some cutoffs from January 2024."""
    month = np.repeat(np.datetime64("2024-01") + np.arange(months), count)
    return churn(
        count * months,
        customer_id=np.tile([f"c{row}" for row in range(count)], months),
        cutoff_date=month.astype("datetime64[us]"),
        label_known_at=(month + horizon).astype("datetime64[us]"),
    )
