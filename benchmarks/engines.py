"""One events source on DuckDB and on Spark, on the same cores: `python -m benchmarks.engines [ROWS...]`.

It needs the spark extra and Java.
"""

import shutil
import sys

import duckdb

from benchmarks.harness import WORK, print_table
from benchmarks.scale import run
from liftmart_warehouse.published import open_published

SIZES = (2_000_000, 20_000_000)
DAYS, ROWS_A_DAY = 365, 14
CONFIG = """
[sources.usage]
role = "events"
engine = "{engine}"
path = "../usage/*.parquet"
customer = "subscriber"
time = "started_at"
measures = ["bytes"]
categories = []
"""


def measure(rows: int) -> dict[str, object]:
    home = WORK / "engines"
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    duckdb.execute(f"""
        copy (
            select
                'S' || hash(i) % {rows // DAYS // ROWS_A_DAY} as subscriber,
                timestamp '2025-01-01' + to_seconds(i * {DAYS} * 86400 // {rows}) as started_at,
                (hash(-i) % 1000000)::integer as bytes
            from range({rows}) as rows(i)
        ) to '{home / "usage"}' (format parquet, row_groups_per_file 8)
    """)
    seconds, totals = {}, []
    for engine in ("duckdb", "spark"):
        (home / engine).mkdir()
        (home / engine / "liftmart.toml").write_text(CONFIG.format(engine=engine))
        seconds[f"{engine} s"], _ = run("-m", "liftmart", "run", "-p", home / engine, "--select", "marts.rfm")
        with open_published(home / engine) as db:
            totals.append(
                db.sql("select customer_id, event_count, frequency from marts.rfm order by 1").fetchall()
            )
    assert totals[0] == totals[1]
    return {"rows": f"{rows:,}", **seconds, "Spark ÷ DuckDB": seconds["spark s"] / seconds["duckdb s"]}


def main() -> None:
    print_table([measure(rows) for rows in [int(word) for word in sys.argv[1:]] or SIZES])


if __name__ == "__main__":
    main()
