"""The record of every load, and the Parquet files that it commits.

A load's file is written and flushed first, and counts only once its row is committed. Files that no active row
names are swept away, so a run that dies at any point leaves the history as it was before or after it.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from liftmart_warehouse.database import Database
from liftmart_warehouse.disk import flush
from liftmart_warehouse.layout import Layout
from liftmart_warehouse.reading.columns import Column
from liftmart_warehouse.reading.evidence import Evidence
from liftmart_warehouse.reading.extract import Reject
from liftmart_warehouse.reading.schema import Field, Witness
from liftmart_warehouse.reading.stored import stored_rows
from liftmart_warehouse.templates import render


@dataclass(frozen=True)
class Load:
    load_id: int
    file: str
    content_hash: str
    stamp: str
    status: str = "active"
    is_latest: bool = True
    rows_loaded: int = 0
    last_time: str | None = None
    witness: str = "{}"
    loaded_at: datetime | None = None
    """When the file's content was first loaded, which typing it again does not change."""


@dataclass(frozen=True)
class Entry:
    """A load to record."""

    load: Load
    rows: Path | None = None
    rejects: Sequence[Reject] = ()
    notes: Sequence[str] = ()
    continues: int | None = None
    """The load whose rows these were, and whose rejects and notes they keep."""


def copy_entry(load: Load, original: str) -> Entry:
    duplicate = Load(load.load_id, load.file, load.content_hash, load.stamp, "duplicate")
    return Entry(duplicate, notes=[f"{load.file} is a copy of {original}, and was not loaded again."])


@dataclass
class SourceHistory:
    name: str
    settings: str = ""
    fields: list[Field] = field(default_factory=list)
    customer_key: str | None = None
    loads: list[Load] = field(default_factory=list)
    """Those that are active or duplicates."""
    twins: list[tuple[str, str]] = field(default_factory=list)
    """Pairs of content hashes whose files hold the same rows."""

    @cached_property
    def _alike(self) -> dict[str, set[str]]:
        alike: dict[str, set[str]] = {}
        for one, other in self.twins:
            merged = alike.get(one, {one}) | alike.get(other, {other})
            alike |= dict.fromkeys(merged, merged)
        return alike

    def alike(self, content_hash: str) -> set[str]:
        """This hash, and those of the files that are known to hold the same rows."""
        return self._alike.get(content_hash, {content_hash})

    @property
    def active(self) -> list[Load]:
        return [load for load in self.loads if load.status == "active"]

    @property
    def columns(self) -> list[Column]:
        return [known.column for known in self.fields]


def prepare_history(db: Database) -> None:
    db.execute(render("loading/history.sql"))


def read_history(db: Database, name: str) -> SourceHistory:
    found = db.execute(
        "select settings, fields, customer_key from history.sources where source = ?", [name]
    ).fetchall()
    if not found:
        return SourceHistory(name)
    settings, fields, customer_key = found[0]
    loads = db.execute(
        f"select {', '.join(Load.__dataclass_fields__)} from history.loads "
        "where source = ? and status in ('active', 'duplicate') order by load_id",
        [name],
    ).fetchall()
    known = [Field(**{**item, "column": Column(**item["column"])}) for item in json.loads(fields)]
    twins = db.execute(
        "select content_hash, twin_hash from history.twins where source = ?", [name]
    ).fetchall()
    return SourceHistory(name, settings, known, customer_key, [Load(*row) for row in loads], twins)


def source_columns(db: Database, source_name: str) -> list[Column]:
    """The columns of `raw.<source>`, without the three that trace a row. Empty before the first load."""
    return read_history(db, source_name).columns


def next_load_id(db: Database) -> int:
    return int(db.execute("select coalesce(max(load_id), 0) + 1 from history.loads").fetchall()[0][0])


def rows_path(layout: Layout, source: str, load_id: int) -> Path:
    return layout.raw / source / f"{load_id}.parquet"


def witness_to_json(witness: Witness) -> str:
    evidence = [witness.evidence[position].without_values() for position in range(len(witness.headers))]
    marks = [sorted(witness.plain_numbers), witness.is_comma_separated, witness.is_untidy]
    return json.dumps([witness.headers, evidence, *marks])


def witness_from_json(load: Load, blank_witness: Callable[[str, tuple[str, ...]], Witness]) -> Witness:
    headers, evidence, plain_numbers, is_comma_separated, is_untidy = json.loads(load.witness)
    witness = blank_witness(load.file, tuple(headers))
    witness.evidence = {position: Evidence(**found) for position, found in enumerate(evidence)}
    witness.plain_numbers, witness.is_comma_separated = frozenset(plain_numbers), is_comma_separated
    witness.is_untidy = is_untidy
    return witness


def commit(
    db: Database, layout: Layout, history: SourceHistory, entries: Sequence[Entry], retired: dict[int, str]
) -> None:
    """Add loads, give others their last status, and note the source's columns, all at once."""
    _place_rows(layout, history.name, entries)
    db.begin()
    try:
        _record(db, history, entries, retired)
    except BaseException:
        db.rollback()
        raise
    db.commit()
    expose(db, layout, read_history(db, history.name))


def _place_rows(layout: Layout, source: str, entries: Sequence[Entry]) -> None:
    """Put the entries' files where the history will name them, safe against a power cut."""
    folder = layout.raw / source
    folder.mkdir(mode=0o700, exist_ok=True)
    placed = [e.rows.replace(rows_path(layout, source, e.load.load_id)) for e in entries if e.rows]
    for path in placed:
        path.chmod(0o600)
    for path in [*placed, folder, layout.raw]:
        flush(path)


def _record(db: Database, history: SourceHistory, entries: Sequence[Entry], retired: dict[int, str]) -> None:
    name = history.name
    for status in set(retired.values()):
        ended = [load_id for load_id, last in retired.items() if last == status]
        db.execute("update history.loads set status = ? where load_id in (select unnest(?))", [status, ended])
    now = datetime.now(UTC).replace(tzinfo=None)
    loads, rejects, notes = [], [], []
    for entry in entries:
        owner = {"load_id": entry.load.load_id, "source": name, "file": entry.load.file}
        rejected = len(entry.rejects) + _carry_over(db, entry)
        counts = {"rows_read": entry.load.rows_loaded + rejected, "rows_rejected": rejected}
        loads.append(vars(entry.load) | owner | counts | {"loaded_at": str(entry.load.loaded_at or now)})
        rejects += [
            owner
            | {
                "line": r.line or None,
                "column_name": r.column,
                "reason": r.reason,
                "line_text": r.text or None,
            }
            for r in entry.rejects
        ]
        notes += [owner | {"note": note} for note in entry.notes]
    twins = [{"source": name, "content_hash": one, "twin_hash": other} for one, other in history.twins]
    for table in ("sources", "twins"):
        db.execute(f"delete from history.{table} where source = ?", [name])
    for table, rows in (("loads", loads), ("rejects", rejects), ("notes", notes), ("twins", twins)):
        _insert(db, table, rows)
    fields = json.dumps([asdict(known) for known in history.fields])
    db.execute(
        "insert into history.sources values (?, ?, ?, ?)",
        [name, history.settings, fields, history.customer_key],
    )


def _carry_over(db: Database, entry: Entry) -> int:
    """Copy the earlier load's rejects and notes, and count the rejects."""
    if entry.continues is None:
        return 0
    copy = "insert into history.{0} select * replace (? as load_id) from history.{0} where load_id = ?"
    ids = [entry.load.load_id, entry.continues]
    db.execute(copy.format("notes"), ids)
    return int(db.execute(copy.format("rejects"), ids).fetchall()[0][0])


def _insert(db: Database, table: str, rows: Sequence[dict[str, Any]]) -> None:
    """As one JSON value, since binding rows one by one takes about a millisecond each."""
    if rows:
        columns = {name: kind for name, kind, *_ in db.execute(f"describe history.{table}").fetchall()}
        for start in range(0, len(rows), 10_000):
            db.execute(
                f"insert into history.{table} select unnest(from_json(?, '{json.dumps([columns])}'), max_depth := 2)",
                [json.dumps(rows[start : start + 10_000])],
            )


def restamp(db: Database, stamps: dict[int, str]) -> None:
    """Remember files that were touched and not changed, so that they are not hashed again."""
    if stamps:
        db.execute(
            "update history.loads set stamp = ($2)[list_position($1, load_id)] where list_contains($1, load_id)",
            [list(stamps), list(stamps.values())],
        )


def expose(db: Database, layout: Layout, history: SourceHistory) -> None:
    """Point `raw.<source>` at the active loads, and delete every other file of the source."""
    paths = [rows_path(layout, history.name, load.load_id) for load in history.active]
    db.execute(
        render(
            "loading/raw_view.sql",
            source=history.name,
            columns=history.columns,
            rows=stored_rows(paths),
            files=[load.file for load in history.active],
        )
    )
    for orphan in set((layout.raw / history.name).iterdir()) - set(paths):
        orphan.unlink()
