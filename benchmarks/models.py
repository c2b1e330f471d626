"""The default champion against logistic regression, LightGBM, CatBoost and FLAML, on the same splits.

The first run fits the peers, which takes about twenty minutes and wants a quiet machine: FLAML's budget is
by the clock. Their scores are kept under benchmarks/.work/model_peers; delete that folder to fit them again.
"""

import time

import numpy as np
import pandas as pd

from benchmarks import datasets
from benchmarks.harness import print_table
from benchmarks.model_peers import PEERS, peer_result
from liftmart_analytics.evaluation import auc, upper_lift
from liftmart_analytics.models import TrainingSet, fit


def our_result(split: datasets.Split) -> dict:
    data = TrainingSet(split.train, split.train_label, True, np.arange(len(split.train)))
    wall, cpu = time.perf_counter(), time.process_time()
    model = fit(data)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return {"seconds": wall, "cpu_seconds": cpu, "scores": model.predict(split.test)}


def measure(name: str) -> pd.DataFrame:
    """Each side's figures, averaged over the splits."""
    rows = []
    for seed in datasets.SEEDS:
        split = datasets.split(name, seed)
        results = {peer: peer_result(peer, name, seed) for peer in PEERS} | {"liftmart": our_result(split)}
        for side, result in results.items():
            scores = result.pop("scores")
            lift, area = upper_lift(split.test_label, scores), auc(split.test_label, scores).estimate
            rows.append({"side": side, "upper_lift": lift, "auc": area} | result)
    return pd.DataFrame(rows).groupby("side", sort=False).mean()


def main() -> None:
    # Compiling happens once for an installation, so it is left out of the timings.
    our_result(datasets.split("iranian-churn", 0))
    figures = {name: measure(name) for name in datasets.NAMES}
    print_table(pd.concat(figures, names=["data"]).reset_index().to_dict("records"))
    ratios = pd.DataFrame(
        {
            "lift / best peer's": table.upper_lift["liftmart"] / table.upper_lift[list(PEERS)].max(),
            "seconds / FLAML's": table.seconds["liftmart"] / table.seconds["flaml"],
        }
        for table in figures.values()
    ).set_axis(list(figures))
    ratios.loc["mean"] = ratios.mean()
    print_table(ratios.reset_index(names="data").to_dict("records"))


if __name__ == "__main__":
    main()
