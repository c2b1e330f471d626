"""What a template may ask about the tables upstream of it.

Lineage must be known before any data is, so each template is rendered twice. A blank catalog answers
"no columns, no rows" and notes which tables it was asked about; the real one answers from the database.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, cast

import sqlglot
from sqlglot import exp

from liftmart_warehouse.database import Database
from liftmart_warehouse.sql_types import Typed

T = TypeVar("T")


@dataclass(frozen=True)
class TableColumn(Typed):
    name: str
    type: str


class Catalog:
    def __init__(self, db: Database | None = None) -> None:
        self._db = db
        self._remembered: dict[Hashable, object] = {}
        self.asked: set[str] = set()

    @property
    def is_blank(self) -> bool:
        return self._db is None

    def columns(self, table: str) -> list[TableColumn]:
        """Of a table that is already up to date in this run."""
        self.asked.add(table)
        return self.ask(
            ("columns", table),
            lambda db: [TableColumn(*row[:2]) for row in db.execute(f"describe {table}").fetchall()],
            [],
        )

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        if self.is_blank:
            self.asked |= tables_read(sql)
        return self.ask(("rows", sql), lambda db: db.execute(sql).fetchall(), [])

    def ask(self, key: Hashable, question: Callable[[Database], T], blank: T) -> T:
        """An answer from the database, worked out once a run."""
        if self._db is None:
            return blank
        if key not in self._remembered:
            self._remembered[key] = question(self._db)
        return cast(T, self._remembered[key])


@cache
def tables_read(sql: str) -> frozenset[str]:
    """The `schema.table` names that a query reads."""
    tables = sqlglot.parse_one(sql, dialect="duckdb").find_all(exp.Table)
    return frozenset(f"{table.db}.{table.name}".lower() for table in tables if table.db)
