"""Loading CSV files: liftmart against bare DuckDB (`create table as from read_csv`) and dlt."""

import argparse
import shutil
import time
from dataclasses import dataclass

import duckdb

from benchmarks.harness import WORK, peer_python, print_table, run_peer
from liftmart_warehouse.loading import load_source
from liftmart_warehouse.project import Project
from liftmart_warehouse.store import locked, open_store

HOME = WORK / "loading"
ANSWER = (
    "select count(*), count(distinct customer_id), sum(round(quantity * unit_price * 100))::bigint, "
    "epoch(max(invoice_date)) from {}"
)
CONFIG = """
[sources.orders]
role = "events"
path = "../files/*.csv"
customer = "customer_id"
time = "invoice_date"
"""
ROWS = """
select
    536365 + i // 20 as invoice_no,
    10000 + hash(i) % 200000 as customer_id,
    timestamp '2022-01-01' + to_seconds(i * 20) as invoice_date,
    'P' || hash(i, 1) % 4000 as product,
    1 + hash(i, 2) % 20 as quantity,
    (hash(i, 3) % 10000 / 100)::decimal(9, 2) as unit_price,
    ['France', 'Germany', 'United Kingdom'][1 + (hash(i, 4) % 3)::int] as country,
    {extra}
from range({start}, {stop}) t(i)
"""


@dataclass(frozen=True)
class Case:
    name: str
    rows: int
    files: int = 1
    extra_columns: int = 0


CASES = [
    Case("one file", 5_000_000),
    Case("24 files", 5_000_000, files=24),
    Case("500 small files", 1_000_000, files=500),
    Case("240 columns", 200_000, extra_columns=233),
]


def write_files(case: Case, scale: float) -> None:
    shutil.rmtree(HOME, ignore_errors=True)
    (HOME / "files").mkdir(parents=True)
    size = int(case.rows * scale) // case.files
    extra = ", ".join(f"hash(i, {n}) % {10 ** (1 + n % 4)} as v{n}" for n in range(case.extra_columns))
    duckdb.execute("set enable_progress_bar = false")
    for number in range(case.files):
        rows = ROWS.format(extra=extra, start=number * size, stop=(number + 1) * size)
        duckdb.execute(f"copy ({rows}) to '{HOME}/files/{number:03}.csv'")


def with_liftmart() -> tuple[float, list]:
    (HOME / "run" / "liftmart.toml").write_text(CONFIG)
    project = Project.load(HOME / "run")
    started = time.perf_counter()
    with locked(project.layout), open_store(project) as db:
        load_source(db, project, project.config.sources["orders"])
    seconds = time.perf_counter() - started
    with open_store(project) as db:
        return seconds, list(db.execute(ANSWER.format("raw.orders")).fetchall()[0])


def with_duckdb() -> tuple[float, list]:
    started = time.perf_counter()
    with duckdb.connect(HOME / "run" / "bare.duckdb") as db:
        db.execute("set enable_progress_bar = false")
        db.execute(f"create table orders as from read_csv('{HOME}/files/*.csv')")
    seconds = time.perf_counter() - started
    with duckdb.connect(HOME / "run" / "bare.duckdb") as db:
        return seconds, list(db.execute(ANSWER.format("orders")).fetchall()[0])


def with_dlt() -> tuple[float, list]:
    python = peer_python("dlt", ["dlt[duckdb,parquet,filesystem]", "pandas"])
    result = run_peer(python, "load_with_dlt.py", HOME / "files", HOME / "run", ANSWER)
    return result["seconds"], result["answer"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--skip", action="append", default=[], metavar="CASE", help="a case to leave out")
    arguments, _ = parser.parse_known_args()
    contenders = {"liftmart": with_liftmart, "DuckDB": with_duckdb, "dlt": with_dlt}
    results = []
    for case in (case for case in CASES if case.name not in arguments.skip):
        write_files(case, arguments.scale)
        best = dict.fromkeys(contenders, float("inf"))
        answers = []
        for name, load in list(contenders.items()) * arguments.rounds:
            shutil.rmtree(HOME / "run", ignore_errors=True)
            (HOME / "run").mkdir()
            seconds, answer = load()
            best[name] = min(best[name], seconds)
            answers.append(answer)
        assert all(answer == answers[0] for answer in answers), answers
        results.append(
            {"case": case.name, "rows": f"{answers[0][0]:,}"}
            | {f"{name} (s)": seconds for name, seconds in best.items()}
            | {
                "time against DuckDB": best["liftmart"] / best["DuckDB"],
                "speed against dlt": best["dlt"] / best["liftmart"],
            }
        )
    shutil.rmtree(HOME)
    print_table(results)


if __name__ == "__main__":
    main()
