"""The demo through the real command, at several sizes: `python -m benchmarks.scale [CUSTOMERS...]`."""

import os
import shutil
import subprocess
import sys
import time

from benchmarks.harness import WORK, best_seconds, print_table
from liftmart.demo import simulate
from liftmart_warehouse.published import open_published

SIZES = (5_000, 10_000, 100_000, 1_000_000)


def run(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak gigabytes of one Python process."""
    started = time.perf_counter()
    line = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, said
    return time.perf_counter() - started, usage.ru_maxrss / 2**20


def measure(customers: int) -> dict[str, object]:
    folder = WORK / f"demo_{customers}"
    shutil.rmtree(folder, ignore_errors=True)
    simulate(folder, customers, 24, 0)
    seconds, gigabytes = run("-m", "liftmart", "run", "-p", folder)
    idle = best_seconds(
        {
            "run": lambda: run("-m", "liftmart", "run", "-p", folder),
            "import": lambda: run("-c", "import dagster"),
        }
    )
    with open_published(folder) as db:
        [(rows,)] = db.sql("select sum(rows_loaded) from meta.loads where status = 'active'").fetchall()
        [(auc,)] = db.sql(
            "select auc from evaluation.summary where is_champion and target = 'churn'"
        ).fetchall()
    return {
        "customers": f"{customers:,}",
        "rows": f"{rows:,}",
        "first run s": seconds,
        "peak GB": gigabytes,
        "churn AUC": auc,
        "nothing new s": idle["run"],
        "times `import dagster`": idle["run"] / idle["import"],
    }


def main() -> None:
    print_table([measure(customers) for customers in [int(word) for word in sys.argv[1:]] or SIZES])


if __name__ == "__main__":
    main()
