"""Reading files outside a project: into a temporary table, or into a DataFrame."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from liftmart_warehouse.database import Database, in_memory
from liftmart_warehouse.names import free_name, identifier
from liftmart_warehouse.reading.batch import Batch, Part
from liftmart_warehouse.reading.columns import Column, find_column, find_header, header_keys
from liftmart_warehouse.reading.extract import Extract, Input, Reject
from liftmart_warehouse.reading.formats import open_file
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.reading.stored import stored_rows
from liftmart_warehouse.reading.text import unpack

if TYPE_CHECKING:
    import pandas as pd

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Reading:
    paths: list[Path]
    columns: list[Column]
    rows_loaded: int
    rejects: list[Reject]
    notes: list[str]
    """Sentences for the user, free of personal values. They count the rejects of each file."""

    @property
    def rows_rejected(self) -> int:
        return len(self.rejects)

    @property
    def rows_read(self) -> int:
        return self.rows_loaded + self.rows_rejected

    def column(self, typed: str, where: str = "the file") -> Column:
        return find_column(self.columns, typed, where)


@dataclass(frozen=True)
class _File:
    path: Path
    source: Input
    extract: Extract


def read_table(db: Database, path: Path | str, table: str, options: ReadOptions = _DEFAULTS) -> Reading:
    """Create a temporary table of the file's rows in order, under snake_case names, with their `_line`."""
    with tempfile.TemporaryDirectory(prefix="liftmart-") as scratch:
        return _create(db, table, [_open(Input(db, "", options, Path(scratch)), Path(path))])


def read_series(db: Database, paths: Sequence[Path], prefix: str, options: ReadOptions) -> dict[str, Reading]:
    """A temporary table, by name, for each set of these files that share most of their columns.

    A set is typed as loading would type it, so one file may settle another's dates or decimals.
    """
    with tempfile.TemporaryDirectory(prefix="liftmart-") as scratch:
        reader = Input(db, "", options, Path(scratch))
        sets: dict[frozenset[str], list[_File]] = {}
        for file in (_open(reader, path) for path in paths):
            own = frozenset(header_keys(file.extract.headers))
            kin = next((keys for keys in sets if len(keys & own) > len(keys | own) / 2), own)
            sets.setdefault(kin, []).append(file)
        tables = {f"{prefix}_{number}": files for number, files in enumerate(sets.values())}
        return {table: _create(db, table, files) for table, files in tables.items()}


def _create(db: Database, table: str, files: Sequence[_File]) -> Reading:
    reading, query = _read(files)
    db.execute(f"create or replace temp table {identifier(table)} as {query}")
    return reading


def read_frame(path: Path | str, options: ReadOptions = _DEFAULTS) -> "pd.DataFrame":
    """The file's rows under its own headers, indexed by line. `attrs["notes"]` holds what to tell the user."""
    with (
        tempfile.TemporaryDirectory(prefix="liftmart-") as scratch,
        in_memory(options.timezone, temp_directory=Path(scratch, "spill")) as db,
    ):
        reading, query = _read([_open(Input(db, "", options, Path(scratch)), Path(path))])
        names: dict[str, str] = {}
        for column in reading.columns:
            names[free_name(column.header or column.name, names)] = column.name
        kept = list(dict.fromkeys(find_header(names, typed, str(path)) for typed in options.only) or names)
        wanted = "".join(f"{identifier(names[header])}, " for header in kept)
        frame = (
            db.execute(f"select {wanted} _line from ({query})").df().set_index("_line").rename_axis("line")
        )
    frame.columns = kept
    frame.attrs["notes"] = reading.notes
    return frame


def _open(reader: Input, path: Path) -> _File:
    source = replace(reader, label=str(path))
    extract = open_file(source, unpack(source, path))
    source.check_headers(extract.headers)
    return _File(path, source, extract)


def _read(files: Sequence[_File]) -> tuple[Reading, str]:
    """The files typed as one table, and a query for its rows."""
    batch = Batch(files[0].source.options)
    parts = [batch.add(file.source, file.extract, number) for number, file in enumerate(files)]
    columns = [field.column for field in batch.schema().fields]
    batch.finish()
    reading = Reading(
        [file.path for file in files],
        columns,
        rows_loaded=sum(part.stored.row_count for part in parts),
        rejects=[reject for part in parts for reject in part.rejects],
        notes=[note for part in parts for note in _notes(part)],
    )
    names = "".join(f"c{index} as {identifier(column.name)}, " for index, column in enumerate(columns))
    return reading, f"select {names} _line from {stored_rows(part.stored.path for part in parts)}"


def _notes(part: Part) -> Iterator[str]:
    yield from part.notes
    if part.rejects:
        first = part.rejects[0]
        column = f'in "{first.column}", ' if first.column else ""
        yield (
            f"{part.source.label}: {len(part.rejects):,} of its rows could not be read and were left out. The "
            f"first is on line {first.line}: {column}{first.reason}."
        )
