"""Files that have been read, and what can be asked about their columns."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from liftmart_analytics.labels import infer_positive
from liftmart_warehouse.database import Database
from liftmart_warehouse.names import snake_case
from liftmart_warehouse.reading.columns import match_header
from liftmart_warehouse.sql_types import Typed
from liftmart_warehouse.templates import render

SAMPLE_SIZE = 400


def plain(text: str) -> str:
    """The words of a header in snake_case, with the accents taken off Latin letters."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", snake_case(text)))
    return unicodedata.normalize("NFC", bare).replace("ß", "ss")


def words(alternatives: str) -> re.Pattern[str]:
    """Finds any of these space-separated patterns as whole words of a plain header."""
    return re.compile(rf"(?:^|_)(?:{'|'.join(alternatives.split())})\d*(?:_|$)")


@dataclass(frozen=True)
class Values:
    filled: int
    distinct: int
    sample: list[str]
    has_email: bool


@dataclass(eq=False)
class Column(Typed):
    db: Database
    relation: str
    name: str
    header: str
    type: str

    @cached_property
    def plain(self) -> str:
        return plain(self.header)

    @cached_property
    def values(self) -> Values:
        query = render("guessing/column.sql", table=self.relation, column=self.name, sample_size=SAMPLE_SIZE)
        return Values(*self.db.execute(query).fetchall()[0])

    @property
    def is_flag(self) -> bool:
        return infer_positive(self.values.sample) is not None

    @property
    def uniqueness(self) -> float:
        return self.values.distinct / max(1, self.values.filled)

    @property
    def months(self) -> int:
        query = render("guessing/months.sql", table=self.relation, column=self.name)
        return int(self.db.execute(query).fetchall()[0][0])

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.plain))

    def overlap(self, other: "Column") -> float:
        """The share of the less varied column's values that the other one holds too."""
        [(shared,)] = self.db.execute(render("guessing/shared_values.sql", columns=(self, other))).fetchall()
        return int(shared) / max(1, min(self.values.distinct, other.values.distinct))


@dataclass(eq=False)
class Table:
    """One file, or several of one shape."""

    paths: list[Path]
    parts: list[str]
    """The temporary tables that hold the files."""
    columns: list[Column]
    row_count: int
    rejected_count: int
    name: str = ""
    personal: list[Column] = field(default_factory=list)

    @property
    def public(self) -> list[Column]:
        return [column for column in self.columns if column not in self.personal]

    @property
    def label(self) -> str:
        return self.paths[0].name + (f" and {len(self.paths) - 1} more" if self.paths[1:] else "")

    def find(self, typed: str) -> Column | None:
        header = match_header([column.header for column in self.columns], typed)
        return next((column for column in self.columns if column.header == header), None)

    def is_called(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.name))

    def is_keyed_by(self, *columns: Column) -> bool:
        """Rows that repeat exactly do not count against it, as loading keeps one of them."""
        if columns[0].uniqueness == 1:
            return True
        query = render("guessing/repeats.sql", table=columns[0].relation, columns=[c.name for c in columns])
        return not columns[0].db.execute(query).fetchall()[0][0]


def first_saying(columns: Iterable[Column], pattern: re.Pattern[str]) -> Column | None:
    return next((column for column in columns if column.says(pattern)), None)
