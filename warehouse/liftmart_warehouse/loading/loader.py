"""Loading one source: all of what is new, or nothing."""

import hashlib
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from liftmart_warehouse.config import Source
from liftmart_warehouse.database import Database
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.loading import history as store
from liftmart_warehouse.loading.arrivals import Arrival, compare, find_arrivals
from liftmart_warehouse.loading.erasure import Erased
from liftmart_warehouse.loading.history import Entry, SourceHistory
from liftmart_warehouse.loading.overwriting import Rows
from liftmart_warehouse.loading.settings import customer_header, fingerprint, read_options
from liftmart_warehouse.loading.twins import set_twins_aside
from liftmart_warehouse.loading.update import Update
from liftmart_warehouse.project import Project
from liftmart_warehouse.reading.columns import Column
from liftmart_warehouse.reading.extract import Input


@dataclass(frozen=True)
class Loaded:
    """Counts are of the files that this call read."""

    columns: list[Column]
    files_read: int
    rows_loaded: int
    rows_rejected: int
    notes: list[str]
    version: str
    """Changes exactly when `raw.<source>` does."""

    @property
    def rows_read(self) -> int:
        return self.rows_loaded + self.rows_rejected


def load_source(db: Database, project: Project, source: Source) -> Loaded:
    """Afterwards the view `raw.<source>` holds every live row, typed, with `_load_id`, `_file` and `_line`."""
    store.prepare_history(db)
    history = store.read_history(db, source.name)
    with tempfile.TemporaryDirectory(dir=project.layout.scratch) as scratch:
        reader = Input(db, source.name, read_options(project.config, source), Path(scratch))
        arrivals = find_arrivals(project, source, reader)
        try:
            entries, notes = _load(reader, project, source, history, arrivals)
        except (ProjectError, OSError, duckdb.Error):
            # A file that is being written fails in many ways, and its changing is the one to report.
            for arrival in arrivals:
                arrival.check_unchanged()
            raise
    history = store.read_history(db, source.name)
    read = [entry for entry in entries if entry.rows and entry.continues is None]
    state = ([load.load_id for load in history.active], history.columns)
    return Loaded(
        columns=history.columns,
        files_read=len(read),
        rows_loaded=sum(entry.load.rows_loaded for entry in read),
        rows_rejected=sum(len(entry.rejects) for entry in read),
        notes=[*notes, *(note for entry in entries for note in entry.notes)],
        version=hashlib.sha256(repr(state).encode()).hexdigest()[:16],
    )


def _load(
    reader: Input, project: Project, source: Source, history: SourceHistory, arrivals: list[Arrival]
) -> tuple[list[Entry], list[str]]:
    db, layout = reader.db, project.layout
    settings = fingerprint(reader.options)
    if settings != history.settings:
        # Under other settings, such as another sheet, files that held the same rows may not.
        history = replace(history, twins=[])
    changes = compare(project, source, history, arrivals)
    notes = []
    if not arrivals:
        patterns = " or ".join(f'"{pattern}"' for pattern in source.path)
        if not changes.kept or changes.retired:
            raise reader.options.error(f"no file matches {patterns}. A path starts at {layout.root}.", "path")
        notes.append(f"{source.name}: no file matches {patterns}. The rows that were loaded before are kept.")
    store.restamp(db, changes.stamps)
    if changes.is_empty and settings == history.settings:
        store.expose(db, layout, history)
        return [], notes
    update = Update(
        reader, project, source, history, changes, has_new_settings=history.settings not in ("", settings)
    )
    entries = update.run()
    header = customer_header(project.config, source)
    customer_key = Rows(Path(), update.fields).key_of(header) if header else None
    staying = [load for load in history.loads if load.load_id not in update.retired]
    history = SourceHistory(source.name, settings, update.fields, customer_key, staying, history.twins)
    erased = Erased(db)
    entries = [erased.remove(reader, history, entry) for entry in entries]
    sifted = set_twins_aside(db, layout, source, history, entries, arrivals)
    for arrival in arrivals:
        arrival.check_unchanged()
    history = replace(history, twins=history.twins + sifted.twins)
    store.commit(db, layout, history, sifted.entries, update.retired | sifted.retired)
    return sifted.entries, notes + update.notes
