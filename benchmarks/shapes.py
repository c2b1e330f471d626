"""Awkward inputs through the real commands, each beside a plain one of the same size.

`python -m benchmarks.shapes [CASE...]`
"""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.harness import WORK, print_table
from benchmarks.scale import run

HOME = WORK / "shapes"
EVENTS, CUSTOMERS, CELLS = 2_000_000, 20_000, 4_000_000
ORDERS = """
[sources.orders]
role = "events"
path = "raw/*.csv"
customer = "customer_id"
time = "ordered_at"
measures = ["amount"]
categories = ["product"]

[targets.lapse]
kind = "inactivity"
source = "orders"
horizon = "1 month"
active_within = "3 months"
"""


def uniform(seed: int) -> str:
    return f"(hash(i * 1000 + {seed}) / pow(2, 64))"


def seconds(*arguments: object) -> float:
    return run("-m", "liftmart", *arguments)[0]


def customers(folder: Path, columns: int = 20, levels: int = 5) -> dict[str, float]:
    """One row a customer. A fifth of the columns are categories."""
    file = folder / "customers.csv"
    values = [
        f"'v' || floor({uniform(n)} ** 2 * {levels})::int as c{n}"
        if n % 5 == 0
        else f"round({uniform(n)}, 3) as c{n}"
        for n in range(1, columns + 1)
    ]
    duckdb.execute(f"""
        copy (
            select 'C' || i as customer_id, {", ".join(values)}, {uniform(0)} < 0.4 * c1 * c2 + 0.1 * c3 as churn
            from range({CELLS // columns}) as rows(i)
        ) to '{file}'
    """)
    return {
        "profile": seconds("profile", file),
        "init": seconds("init", folder / "project", file, "--target", "churn"),
        "run": seconds("run", "-p", folder / "project"),
    }


def orders(folder: Path, files: int = 1, products: int = 10, crowding: float = 0.0) -> dict[str, float]:
    """Eighteen months of orders. `crowding` is the share of them that five customers place."""
    (folder / "raw").mkdir()
    (folder / "liftmart.toml").write_text(ORDERS)
    with duckdb.connect() as db:
        db.execute(f"""
            create table orders as
            select
                i * {files} // {EVENTS} as file,
                'C' || floor(if({uniform(0)} < {crowding}, 5 * {uniform(1)}, {CUSTOMERS} * {uniform(1)} ** 8))::int
                    as customer_id,
                timestamp '2025-01-01' + to_seconds(i * 546 * 86400 // {EVENTS}) as ordered_at,
                'P' || floor({uniform(2)} * {products})::int as product,
                round(200 * {uniform(3)}, 2) as amount
            from range({EVENTS}) as rows(i)
        """)
        for file in range(files):
            db.execute(
                f"copy (select * exclude (file) from orders where file = {file}) to '{folder}/raw/{file:04}.csv'"
            )
    return {
        "run": seconds("run", "-p", folder),
        "cube": seconds("cube", "orders", "-p", folder, "--measure", "amount", "--by", "product"),
    }


CASES = {
    "500 columns": partial(customers, columns=500),
    "20,000 levels": partial(customers, levels=20_000),
    "1,500 files": partial(orders, files=1500),
    "100,000 products": partial(orders, products=100_000),
    "5 customers with 80%": partial(orders, crowding=0.8),
}


def measure(case: Callable[[Path], dict[str, float]]) -> dict[str, float]:
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(parents=True)
    return case(HOME)


def main() -> None:
    cases = {name: case for name, case in CASES.items() if not sys.argv[1:] or name in sys.argv[1:]}
    plain = {kind: measure(kind) for kind in dict.fromkeys(case.func for case in cases.values())}
    print_table(
        [
            {
                "input": name,
                "command": command,
                "seconds": taken,
                "÷ plain input's": taken / plain[case.func][command],
            }
            for name, case in cases.items()
            for command, taken in measure(case).items()
        ]
    )


if __name__ == "__main__":
    main()
