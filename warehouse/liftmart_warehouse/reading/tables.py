"""Reading one file outside a project: into a temporary table, or into a DataFrame."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from liftmart_warehouse.database import Database, in_memory
from liftmart_warehouse.names import free_name, identifier
from liftmart_warehouse.reading.batch import Batch
from liftmart_warehouse.reading.columns import Column, find_column, find_header
from liftmart_warehouse.reading.extract import Input, Reject
from liftmart_warehouse.reading.formats import open_file
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.reading.stored import stored_rows
from liftmart_warehouse.reading.text import unpack

if TYPE_CHECKING:
    import pandas as pd

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Reading:
    columns: list[Column]
    rows_loaded: int
    rejects: list[Reject]
    notes: list[str]
    """Sentences for the user, free of personal values. One of them counts the rejects, if there are any."""

    @property
    def rows_rejected(self) -> int:
        return len(self.rejects)

    @property
    def rows_read(self) -> int:
        return self.rows_loaded + self.rows_rejected

    def column(self, typed: str, where: str = "the file") -> Column:
        return find_column(self.columns, typed, where)


def read_table(db: Database, path: Path | str, table: str, options: ReadOptions = _DEFAULTS) -> Reading:
    """Create a temporary table of the file's rows in order, under snake_case names, with their `_line`."""
    with tempfile.TemporaryDirectory(prefix="liftmart-") as scratch:
        reading, query = _read(Input(db, str(path), options, Path(scratch)), Path(path))
        db.execute(f"create or replace temp table {identifier(table)} as {query}")
    return reading


def read_frame(path: Path | str, options: ReadOptions = _DEFAULTS) -> "pd.DataFrame":
    """The file's rows under its own headers, indexed by line. `attrs["notes"]` holds what to tell the user."""
    with (
        tempfile.TemporaryDirectory(prefix="liftmart-") as scratch,
        in_memory(options.timezone, temp_directory=Path(scratch, "spill")) as db,
    ):
        reading, query = _read(Input(db, str(path), options, Path(scratch)), Path(path))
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


def _read(source: Input, path: Path) -> tuple[Reading, str]:
    batch = Batch(source.options)
    extract = open_file(source, unpack(source, path))
    source.check_headers(extract.headers)
    part = batch.add(source, extract)
    columns = [field.column for field in batch.schema().fields]
    batch.finish()
    notes = list(part.notes)
    if part.rejects:
        first = part.rejects[0]
        column = f'in "{first.column}", ' if first.column else ""
        notes.append(
            f"{source.label}: {len(part.rejects):,} of its rows could not be read and were left out. The first "
            f"is on line {first.line}: {column}{first.reason}."
        )
    names = "".join(f"c{index} as {identifier(column.name)}, " for index, column in enumerate(columns))
    query = f"select {names} _line from {stored_rows([part.stored.path])}"
    return Reading(columns, part.stored.row_count, part.rejects, notes), query
