"""Typed rows in a Parquet file. Columns are `c0`, `c1`, ..., so no header can clash with ours."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from liftmart_warehouse.names import literal
from liftmart_warehouse.reading.extract import Input, path_literal
from liftmart_warehouse.templates import render

# Version 2 halves the size, and a small dictionary is given up on sooner where values do not repeat.
_PARQUET = "format parquet, parquet_version v2, write_bloom_filter false, dictionary_size_limit 8192"


@dataclass(frozen=True)
class Stored:
    path: Path
    row_count: int
    statistics: Mapping[str, Mapping[str, str]]

    def value_count(self, column: str) -> int:
        return self.row_count - int(self.statistics.get(f'"{column}"', {}).get("null_count", 0))

    def bound(self, column: str, which: str) -> str | None:
        """A column's `min` or `max`."""
        return self.statistics.get(f'"{column}"', {}).get(which)


def store(source: Input, query: str) -> Stored:
    return _copy(source, query, "preserve_order true")[0]


def store_by_load(source: Input, query: str) -> dict[int, Stored]:
    """One file for each `_load_id`. Rows may change places, so each must hold its own `_line`."""
    files = _copy(source, query, "partition_by _load_id, write_partition_columns true")
    by_load = {int(file.bound("_load_id", "min") or 0): file for file in files}
    return by_load if len(by_load) == len(files) else {}


def _copy(source: Input, query: str, arrangement: str) -> list[Stored]:
    target = literal(source.scratch_file())
    written = source.db.execute(
        f"copy ({query}) to {target} ({_PARQUET}, return_stats, {arrangement})"
    ).fetchall()
    return [Stored(Path(path), row_count, statistics) for path, row_count, _, _, statistics, *_ in written]


def stored_rows(paths: Iterable[Path]) -> str:
    """A relation over stored files, in which `_line` is filled in."""
    return render("reading/stored_rows.sql", paths=map(path_literal, paths))


def keep_rows(source: Input, path: Path, condition: str, load_id: int | None = None) -> Stored:
    """A new file with some of a stored file's rows, perhaps as another load."""
    rows = stored_rows([path])
    return store(source, render("reading/kept_rows.sql", rows=rows, condition=condition, load_id=load_id))
