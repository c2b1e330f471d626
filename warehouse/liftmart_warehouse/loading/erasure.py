"""Erasing customers from the loaded rows, and keeping them out of later loads.

Each erased row is counted as rejected, with no line and no text, so that rows read still add up.
"""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from liftmart_warehouse.database import Database
from liftmart_warehouse.loading import history as store
from liftmart_warehouse.loading.history import Entry, SourceHistory
from liftmart_warehouse.project import Project
from liftmart_warehouse.reading.extract import Input, Reject
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.reading.stored import keep_rows, stored_rows
from liftmart_warehouse.templates import render

_ERASED = Reject(0, None, "the customer was erased", "")
_FIELDS = (re.compile(r'[^,;|\t"]+'), re.compile(r'[^"]+'), re.compile(r"[\w.@+-]+"))


def normal_id(text: str) -> str:
    """An id as the reader would load it."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text.strip())


def row_identity(history: SourceHistory) -> str:
    """SQL for whom a stored row is about: its customer's id or, where there is none, a digest of the whole row."""
    keys = [known.key for known in history.fields]
    if history.customer_key in keys:
        return f"c{keys.index(history.customer_key)}"
    cells = [
        f"coalesce(c{keys.index(known.key)}{'::double' if known.column.is_number else ''}::varchar, '')"
        for known in sorted(history.fields, key=lambda known: known.key)
    ]
    return f"md5(concat_ws('|', {', '.join(cells)}))"


class Erased:
    """The customers who must not be kept, known only by salted hashes."""

    def __init__(self, db: Database) -> None:
        self._salt = db.execute("select getvariable('salt')").fetchall()[0][0]
        self._hashes = {row[0] for row in db.execute("from history.erased").fetchall()}

    def hash(self, customer_id: str) -> str:
        return hashlib.sha256((self._salt + normal_id(customer_id)).encode()).hexdigest()

    def are_named_in(self, line: str) -> bool:
        """A line that could not be read has no columns, so any field of it may be the id."""
        fields = {field for pattern in _FIELDS for field in pattern.findall(line)}
        return any(self.hash(field) in self._hashes for field in fields)

    def remove(self, reader: Input, history: SourceHistory, entry: Entry) -> Entry:
        """The entry without these customers. It is the same object if it holds none of them."""
        if not self._hashes or entry.rows is None:
            return entry
        cell = row_identity(history)
        rows = stored_rows([entry.rows])
        ids = render("loading/erased_ids.sql", cell=cell, rows=rows)
        erased = reader.db.execute(f"select count(*) from {rows} where {cell} in ({ids})").fetchall()[0][0]
        rejects = [replace(r, text="") if self.are_named_in(r.text) else r for r in entry.rejects]
        if not erased:
            return replace(entry, rejects=rejects) if entry.rejects else entry
        kept = keep_rows(reader, entry.rows, f"{cell} is null or {cell} not in ({ids})", entry.load.load_id)
        load = replace(entry.load, rows_loaded=kept.row_count)
        return replace(entry, load=load, rows=kept.path, rejects=rejects + [_ERASED] * erased)


def erase_customers(db: Database, project: Project, ids: Iterable[str]) -> dict[str, int]:
    """Erase customers from every source ever loaded, and return the rows erased from each.

    Their bytes are gone from `layout.raw` afterwards, but stay in store.duckdb until it is rewritten. After an
    interruption, calling it again finishes the work.
    """
    store.prepare_history(db)
    hashes = sorted(set(map(Erased(db).hash, ids)))
    db.execute("insert into history.erased select unnest(?::varchar[]) except from history.erased", [hashes])
    erased = Erased(db)
    texts = db.execute("select rowid, line_text from history.rejects where line_text is not null").fetchall()
    named = [row_id for row_id, text in texts if erased.are_named_in(text)]
    db.execute(
        "update history.rejects set line_text = null where rowid in (select unnest(?::bigint[]))", [named]
    )
    names = [row[0] for row in db.execute("select source from history.sources order by source").fetchall()]
    _sweep_unrecorded(project, names)
    with tempfile.TemporaryDirectory(dir=project.layout.scratch) as scratch:
        reader = Input(db, "", ReadOptions(), Path(scratch))
        return {name: _erase_from(reader, project, store.read_history(db, name), erased) for name in names}


def _sweep_unrecorded(project: Project, names: Sequence[str]) -> None:
    """Files of a source whose first load died before it was committed."""
    for path in project.layout.raw.glob("*/*"):
        if path.parent.name not in names:
            path.unlink()


def _erase_from(reader: Input, project: Project, history: SourceHistory, erased: Erased) -> int:
    db, layout = reader.db, project.layout
    load_ids = count(store.next_load_id(db))
    entries = []
    for load in history.active:
        rows = store.rows_path(layout, history.name, load.load_id)
        whole = Entry(replace(load, load_id=next(load_ids)), rows, continues=load.load_id)
        if (entry := erased.remove(reader, history, whole)) is not whole:
            entries.append(entry)
    store.commit(
        db, layout, history, entries, {entry.continues: "replaced" for entry in entries if entry.continues}
    )
    return sum(len(entry.rejects) for entry in entries)
