"""A whole LiftGP fit beside gplearn's and Operon's, at the same population and generations on two threads.

Sizes may be given as arguments. The three optimise different figures, so the check that they do the same
job is the upper lift of each result on rows that none of them saw.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import best_seconds, peer_python, print_table, run_peer
from liftmart_analytics.evaluation import upper_lift
from liftmart_analytics.gp import LiftGPClassifier

# Rows, and the population and generations run on them. gplearn needs minutes for even a small large run.
SETTINGS = {5_000: (1_000, 20), 50_000: (1_000, 20), 1_000_000: (200, 10)}
PEERS = {"gplearn": ["gplearn"], "operon": ["pyoperon", "scikit-learn"]}
THREADS = 2


def customers(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Twenty numeric columns, half of them skewed, and about one responder in six."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(rows, 20))
    log_odds = (
        -2.2 + x[:, :8] @ np.linspace(0.6, 0.1, 8) + 0.6 * x[:, 8] * x[:, 9] + 0.5 * (x[:, 10] - x[:, 11])
    )
    x[:, 10:] = np.exp(x[:, 10:])
    return x, (generator.logistic(size=rows) < log_odds).astype(np.int64)


def compare(rows: int) -> list[dict[str, object]]:
    population, generations = SETTINGS[rows]
    (train, train_label), (test, test_label) = customers(rows, 0), customers(20_000, 1)
    model = LiftGPClassifier(
        population_size=population, generations=generations, n_jobs=THREADS, random_state=0
    )
    seconds = best_seconds({"LiftGP": lambda: model.fit(train, train_label)})["LiftGP"]
    results = {
        "LiftGP": {
            "seconds": seconds,
            "node_rows": model.node_rows_,
            "scores": model.predict_proba(test)[:, 1],
        }
    }
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.npz")
        np.savez(data, train=train, train_label=train_label, test=test)
        for peer, requirements in PEERS.items():
            python = peer_python(peer, requirements)
            results[peer] = run_peer(python, f"gp_{peer}.py", data, population, generations, THREADS)
    return [
        {
            "rows": f"{rows:,}",
            "population × generations": f"{population:,} × {generations}",
            "tool": tool,
            "seconds": result["seconds"],
            "G node-rows a second": result["node_rows"] / result["seconds"] / 1e9,
            "LiftGP's speed, whole fit": result["seconds"] / seconds,
            "LiftGP's speed, node-rows": model.node_rows_
            / seconds
            / (result["node_rows"] / result["seconds"]),
            "withheld upper lift": upper_lift(test_label, result["scores"]),
        }
        for tool, result in results.items()
    ]


def main(sizes: tuple[int, ...] = tuple(SETTINGS)) -> None:
    for rows in sizes:
        print_table(compare(rows))


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or tuple(SETTINGS))
