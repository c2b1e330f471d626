"""Load CSV files into DuckDB with dlt, by the Arrow path that its documentation advises for speed."""

import json
import sys
import time
from pathlib import Path

import dlt
import duckdb
from dlt.sources.filesystem import filesystem, read_csv_duckdb

folder, work = map(Path, sys.argv[1:3])
database = str(work / "dlt_peer.duckdb")
started = time.perf_counter()
files = filesystem(bucket_url=str(folder), file_glob="*.csv")
rows = files | read_csv_duckdb(chunk_size=500_000, use_pyarrow=True)
pipeline = dlt.pipeline(
    "orders", pipelines_dir=str(work), destination=dlt.destinations.duckdb(database), dataset_name="loaded"
)
pipeline.run(rows.with_name("orders"), loader_file_format="parquet")
seconds = time.perf_counter() - started
answer = duckdb.connect(database).execute(sys.argv[3].format("loaded.orders")).fetchall()[0]
print(json.dumps({"seconds": seconds, "answer": list(answer)}))
