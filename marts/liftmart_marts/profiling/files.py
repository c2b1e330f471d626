"""Profiling a file."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from liftmart_marts.profiling.analysis import analyse
from liftmart_marts.profiling.standalone import describe_table, scratch_database
from liftmart_warehouse.names import free_name
from liftmart_warehouse.reading import ReadOptions, read_table


def profile_file(
    path: Path,
    options: ReadOptions,
    *,
    target: str | None = None,
    positive: str | None = None,
    personal: Sequence[str] = (),
    max_rows: int | None = None,
    correlations: bool = True,
) -> tuple[dict[str, pa.Table], list[str]]:
    """The four tables under the file's own headers, and the reader's notes."""
    with scratch_database(options.timezone) as db:
        reading = read_table(db, path, "file_rows", options)
        headers: dict[str, str] = {}
        for column in reading.columns:
            headers[column.name] = free_name(column.header or column.name, headers.values())
        subject = describe_table(
            db, "file_rows", headers, target=target, positive=positive, personal=personal
        )
        return analyse(db, subject, max_rows, correlations), reading.notes
