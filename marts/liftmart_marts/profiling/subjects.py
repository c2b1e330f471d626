"""What is to be profiled: some rows, and how each of their columns may be treated."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["number", "category", "boolean", "date", "id", "personal"]

_NUMBER = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\(.*\)")
_DATE = re.compile(r"DATE|TIMESTAMP[A-Z_ ]*")


@dataclass(frozen=True)
class Column:
    position: int
    name: str
    sql: str
    type: str
    kind: Kind
    is_target: bool = False

    @property
    def is_float(self) -> bool:
        return self.type in ("FLOAT", "DOUBLE")

    @property
    def gives_only_counts(self) -> bool:
        return self.kind in ("id", "personal")


@dataclass(frozen=True)
class Subject:
    rows: str
    """A table or a subquery."""
    columns: Sequence[Column]
    row_key: str
    """SQL that tells rows apart, and that a sample is drawn by."""
    label: str | None = None
    """SQL for the target as a number."""
    widen: Callable[[str, Sequence[Column]], str] | None = field(default=None, repr=False)
    """Where `rows` holds only the keys and the label: joins some columns to a query of those rows."""

    def select(self, columns: Sequence[Column], condition: str = "true") -> str:
        """The rows that meet a condition on their key, with at least these columns."""
        rows = f"from {self.rows} where {condition}"
        return self.widen(rows, columns) if self.widen else rows


def kind_of(sql_type: str) -> Kind:
    if _NUMBER.fullmatch(sql_type):
        return "number"
    if _DATE.fullmatch(sql_type):
        return "date"
    return "boolean" if sql_type == "BOOLEAN" else "category"
