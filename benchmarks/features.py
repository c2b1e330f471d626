"""Point-in-time features beside Featuretools and a plain range join, and the cost of one more month.

Run as `python -m benchmarks.features [EVENTS] [--no-peer]`.
"""

import shutil
import sys
import time
from datetime import date
from pathlib import Path
from uuid import uuid4

import duckdb

from benchmarks.harness import WORK, best_seconds, peer_python, print_table, run_peer
from liftmart_marts.pipeline import Request, run_project
from liftmart_marts.plan import plan_project
from liftmart_warehouse.project import Project

WINDOWS = (1, 3, 6, 12)
MONTHS = [date(2024 + number // 12, number % 12 + 1, 1) for number in range(25)]
FEATURE_TABLES = ("marts.monthly_orders", "marts.population", "marts.features_orders")
CONFIG = """
[sources.orders]
role = "events"
path = "raw/*.csv"
customer = "customer_id"
time = "ordered_at"
measures = ["amount"]
categories = []

[targets.lapse]
kind = "inactivity"
source = "orders"
horizon = "1 month"
active_within = "12 months"
"""
AGGREGATES = {
    "count": "count(*) {}",
    "active_days": "count(distinct event_date) {}",
    "amount_sum": "coalesce(sum(amount) {}, 0)",
    "amount_mean": "avg(amount) {}",
    "amount_max": "max(amount) {}",
}
FEATURES = {"orders_recency_days": "cutoff_date - max(event_date)"} | {
    f"orders_{name}_{months}m": sql.format(
        f"filter (where event_date >= cutoff_date - interval {months} months)"
    )
    for months in WINDOWS
    for name, sql in AGGREGATES.items()
}
RANGE_JOIN = f"""
    create or replace table plain as
    select customer_id, cutoff_date, {", ".join(f"{sql} as {name}" for name, sql in FEATURES.items())}
    from warehouse.marts.cutoffs
    join warehouse.core.fct_orders on event_date >= cutoff_date - interval 12 months and event_date < cutoff_date
    group by customer_id, cutoff_date
"""


def write_months(folder: Path, events: int) -> None:
    """Twenty-five events a customer, spread unevenly over the customers."""
    folder.mkdir(parents=True)
    with duckdb.connect() as db:
        for number, month in enumerate(MONTHS):
            db.execute(f"""
                copy (
                    select
                        'C' || floor(pow(hash(i, 1) / pow(2, 64), 1.5) * {events // 25})::bigint as customer_id,
                        timestamp '{month}' + to_seconds(hash(i, 2) % (day(last_day(date '{month}')) * 86400))
                            as ordered_at,
                        ((hash(i, 3) % 20000) / 100)::decimal(9, 2) as amount
                    from range({number * events // 25}, {(number + 1) * events // 25}) as rows(i)
                ) to '{folder / f"{month}.csv"}'
            """)


def build(folder: Path) -> tuple[float, dict[str, float]]:
    """Load, build and publish all that the training mart needs. Gives the seconds in all, and by table."""
    started = time.perf_counter()
    project = Project.load(folder)
    steps = run_project(project, plan_project(project), Request({"marts.training_lapse"}), uuid4().hex)
    seconds = {step.table.name: step.record.seconds for step in steps if not step.is_skipped}
    return time.perf_counter() - started, seconds


def afresh(folder: Path) -> tuple[float, dict[str, float]]:
    shutil.rmtree(folder / ".liftmart", ignore_errors=True)
    return build(folder)


def one_more_month(folder: Path) -> float:
    newest = folder / "raw" / f"{MONTHS[-1]}.csv"
    held_back = newest.rename(folder / newest.name)
    afresh(folder)
    held_back.rename(newest)
    return build(folder)[0]


def differences(db: duckdb.DuckDBPyConnection, other: str) -> int:
    unequal = " or ".join(f"abs(coalesce(a.{name}, -1) - coalesce(b.{name}, -1)) > 1e-4" for name in FEATURES)
    both = f"warehouse.marts.features_orders as a full join {other} as b using (customer_id, cutoff_date)"
    return db.execute(f"select count(*) from {both} where {unequal}").fetchall()[0][0]


def main(events: int = 5_000_000, with_peer: bool = True) -> None:
    folder = WORK / "features"
    shutil.rmtree(folder, ignore_errors=True)
    write_months(folder / "raw", events)
    (folder / "liftmart.toml").write_text(CONFIG)
    added = min(one_more_month(folder) for _ in range(2))
    rounds = [afresh(folder) for _ in range(2)]
    ours = min(sum(seconds[name] for name in FEATURE_TABLES) for _, seconds in rounds)
    fresh = min(total for total, _ in rounds)
    with duckdb.connect(folder / "plain.duckdb") as db:
        db.execute(f"attach '{folder / 'warehouse.duckdb'}' as warehouse (read_only)")
        others = best_seconds({"range join": lambda: db.execute(RANGE_JOIN)}, rounds=2)
        assert differences(db, "plain") == 0
        if with_peer:
            db.execute(f"copy (select customer_id, cutoff_date from plain) to '{folder / 'cutoffs.parquet'}'")
            db.execute(f"copy warehouse.core.fct_orders to '{folder / 'orders.parquet'}'")
            python = peer_python("featuretools", ["featuretools", "pandas<3", "setuptools<80", "pyarrow"])
            others["Featuretools"] = run_peer(python, "featuretools_features.py", folder)["seconds"]
            assert differences(db, f"'{folder / 'featuretools.parquet'}'") == 0
    print_table(
        [
            {
                "events": f"{events:,}",
                "against": name,
                "their s": seconds,
                "our s": ours,
                "times faster": seconds / ours,
            }
            for name, seconds in others.items()
        ]
    )
    print_table(
        [{"events": f"{events:,}", "afresh s": fresh, "one more month s": added, "share": added / fresh}]
    )


if __name__ == "__main__":
    main(*(int(word) for word in sys.argv[1:] if word.isdigit()), with_peer="--no-peer" not in sys.argv)
