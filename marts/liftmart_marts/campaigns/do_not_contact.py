"""Finding the customers whom a do-not-contact list names. A list that cannot be applied is always an error."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import python_calamine as calamine

from liftmart_marts.campaigns.desk import Desk, find_name
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier, match_key
from liftmart_warehouse.reading import Reading, ReadOptions, read_table
from liftmart_warehouse.reading.extract import Input
from liftmart_warehouse.reading.formats import open_file
from liftmart_warehouse.reading.text import unpack
from liftmart_warehouse.templates import render

_ID_HEADER = re.compile(r"(customer|client|account|member|subscriber|user)(id|no|number)?")
_CHANNEL = re.compile(r"phone|mobile|msisdn|mail")
"""These name whom not to contact even where households share them."""
_IDENTIFYING_SHARE = 0.8


@dataclass(frozen=True)
class Listed:
    query: str
    """Of the customers named."""
    note: str


def match_list(desk: Desk, path: Path) -> Listed:
    if not path.is_file():
        raise ProjectError(
            f"The do-not-contact list {path} does not exist. Put it back, or correct the path."
        )
    identifying = [name for name in desk.personal if _CHANNEL.search(name) or _identifies(desk, name)]
    desk.db.execute("create or replace temp table named (line bigint, customer_id varchar)")
    row_count, notes = 0, []
    for reading in _read_sheets(desk, path):
        desk.db.execute(f"insert into named select * from ({_matches(desk, reading, identifying)})")
        row_count += reading.rows_loaded
        notes += reading.notes
    counts = "select count(line), count(*) filter (where line = 0) from named"
    [(matched, header_count)] = desk.db.execute(counts).fetchall()
    if not matched:
        raise ProjectError(
            f"{path}: no line of this do-not-contact list names a customer, so it would exclude nobody. It needs a "
            f"column headed {' or '.join(['customer_id', *identifying])}, written as the customer file writes it."
        )
    note = f"{path.name}: {matched:,} of its {row_count + header_count:,} lines name a customer."
    return Listed("select customer_id from named", " ".join([note, *notes]))


def _read_sheets(desk: Desk, path: Path) -> Iterator[Reading]:
    """Each in turn becomes the temporary table `listed`. A file that is no workbook is one sheet."""
    with tempfile.TemporaryDirectory(dir=desk.project.layout.scratch) as scratch:
        source = Input(desk.db, str(path), ReadOptions(max_rejected_share=1), Path(scratch))
        content = unpack(source, path)
        for sheet in _sheet_names(source, content):
            options = _as_text(_anew(source, sheet=sheet), content)
            reading = read_table(desk.db, path, "listed", options)
            if reading.rejects:
                raise ProjectError(
                    f"{path}, line {reading.rejects[0].line}: {reading.rejects[0].reason}. Mend the line, so "
                    "that nobody on this do-not-contact list is missed."
                )
            yield reading


def _sheet_names(source: Input, content: Path) -> list[str | None]:
    # The reader goes first, as it refuses a workbook that is too large to open.
    _as_text(_anew(source), content)
    try:
        with content.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            return [
                sheet.name
                for sheet in sheets
                if book.get_sheet_by_name(sheet.name, load_merged_cells=False).height
            ]
    except calamine.CalamineError:
        return [None]


def _as_text(source: Input, content: Path) -> ReadOptions:
    """The options that keep every cell as it is written, and out of any message."""
    try:
        headers = open_file(source, content).headers
    except ProjectError:
        # A bare list of numbers or addresses has no header for the reader to find.
        source = _anew(source, header_row=1)
        headers = _bare_headers(source, content)
    return replace(source.options, ids=headers, personal=headers)


def _bare_headers(source: Input, content: Path) -> tuple[str, ...]:
    try:
        return open_file(source, content).headers
    except ProjectError as error:
        place = f'Every sheet is read, and "{sheet}"' if (sheet := source.options.sheet) else "The list"
        raise ProjectError(
            f"{error} {place} should have a header such as customer_id, and the entries below it."
        ) from None


def _anew(source: Input, **options: Any) -> Input:
    """One that has seen no header, as an `Input` takes the last that it found for granted."""
    return replace(source, options=replace(source.options, **options), seen_heads={})


def _identifies(desk: Desk, name: str) -> bool:
    """An address names about one customer, where a first name or a birthday would name many."""
    query = f"select count(distinct {identifier(name)}), count({identifier(name)}) from people"
    [(distinct, filled)] = desk.db.execute(query).fetchall()
    return bool(distinct >= _IDENTIFYING_SHARE * filled > 0)


def _matches(desk: Desk, reading: Reading, identifying: list[str]) -> str:
    """Any column may hold a phone number or an address, whatever its header says."""
    columns, sources = reading.columns, desk.project.config.sources.values()
    id_keys = {match_key(source.customer) for source in sources if source.customer}
    id_columns = [
        column
        for column in columns
        if (key := match_key(column.header)) in id_keys or _ID_HEADER.fullmatch(key)
    ]
    unnamed = [c for c in columns if c not in id_columns and not find_name(c.header, identifying)]
    channels = list(filter(_CHANNEL.search, identifying))
    holders = {
        own: [c for c in columns if own in channels or c in unnamed or find_name(c.header, [own])]
        for own in identifying
    }
    return render(
        "campaigns/listed.sql",
        columns=columns,
        id_columns=id_columns or (unnamed if len(columns) == 1 else []),
        personal={own: held_in for own, held_in in holders.items() if held_in},
        channels=channels,
    )
