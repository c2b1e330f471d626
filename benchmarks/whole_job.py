"""Online retail from its file to a backtest and a scored list, beside the stack that a team would assemble."""

import gzip
import os
import shutil
import subprocess
import time

from benchmarks.harness import DATA, NO_TELEMETRY, ROOT, WORK, peer_python, print_table, run_peer
from benchmarks.scale import run
from liftmart_analytics.evaluation import upper_lift
from liftmart_warehouse.published import open_published

HOME = WORK / "whole_job"
MODELLING = ["featuretools", "flaml[automl]", "kds", "matplotlib", "duckdb", "pandas<3", "setuptools<80"]


def ours() -> tuple[float, dict[str, int], float]:
    config = (ROOT / "examples" / "online-retail" / "liftmart.toml").read_text()
    (HOME / "liftmart.toml").write_text(
        config.replace("../data/online-retail/onlineretail.csv.gz", "files/*.csv")
    )
    seconds, _ = run("-m", "liftmart", "run", "-p", HOME)
    with open_published(HOME) as db:
        held_out = db.sql(
            "select customer_id, actual, score from evaluation.predictions "
            "semi join (select champion as model from evaluation.models) using (model)"
        ).df()
    labels = dict(zip(held_out.customer_id, held_out.actual, strict=True))
    return seconds, labels, upper_lift(held_out.actual, held_out.score)


def stack() -> tuple[float, dict[str, int], float]:
    dlt = peer_python("dlt", ["dlt[duckdb,parquet,filesystem]", "pandas"])
    dbt = peer_python("dbt", ["dbt-duckdb<1.11", "dbt-core<1.11"]).with_name("dbt")
    modelling, database = peer_python("modelling", MODELLING), HOME / "dlt_peer.duckdb"
    project = shutil.copytree(ROOT / "benchmarks" / "peers" / "dbt_retail", HOME / "dbt")
    started = time.perf_counter()
    run_peer(dlt, "load_with_dlt.py", HOME / "files", HOME, "select count(*) from {}")
    settings = os.environ | NO_TELEMETRY | {"RETAIL_DATABASE": str(database)}
    subprocess.run([dbt, "build", "--quiet"], cwd=project, env=settings, check=True)
    found = run_peer(modelling, "retail_model.py", database)
    seconds = time.perf_counter() - started
    labels = dict(zip(found["customers"], found["actual"], strict=True))
    return seconds, labels, upper_lift(found["actual"], found["scores"])


def main() -> None:
    shutil.rmtree(HOME, ignore_errors=True)
    (HOME / "files").mkdir(parents=True)
    packed = (DATA / "online-retail" / "onlineretail.csv.gz").read_bytes()
    (HOME / "files" / "orders.csv").write_bytes(gzip.decompress(packed))
    (our_seconds, our_labels, our_lift), (seconds, labels, lift) = ours(), stack()
    assert our_labels == labels
    row = {"our s": our_seconds, "stack s": seconds, "times faster": seconds / our_seconds}
    print_table([{"data": "online-retail", **row, "our upper lift": our_lift, "stack upper lift": lift}])


if __name__ == "__main__":
    main()
