"""`liftmart.profile` beside ydata-profiling's minimal mode. The target is at most half its time.

The minimal mode has no correlations, so liftmart is timed both without and with its own. Neither side samples.
"""

import time

import numpy as np
import pandas as pd

import liftmart
from benchmarks.harness import DATA, WORK, best_seconds, peer_python, print_table, run_peer

TURNS = 2
NAMES = {
    "n_missing": "missing_count",
    "n_distinct": "distinct_count",
    "std": "sd",
    "5%": "p05",
    "50%": "median",
}


def mixed(row_count, column_count):
    """Amounts, counts, measurements that never repeat, flags and categories, a tenth of the amounts missing."""
    generator = np.random.default_rng(0)
    makers = [
        lambda: np.where(
            generator.random(row_count) < 0.1, np.nan, generator.lognormal(3, 1, row_count).round(2)
        ),
        lambda: generator.poisson(8, row_count),
        lambda: generator.normal(size=row_count),
        lambda: generator.integers(0, 2, row_count),
        lambda: generator.choice([f"class {number}" for number in range(20)], row_count),
    ]
    return pd.DataFrame({f"x{place}": makers[place % len(makers)]() for place in range(column_count)})


def tables():
    yield "tall", mixed(500_000, 30)
    yield "wide", mixed(20_000, 500)
    for title, path in (
        ("online-retail", DATA / "online-retail" / "onlineretail.csv.gz"),
        ("orange", max((DATA / "orange-kdd2009").glob("*230*"), default=DATA / "absent")),
        ("telco", DATA / "telco" / "Telco-Customer-Churn.csv"),
    ):
        if path.exists():
            yield title, pd.read_csv(path, dtype={"InvoiceNo": str}, low_memory=False)


def check_agreement(columns, figures):
    for ours in columns.to_dict("records"):
        for key, theirs in figures[ours["column_name"]].items():
            # pandas calls the skewness of a constant 0, and liftmart gives an id only counts.
            if not np.isnan(value := ours[NAMES.get(key, key)]):
                np.testing.assert_allclose(value, theirs, rtol=1e-6, atol=1e-9, err_msg=key)


def main():
    python = peer_python("ydata", ["ydata-profiling", "setuptools<80", "pyarrow"])
    path, rows = WORK / "profiled.parquet", []
    for title, frame in tables():
        frame.to_parquet(path)
        peer = run_peer(python, "profile_with_ydata.py", path, TURNS)
        path.unlink()

        def run(correlations, frame=frame):
            return liftmart.profile(frame, correlations=correlations, max_rows=len(frame))

        check_agreement(run(False).columns, peer["figures"])
        started = time.process_time()
        run(False)
        cpu_seconds = time.process_time() - started
        seconds = best_seconds({"without": lambda: run(False), "with": lambda: run(True)}, TURNS)
        rows.append(
            {
                "table": f"{title}, {len(frame):,} × {frame.shape[1]}",
                "liftmart s": seconds["without"],
                "with correlations s": seconds["with"],
                "ydata-profiling s": peer["seconds"],
                "times faster": peer["seconds"] / seconds["without"],
                "in CPU time": peer["cpu_seconds"] / cpu_seconds,
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
