"""AUC, the ROC curve and the decile table, beside scikit-learn with kds.

Only liftmart's side includes intervals. The targets: 4 times faster at 10 million scores, no slower at 1,000.
"""

import time

import numpy as np

from benchmarks.harness import WORK, peer_python, print_table, run_peer
from liftmart_analytics.evaluation import auc, decile_table, roc_curve

# Scores, the decimals they are rounded to (which makes ties), and turns.
CASES = [(1_000, None, 20), (100_000, None, 5), (10_000_000, None, 2), (10_000_000, 3, 2)]


def make_scores(count, decimals):
    generator = np.random.default_rng(0)
    score = 1 / (1 + np.exp(-generator.normal(-2, 1.2, count)))
    actual = (generator.random(count) < score).astype(np.int64)
    return actual, score if decimals is None else score.round(decimals)


def run_liftmart(actual, score, turns):
    times = []
    for _ in range(turns):
        started = time.perf_counter()
        area, curve, deciles = auc(actual, score), roc_curve(actual, score), decile_table(actual, score)
        times.append(time.perf_counter() - started)
    return {"seconds": times, "auc": area.estimate, "points": len(curve), "lift": deciles["cum_lift"]}


def main():
    python = peer_python("ranking_metrics", ["scikit-learn", "kds", "pandas", "matplotlib"])
    path = WORK / "scores.npz"
    rows = []
    for count, decimals, turns in CASES:
        actual, score = make_scores(count, decimals)
        np.savez(path, actual=actual, score=score)
        peer, ours = run_peer(python, "ranking_metrics.py", path, turns), run_liftmart(actual, score, turns)
        path.unlink()
        np.testing.assert_allclose(ours["auc"], peer["auc"], atol=1e-9)
        np.testing.assert_equal(ours["points"], peer["points"])
        # kds rounds to three decimals, and splits a tie by row order.
        np.testing.assert_allclose(ours["lift"], peer["lift"], atol=2e-3)
        rows.append(
            {
                "scores": f"{count:,}" + (" with ties" if decimals else ""),
                "liftmart s": min(ours["seconds"]),
                "scikit-learn and kds s": min(peer["seconds"]),
                "times faster": min(peer["seconds"]) / min(ours["seconds"]),
                "on the first call": peer["seconds"][0] / ours["seconds"][0],
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
