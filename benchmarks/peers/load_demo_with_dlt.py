"""Load the demo's feeds into DuckDB with dlt, by Arrow wherever its readers offer that."""

import json
import sys
from pathlib import Path

import dlt
import duckdb
import pandas as pd
from dlt.sources.filesystem import filesystem, read_csv_duckdb, read_parquet
from dlt.sources.sql_database import sql_table

raw, work = map(Path, sys.argv[1:3])


def files(name, pattern, reader):
    return (filesystem(bucket_url=str(raw), file_glob=pattern) | reader).with_name(name)


def csv(name, pattern, **options):
    return files(name, pattern, read_csv_duckdb(chunk_size=500_000, use_pyarrow=True, **options))


def parquet(name):
    return files(name, f"{name}/*.parquet", read_parquet(chunksize=500_000, use_pyarrow=True))


areas = json.loads((raw / "external" / "regions.geojson").read_text())["features"]
sheets = (pd.read_excel(path, engine="calamine") for path in sorted(raw.glob("campaigns/*.xlsx")))
resources = [
    *(csv(name, f"{name}/*.csv") for name in ("crm", "orders")),
    # Each file has a ragged line.
    csv("invoices", "invoices/*.csv", ignore_errors=True),
    csv("survey", "external/survey.csv"),
    *map(parquet, ("usage", "visits")),
    # dlt's own reader stops at a line that is cut short.
    dlt.resource(
        [duckdb.read_json(str(raw / "calls/*.jsonl"), ignore_errors=True).to_arrow_table()], name="calls"
    ),
    sql_table(f"sqlite:///{raw / 'billing.sqlite'}", "contracts", backend="pyarrow"),
    dlt.resource(sheets, name="offers"),
    dlt.resource([area["properties"] for area in areas], name="regions"),
]
destination = dlt.destinations.duckdb(str(work / "dlt_peer.duckdb"))
pipeline = dlt.pipeline("demo", pipelines_dir=str(work), destination=destination, dataset_name="loaded")
pipeline.run(resources, loader_file_format="parquet")
print(json.dumps({}))
