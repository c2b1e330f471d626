"""A file or table that has been opened: its headers, and a relation over its cells, not yet typed."""

import csv
import glob
import math
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from liftmart_warehouse.database import Database
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.names import literal
from liftmart_warehouse.reading import limits
from liftmart_warehouse.reading.columns import match_header
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.templates import render

BLANK = "the value is blank"
NOT_A_DATE = "the value is not a date"


@dataclass(frozen=True)
class Reject:
    line: int
    column: str | None
    reason: str
    """Never holds a cell's value."""
    text: str = field(repr=False)
    """Private, as it may hold personal values."""


@dataclass
class Extract:
    """The relation's columns are `c0`, `c1`, ... A line that is not loaded is a row of nulls in it, so that a
    row's line is its position plus `first_line`, which costs nothing to work out in parallel."""

    headers: tuple[str, ...]
    types: tuple[str, ...]
    relation: str
    row_count: int
    first_line: int = 1
    has_lines: bool = False
    """Whether the relation has a `_line` column, which then holds instead."""
    plain_numbers: frozenset[int] = frozenset()
    """The text columns that we wrote from numbers, where a point is therefore a decimal point."""
    is_comma_separated: bool = False
    is_sparse: bool = False
    """Whether a column that no row fills is simply absent, as in JSON."""
    possible_total: int | None = None
    """The last line, if only its sums can tell whether it is a totals row."""
    rejects: list[Reject] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    mend: Callable[[], "Extract"] | None = None
    """A slower, stricter opening, for when DuckDB refuses the file or finds another number of rows."""


@dataclass(frozen=True)
class Input:
    """What opening a file takes."""

    db: Database
    label: str
    """What messages call the file."""
    options: ReadOptions
    scratch: Path
    seen_heads: dict[bytes, Any] = field(default_factory=dict, repr=False)
    """What was found out about files that began with the same line, for the next of them."""

    def error(self, problem: str, key: str | None = None) -> ProjectError:
        return self.options.error(f"{self.label} {problem}", key)

    def scratch_file(self) -> Path:
        return self.scratch / uuid.uuid4().hex

    def check_width(self, column_count: int) -> None:
        if column_count > limits.COLUMNS:
            raise self.error(
                f"has {column_count:,} columns, and the limit is {limits.COLUMNS:,}. Export fewer of them."
            )

    def check_headers(self, all_headers: Sequence[str]) -> None:
        options, headers = self.options, [header for header in all_headers if header]
        missing = [typed for typed in options.expected if match_header(headers, typed) is None]
        if not missing:
            return
        hint = closest(missing[0], headers)
        if options.personal and len(missing) == len(options.expected):
            # The first row may then be a person's, so none of it is repeated.
            setting = options.setting("header_row", 2)
            hint = f"It has none of the columns named here. Check its header, or set {setting}."
        raise self.error(f'has no column "{missing[0]}". {hint}', options.expected[missing[0]])

    def check_rejects(self, rejects: Sequence[Reject], row_count: int, count: int | None = None) -> None:
        """Stop if too many rows are rejected. `count` says how many, when `rejects` are only the first."""
        options = self.options
        count = len(rejects) if count is None else count
        if count <= options.max_rejected_share * row_count:
            return
        (column, reason), _ = Counter((reject.column, reject.reason) for reject in rejects).most_common(1)[0]
        line = min(reject.line for reject in rejects if (reject.column, reject.reason) == (column, reason))
        if column is None:
            cause, remedy = reason, "check the settings for reading it"
        elif reason == BLANK:
            cause, remedy = f'"{column}" is blank', "name another column"
        elif reason == NOT_A_DATE:
            cause = f'in "{column}", {reason}'
            remedy = f"describe its dates, as in {options.setting('date_format', '%d/%m/%Y %H:%M')}"
        else:
            cause, remedy = f'in "{column}", {reason}', f"set {options.type_setting(column, 'text')}"
        share = math.ceil(100 * count / row_count) / 100
        last_resort = f"reject those rows with {options.setting('max_rejected_share', share)}"
        if count == row_count:
            last_resort = "check that the right columns are named"
        raise self.error(
            f"has {count:,} of {row_count:,} rows that cannot be read, which is more than "
            f"{100 * options.max_rejected_share:g}%. The commonest cause, first on line {line}: {cause}. "
            f"Correct the file, {remedy}, or {last_resort}."
        )

    def has_no_rows(self) -> ProjectError:
        return self.error("has a header and no rows. Export it again, or leave it out.")

    def is_empty(self) -> ProjectError:
        return self.error("is empty. Export it again, or leave it out.")


def path_literal(path: Path) -> str:
    """A path for DuckDB's readers, which take `*`, `?` and `[` for patterns."""
    return literal(glob.escape(str(path)))


def csv_relation(path: Path, width: int, delimiter: str, line_end: str | None = None) -> str:
    """A user's file, with its header, or else a file of bare rows that we wrote with this `line_end`."""
    return render(
        "reading/csv_cells.sql",
        path=path_literal(path),
        width=width,
        delimiter=delimiter,
        line_end=line_end,
        line_bytes=2 * limits.LINE_BYTES,
    )


def spool(source: Input, headers: Sequence[str], batches: Iterable[Sequence[Sequence[object]]]) -> Extract:
    """Hand rows to DuckDB through a file, which needs neither pandas nor memory."""
    source.check_width(len(headers))
    path = source.scratch_file()
    row_count = 0
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        for batch in batches:
            writer.writerows(batch)
            row_count += len(batch)
    width = len(headers)
    return Extract(tuple(headers), ("VARCHAR",) * width, csv_relation(path, width, ",", r"\r\n"), row_count)
