"""One run's working state: its connection, its choices, and the record of what is up to date."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from liftmart_warehouse.building.catalog import Catalog
from liftmart_warehouse.database import Database
from liftmart_warehouse.project import Project
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    from liftmart_warehouse.building.plan import Plan


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def now() -> datetime:
    """In UTC without a zone, as every `_at` column of `meta` holds it."""
    return datetime.now(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Note:
    """Something that the user should hear about a table. It is kept until the table is built again."""

    text: str
    level: Literal["info", "warning"] = "info"


@dataclass(frozen=True)
class Record:
    """How a table was last built."""

    inputs: str
    """Covers its recipe and its inputs' versions. While this holds, the table is skipped."""
    logic: str
    """Covers its recipe and those upstream, but no data. While this holds, partitions can be kept."""
    version: str
    """Changes whenever its rows may have."""
    row_count: int | None
    built_at: datetime
    seconds: float
    notes: tuple[Note, ...]


@dataclass
class Build:
    project: Project
    plan: "Plan"
    db: Database
    run_id: str
    say: Callable[[str], None] = lambda _: None
    """Reports progress."""
    may_retrain: bool = True
    started_at: datetime = field(default_factory=now)
    notes: list[Note] = field(default_factory=list)
    """About the table being made."""
    after_publishing: list[Callable[[], object]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.db.execute(render("state/create.sql"))

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.db)

    @cached_property
    def records(self) -> dict[str, Record]:
        rows = self.db.execute("from state.builds").fetchall()
        return {
            name: Record(*middle, tuple(Note(*note) for note in json.loads(notes)))  # type: ignore[call-arg]
            for name, *middle, notes in rows
        }

    def version(self, table: str) -> str:
        return self.records[table].version

    def remember(self, table: str, record: Record) -> None:
        *middle, notes = astuple(record)
        self.db.execute(
            "insert or replace into state.builds values (?, ?, ?, ?, ?, ?, ?, ?)",
            [table, *middle, json.dumps(notes)],
        )
        self.records[table] = record

    def mark_stale(self, table: str) -> None:
        """Before a table is touched, so that a run that dies here cannot leave it looking up to date."""
        if table in self.records:
            self.db.execute("update state.builds set inputs = '' where table_name = ?", [table])
