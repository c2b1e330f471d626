"""A query's rows, by column name."""

from typing import Any

from liftmart_warehouse.database import Database

Record = dict[str, Any]


def records(result: Database) -> list[Record]:
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
