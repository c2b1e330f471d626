"""Reading the published tables, any of which may be absent."""

import math
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any

from liftmart_marts.records import Record, records
from liftmart_warehouse.database import Database
from liftmart_warehouse.templates import render

Row = Record


class Reader:
    def __init__(self, db: Database, tables: Iterable[str]) -> None:
        self.db = db
        self._tables = frozenset(tables)
        self._whole: dict[str, list[Row]] = {}

    @classmethod
    def of_warehouse(cls, db: Database, user_marts: Collection[str]) -> "Reader":
        """A user's own marts.regions, say, has other columns than ours."""
        published = db.execute("select table_name from meta.tables where is_published").fetchall()
        return cls(db, [name for (name,) in published if name not in user_marts])

    def has(self, *tables: str) -> bool:
        return self._tables.issuperset(tables)

    def rows(self, table: str, **wanted: object) -> list[Row]:
        """The rows that have the wanted values. Only for tables that do not grow with the customers."""
        if table not in self._whole:
            self._whole[table] = self._fetch(f"from {table}") if self.has(table) else []
        return [
            row for row in self._whole[table] if all(row[name] == value for name, value in wanted.items())
        ]

    def first(self, table: str, **wanted: object) -> Row | None:
        return next(iter(self.rows(table, **wanted)), None)

    def query(self, name: str, *needs: str, **values: object) -> list[Row]:
        """The rows of report/<name>.sql, or none if a table that it needs is absent."""
        return self._fetch(render(f"report/{name}.sql", **values)) if self.has(*needs) else []

    def _fetch(self, sql: str) -> list[Row]:
        return [{name: plain(value) for name, value in row.items()} for row in records(self.db.execute(sql))]


def plain(value: Any) -> Any:
    """Money as a float, and a figure that is not finite as missing."""
    if isinstance(value, Decimal):
        return float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
