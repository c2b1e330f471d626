"""From files to backtests and scored lists, beside the stack that a team would assemble.

`python -m benchmarks.whole_job [retail] [demo] [--customers N] [--keep-stack]`
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pandas as pd

from benchmarks.harness import DATA, NO_TELEMETRY, ROOT, WORK, peer_python, print_table, run_peer
from benchmarks.scale import run
from liftmart.demo import simulate
from liftmart_analytics.evaluation import evaluate, upper_lift
from liftmart_warehouse.published import open_published

LOADING = ["dlt[duckdb,parquet,filesystem,sql_database]", "pandas", "python-calamine"]
MODELLING = [
    "featuretools",
    "flaml[automl]",
    "kds",
    "matplotlib",
    "duckdb",
    "pyarrow",
    "pandas<3",
    "setuptools<80",
]
KEYS = ["target", "customer_id", "cutoff_date"]


def write_retail(project: Path) -> None:
    (project / "raw").mkdir(parents=True)
    packed = (DATA / "online-retail" / "onlineretail.csv.gz").read_bytes()
    (project / "raw" / "orders.csv").write_bytes(gzip.decompress(packed))
    config = (ROOT / "examples" / "online-retail" / "liftmart.toml").read_text()
    (project / "liftmart.toml").write_text(
        config.replace("../data/online-retail/onlineretail.csv.gz", "raw/*.csv")
    )


def run_stack(case: str, raw: Path, home: Path) -> None:
    """Leaves each tool's seconds in seconds.json, and the held-out scores in judged.parquet."""
    dlt, modelling = peer_python("dlt_all", LOADING), peer_python("modelling", MODELLING)
    dbt = peer_python("dbt", ["dbt-duckdb<1.11", "dbt-core<1.11"]).with_name("dbt")
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(ROOT / "benchmarks" / "peers" / "stack", home)
    (home / case).rename(home / "models")
    database = home / "dlt_peer.duckdb"
    started = time.perf_counter()
    if case == "demo":
        run_peer(dlt, "load_demo_with_dlt.py", raw, home)
    else:
        run_peer(dlt, "load_with_dlt.py", raw, home, "select count(*) from {}")
    loaded = time.perf_counter()
    settings = os.environ | NO_TELEMETRY | {"STACK_DATABASE": str(database)}
    subprocess.run([dbt, "build", "--quiet"], cwd=home, env=settings, check=True)
    seconds = {"dlt": loaded - started, "dbt": time.perf_counter() - loaded}
    seconds |= run_peer(modelling, "stack_model.py", database, home / "judged.parquet")
    (home / "seconds.json").write_text(json.dumps(seconds | {"stack": time.perf_counter() - started}))


def lifts(project: Path, theirs: pd.DataFrame) -> list[dict[str, object]]:
    """Both sides' upper lift on the rows that liftmart is judged on, whose labels they must agree about."""
    with open_published(project) as db:
        ours = db.sql(
            "select target, customer_id, cutoff_date, actual, score, weight, is_binary from evaluation.predictions "
            "inner join (select target, champion as model, is_binary from evaluation.models) using (target, model)"
        ).df()
    both = ours.merge(theirs, how="left", on=KEYS, suffixes=("", "_stack"), validate="1:1")
    assert ((both.actual - both.label).abs() < 1e-5).all()
    table = []
    for target, rows in both.groupby("target"):
        sides = {"stack": rows.assign(score=rows.score_stack), "liftmart": rows}
        stacked = pd.concat(sides, names=["model", None]).reset_index("model")
        tests = evaluate(stacked, is_binary=rows.is_binary.all(), champion="stack").comparisons
        test = tests[tests.metric == "upper_lift"].iloc[0]
        figures = {
            side: upper_lift(part.actual, part.score, weight=part.weight) for side, part in sides.items()
        }
        table.append({"target": target, **figures, "difference": f"{test.low:+.3f} to {test.high:+.3f}"})
    return table


def compare(case: str, customers: int, keeps_stack: bool) -> None:
    home = WORK / "whole_job" / (f"demo_{customers}" if case == "demo" else case)
    project, stack = home / "liftmart", home / "stack"
    shutil.rmtree(project, ignore_errors=True)
    if case == "demo":
        simulate(project, customers, 24, 0)
    else:
        write_retail(project)
    if not (keeps_stack and (stack / "seconds.json").exists()):
        run_stack(case, project / "raw", stack)
    ours, gigabytes = run("-m", "liftmart", "run", "-p", project)
    seconds = json.loads((stack / "seconds.json").read_text())
    own = {"liftmart": ours, "its peak GB": gigabytes, "times faster": seconds["stack"] / ours}
    print_table([{"data": home.name, **seconds, **own}])
    print_table(lifts(project, pd.read_parquet(stack / "judged.parquet")))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="*", default=["retail", "demo"], help="retail, demo or both")
    parser.add_argument("--customers", type=int, default=100_000, help="of the demo")
    parser.add_argument(
        "--keep-stack", action="store_true", help="use the stack's last result, if there is one"
    )
    options = parser.parse_args()
    for case in options.cases:
        compare(case, options.customers, options.keep_stack)


if __name__ == "__main__":
    main()
