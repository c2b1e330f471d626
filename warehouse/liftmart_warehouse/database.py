"""How every DuckDB connection is opened: offline, quiet, and in a stated time zone."""

from pathlib import Path

import duckdb

from liftmart_warehouse.names import literal

Database = duckdb.DuckDBPyConnection

OFFLINE = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


def in_memory(timezone: str = "UTC", **settings: str | int | Path) -> Database:
    db = duckdb.connect(config={**OFFLINE, **{key: str(value) for key, value in settings.items()}})
    db.execute(f"set global timezone = {literal(timezone)}; set enable_progress_bar = false")
    return db
