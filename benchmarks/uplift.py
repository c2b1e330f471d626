"""Uplift on Hillstrom's `visit`, beside scikit-uplift's two-model baseline on the same five folds.

The Qini score and the uplift in the top 30% are scikit-uplift's own measures, for every side.
"""

import time

import numpy as np
import pandas as pd

from benchmarks.harness import DATA, WORK, peer_python, print_table, run_peer
from liftmart_analytics.campaigns import qini_area, uplift_deciles
from liftmart_analytics.campaigns.effects import rescale
from liftmart_analytics.campaigns.uplift import held_out_uplift

CONTROL = "No E-Mail"
ARMS = {"Womens": ["Womens E-Mail"], "Mens": ["Mens E-Mail"], "either": ["Womens E-Mail", "Mens E-Mail"]}


def compare(python, campaign):
    features = campaign.drop(columns=["segment", "visit", "conversion", "spend"])
    visit, is_treated = campaign["visit"], campaign["segment"] != CONTROL
    started = time.perf_counter()
    held_out = held_out_uplift(features, visit, is_treated)
    seconds = time.perf_counter() - started
    path = WORK / "uplift.csv"
    features.assign(visit=visit, is_treated=is_treated.astype(int), **held_out).to_csv(path, index=False)
    results = run_peer(python, "two_models.py", path)
    results["liftmart"]["seconds"] = seconds
    # The two libraries split the tie at the boundary differently, and otherwise measure the same thing.
    top_30 = uplift_deciles(visit, is_treated, held_out["uplift"])["cum_uplift"][2]
    np.testing.assert_allclose(top_30, results["liftmart"]["top_30"], atol=1e-3)
    for model, result in results.items():
        area = rescale(qini_area(visit, is_treated, result["uplift"]), 1000)
        yield {
            "model": model,
            "Qini score": result["qini"],
            "uplift in top 30%": result["top_30"],
            "Qini area per 1,000": f"{area.estimate:.2f} ({area.low:.2f} to {area.high:.2f})",
            "seconds": result["seconds"],
        }


def main():
    # scikit-uplift calls a function that scikit-learn 1.10 removes.
    python = peer_python("two_models", ["scikit-uplift", "scikit-learn<1.10", "lightgbm"])
    data = pd.read_csv(DATA / "hillstrom" / "hillstrom.csv")
    print_table(
        [
            {"e-mail": name, **row}
            for name, arms in ARMS.items()
            for row in compare(python, data[data["segment"].isin([*arms, CONTROL])])
        ]
    )


if __name__ == "__main__":
    main()
