"""Cube queries beside hand-written SQL, and the start-up of the read-only commands beside a bare script.

The targets: a query within 1.2 times the SQL, and a command within twice the script.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import duckdb
import pandas as pd

import liftmart
from benchmarks.harness import WORK, best_seconds, print_table
from liftmart_marts.pipeline import Request, run_project
from liftmart_marts.plan import plan_project
from liftmart_warehouse.project import Project
from liftmart_warehouse.published import open_published

SIZES = (100_000, 5_000_000)
CONFIG = """
as_of = 2026-01-01

[sources.people]
role = "customers"
path = "people.parquet"
customer = "customer"

[sources.orders]
role = "events"
path = "orders.parquet"
customer = "customer"
time = "ordered"

[sources.contracts]
role = "subscriptions"
path = "contracts.parquet"
customer = "customer"
start = "began"
end = "ended"
"""
FILES = {
    "people": "select 'c' || i as customer, 'region ' || hash(i) % 12 as region from range({count} // 25) t(i)",
    "orders": """
        select
            'c' || hash(i, 1) % ({count} // 25) as customer,
            date '2024-01-01' + (i * 731 // {count})::int as ordered,
            'channel ' || hash(i, 2) % 5 as channel,
            (hash(i, 3) % 20000 / 100)::decimal(9, 2) as amount
        from range({count}) t(i)
    """,
    "contracts": """
        select
            'c' || hash(i, 1) % ({count} // 25) as customer,
            date '2024-01-01' + (hash(i, 2) % 731)::int as began,
            began + 1 + (hash(i, 3) % 400)::int as ended
        from range({count} // 25) t(i)
    """,
}
QUESTIONS = {
    "sum by month": (
        "orders",
        {"measures": "amount", "by": "month"},
        """select strftime(start, '%Y-%m'), amount from (
            select date_trunc('month', event_date) as start, sum(amount) as amount from core.fct_orders group by 1
        ) order by 1""",
    ),
    "distinct customers in a slice": (
        "orders",
        {"measures": ["amount", "customers"], "by": "channel", "where": {"year": 2025}},
        """select channel, sum(amount), count(distinct nullif(customer_id, 'Unknown')) from core.fct_orders
        where event_date >= '2025-01-01' and event_date < '2026-01-01' group by 1 order by 1""",
    ),
    "join with subtotals": (
        "orders",
        {"measures": "amount", "by": ["region", "channel"], "totals": True},
        """select coalesce(region, 'Total'), coalesce(channel, 'Total'), sum(amount)
        from core.fct_orders left join marts.customer_360 using (customer_id)
        group by rollup (region, channel) order by region, channel""",
    ),
    "top customers": (
        "orders",
        {"measures": "amount", "by": "customer_id", "top": 10},
        "select customer_id, sum(amount) from core.fct_orders group by 1 order by 2 desc, 1 limit 10",
    ),
    "change by month": (
        "orders",
        {"measures": "amount", "by": "month", "change": True},
        """with months as (
            select date_trunc('month', event_date) as start, sum(amount) as amount from core.fct_orders group by 1
        )
        select strftime(now.start, '%Y-%m'), now.amount, before.amount, now.amount - before.amount
        from months as now left join months as before on before.start = now.start - interval 1 month order by 1""",
    ),
    "subscribers by month": (
        "contracts",
        {"measures": "subscribers", "by": "month"},
        """select strftime(day, '%Y-%m'), subscribers from (
            select day, count(distinct customer_id) as subscribers
            from (select last_day(unnest(range(date '2024-01-01', date '2026-01-01', interval 1 month))) as day)
            join core.fct_contracts on start_date <= day and coalesce(end_date, 'infinity') > day group by 1
        ) order by 1""",
    ),
}


def make_project(count):
    folder = WORK / f"cubes_{count}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "liftmart.toml").write_text(CONFIG)
    for name, query in FILES.items():
        duckdb.sql(query.format(count=count)).write_parquet(str(folder / f"{name}.parquet"))
    project = Project.load(folder)
    list(run_project(project, plan_project(project), Request({"meta.cubes"}), uuid4().hex))
    return folder


def time_queries(folder, count):
    with open_published(folder) as db:
        for title, (name, question, sql) in QUESTIONS.items():
            cube = liftmart.cube(name, db)
            sides = {
                "cube": lambda cube=cube, question=question: cube.query(**question),
                "sql": lambda sql=sql: pd.DataFrame(db.execute(sql).fetchall()),
            }
            ours, theirs = (side() for side in sides.values())
            if ours.iloc[:, : theirs.shape[1]].to_numpy().tolist() != theirs.to_numpy().tolist():
                raise AssertionError(f"{title}: the answers differ.")
            seconds = best_seconds(sides, rounds=7)
            yield {
                "events": f"{count:,}",
                "query": title,
                "cube s": seconds["cube"],
                "SQL s": seconds["sql"],
                "ratio": seconds["cube"] / seconds["sql"],
            }


def time_start(folder):
    command = Path(sys.executable).with_name("liftmart")
    lines = {
        "bare script": [sys.executable, "-c", "import duckdb, sqlalchemy"],
        "liftmart sql": [command, "sql", "select count(*) from core.fct_orders"],
        "liftmart cube": [command, "cube", "orders", "--measure", "amount", "--by", "month"],
    }
    seconds = best_seconds(
        {
            title: lambda line=line: subprocess.run(line, cwd=folder, check=True, capture_output=True)
            for title, line in lines.items()
        },
        rounds=5,
    )
    return [{"command": title, "s": s, "ratio": s / seconds["bare script"]} for title, s in seconds.items()]


def main():
    folders = {count: make_project(count) for count in SIZES}
    print_table([row for count, folder in folders.items() for row in time_queries(folder, count)])
    print_table(time_start(folders[SIZES[0]]))


if __name__ == "__main__":
    main()
