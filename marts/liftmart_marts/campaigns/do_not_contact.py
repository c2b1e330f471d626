"""Finding the customers whom a do-not-contact list names. A list that cannot be applied is always an error."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from liftmart_marts.campaigns.desk import Desk, find_name
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier, match_key
from liftmart_warehouse.reading import Column, Reading, ReadOptions, read_table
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
    reading = _read(desk, path)
    if reading.rejects:
        raise ProjectError(
            f"{path}, line {reading.rejects[0].line}: {reading.rejects[0].reason}. Mend the line, so that "
            "nobody on this do-not-contact list is missed."
        )
    identifying = [name for name in desk.personal if _CHANNEL.search(name) or _identifies(desk, name)]
    pairs, matched = _pairs(desk, reading.columns, identifying), 0
    if pairs:
        query = render("campaigns/listed.sql", columns=reading.columns, pairs=pairs)
        desk.db.execute(f"create or replace temp table named as {query}")
        [(matched, first)] = desk.db.execute("select count(distinct _line), min(_line) from named").fetchall()
    if not matched:
        raise ProjectError(
            f"{path}: no line of this do-not-contact list names a customer, so it would exclude nobody. It needs a "
            f"column headed {' or '.join(['customer_id', *identifying])}, written as the customer file writes it."
        )
    note = f"{path.name}: {matched:,} of its {reading.rows_loaded + (first == 0):,} lines name a customer."
    return Listed("select customer_id from named", " ".join([note, *reading.notes]))


def _read(desk: Desk, path: Path) -> Reading:
    if not path.is_file():
        raise ProjectError(
            f"The do-not-contact list {path} does not exist. Put it back, or correct the path."
        )
    options = ReadOptions(max_rejected_share=1)
    try:
        headers = _headers(desk, path, options)
    except ProjectError:
        # A bare list of numbers or addresses has no header for the reader to find.
        options = replace(options, header_row=1)
        headers = _headers(desk, path, options)
    return read_table(desk.db, path, "listed", replace(options, ids=headers, personal=headers))


def _headers(desk: Desk, path: Path, options: ReadOptions) -> tuple[str, ...]:
    with tempfile.TemporaryDirectory(dir=desk.project.layout.scratch) as scratch:
        source = Input(desk.db, str(path), options, Path(scratch))
        return open_file(source, unpack(source, path)).headers


def _identifies(desk: Desk, name: str) -> bool:
    """An address names about one customer, where a first name or a birthday would name many."""
    query = f"select count(distinct {identifier(name)}), count({identifier(name)}) from people"
    [(distinct, filled)] = desk.db.execute(query).fetchall()
    return bool(distinct >= _IDENTIFYING_SHARE * filled > 0)


def _pairs(desk: Desk, columns: list[Column], identifying: list[str]) -> list[tuple[Column, str]]:
    """Each column of the list with the column of `people` that it may hold."""
    id_keys = {match_key(s.customer) for s in desk.project.config.sources.values() if s.customer}
    pairs = []
    for column in columns:
        key = match_key(column.header)
        if key in id_keys or _ID_HEADER.fullmatch(key):
            pairs.append((column, "real_id"))
        elif own := find_name(column.header, identifying):
            # A list headed Phone holds mobile numbers too.
            pairs += [(column, name) for name in identifying if name == own or _CHANNEL.search(name)]
        else:
            # Under another header, such as Mobile for Phone, the values themselves must show it.
            pairs += [(column, own) for own in ["real_id"] * (len(columns) == 1) + identifying]
    return pairs
