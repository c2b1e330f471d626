"""A query's rows, by column name."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from liftmart_warehouse.database import Database

Record = dict[str, Any]


def records(result: Database) -> list[Record]:
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def grouped(rows: Iterable[Record], column: str) -> dict[Any, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return dict(groups)
