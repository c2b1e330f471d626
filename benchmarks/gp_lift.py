"""Default LiftGP's withheld upper lift beside the best peer's, and its profit deciles on Hillstrom's spend."""

import time

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

from benchmarks import datasets
from benchmarks.harness import DATA, print_table
from benchmarks.model_peers import PEERS, peer_result
from liftmart_analytics.evaluation import decile_table, upper_lift
from liftmart_analytics.gp import LiftGPClassifier, LiftGPRegressor


def compare(name: str) -> dict[str, object]:
    """Means over the splits. The best peer is the one with the highest mean."""
    runs = []
    for seed in datasets.SEEDS:
        split = datasets.split(name, seed)
        started = time.perf_counter()
        model = LiftGPClassifier(random_state=seed).fit(split.train, split.train_label)
        seconds = time.perf_counter() - started
        scores = {peer: peer_result(peer, name, seed)["scores"] for peer in PEERS}
        scores["LiftGP"] = model.predict_proba(split.test)[:, 1]
        lifts = {tool: upper_lift(split.test_label, score) for tool, score in scores.items()}
        runs.append(lifts | {"nodes": model.size_, "seconds": seconds})
    mean = pd.DataFrame(runs).mean()
    best = mean[list(PEERS)].idxmax()
    return {
        "data": name,
        "LiftGP": mean["LiftGP"],
        "logistic": mean["logistic"],
        "best peer": f"{mean[best]:.4g} ({best})",
        "share of best": mean["LiftGP"] / mean[best],
        "nodes": mean["nodes"],
        "seconds": mean["seconds"],
    }


def profit_deciles() -> list[dict[str, object]]:
    """Cumulative spend a customer on withheld rows. Under 1% spend anything, so it is a mean of ten splits."""
    frame = pd.read_csv(DATA / "hillstrom" / "hillstrom.csv").drop(columns=["visit", "conversion"])
    spend = frame.pop("spend")
    dummies = pd.get_dummies(frame, dtype=float)
    tables = []
    for seed in range(10):
        train, test = train_test_split(frame.index, test_size=0.3, stratify=spend > 0, random_state=seed)
        contenders = {
            "LiftGP": (LiftGPRegressor(random_state=seed), frame),
            "linear regression": (LinearRegression(), dummies),
            "boosting": (HistGradientBoostingRegressor(max_depth=3, random_state=seed), dummies),
        }
        table = {}
        for tool, (model, features) in contenders.items():
            score = model.fit(features.loc[train], spend[train]).predict(features.loc[test])
            deciles = decile_table(spend[test], score)
            table |= {f"{tool}, spend": deciles["cum_mean_profit"], f"{tool}, lift": deciles["cum_lift"]}
        tables.append(pd.DataFrame(table))
    mean = sum(tables) / len(tables)
    return [{"decile": decile, **row} for decile, row in enumerate(mean.to_dict("records"), 1)]


def main() -> None:
    # The first fit of a process loads or compiles the kernels.
    LiftGPRegressor(generations=1).fit(np.eye(5), np.arange(5))
    rows = [compare(name) for name in datasets.NAMES]
    print_table(rows)
    print(f"Mean share of the best peer: {np.mean([row['share of best'] for row in rows]):.3f}\n")
    print_table(profit_deciles())


if __name__ == "__main__":
    main()
