"""A Parquet file's statistics by ydata-profiling's minimal mode, with no report. Prints the seconds and the answers."""

import json
import sys
import time

import pandas as pd
from ydata_profiling import ProfileReport

WANTED = (
    "count",
    "n_missing",
    "n_distinct",
    "mean",
    "std",
    "min",
    "max",
    "5%",
    "50%",
    "skewness",
    "kurtosis",
)

frame = pd.read_parquet(sys.argv[1])
times, cpu_times = [], []
for _ in range(int(sys.argv[2])):
    started, cpu_started = time.perf_counter(), time.process_time()
    variables = ProfileReport(frame, minimal=True, progress_bar=False).get_description().variables
    times.append(time.perf_counter() - started)
    cpu_times.append(time.process_time() - cpu_started)
figures = {
    name: {
        key: float(found[key]) for key in WANTED[: None if found["type"] == "Numeric" else 3] if key in found
    }
    for name, found in variables.items()
}
print(json.dumps({"seconds": min(times), "cpu_seconds": min(cpu_times), "figures": figures}))
