"""Reading what has changed in a source, and bringing its earlier loads in line, without committing any of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from liftmart_warehouse.config import Source
from liftmart_warehouse.loading import history as store
from liftmart_warehouse.loading.arrivals import Arrival, Changes
from liftmart_warehouse.loading.drift import Dated, check_columns
from liftmart_warehouse.loading.history import Entry, Load, SourceHistory
from liftmart_warehouse.loading.overwriting import Rows, Succession
from liftmart_warehouse.project import Project
from liftmart_warehouse.reading.batch import Batch, Part
from liftmart_warehouse.reading.columns import find_column, header_keys
from liftmart_warehouse.reading.extract import Extract, Input
from liftmart_warehouse.reading.schema import Field, Witness
from liftmart_warehouse.reading.stored import stored_rows
from liftmart_warehouse.sql_types import family_of


@dataclass(frozen=True)
class _Pending:
    load: Load
    part: Part
    continues: int | None = None


@dataclass(frozen=True)
class _Kept:
    """An active load that stays, perhaps with fewer rows than it had."""

    load: Load
    file: Arrival | None
    witness: Witness
    rows: Path
    is_cut: bool = False


class Update:
    def __init__(
        self,
        reader: Input,
        project: Project,
        source: Source,
        history: SourceHistory,
        changes: Changes,
        has_new_settings: bool,
    ) -> None:
        self._reader, self._layout, self._source = reader, project.layout, source
        self._history, self._changes, self._has_new_settings = history, changes, has_new_settings
        settled = [
            replace(known, is_settled=known.is_settled and not has_new_settings) for known in history.fields
        ]
        self._batch = Batch(reader.options, settled)
        self._load_ids = count(store.next_load_id(reader.db))
        self._pending: list[_Pending] = []
        self._kept = [self._keep(load, file) for load, file in changes.kept]
        self.fields: list[Field] = []
        self.retired = dict(changes.retired)
        self.notes = list(changes.notes)

    def run(self) -> list[Entry]:
        self._stand_by()
        for arrival in self._changes.new:
            self._read(arrival)
        new = [pending.part for pending in self._pending]
        if self._has_new_settings:
            self._rewrite(self._take_kept(lambda kept: kept.file is not None))
        self._settle()
        self._check_columns(new)
        for load, content_hash in self._changes.overwritten:
            self._succeed(load, content_hash)
        self._rewrite(self._take_kept(lambda kept: kept.is_cut or self._has_new_settings))
        self._settle()
        # All of a source's loads have the same columns and types, so that one view can read them.
        if _shape(self.fields) != _shape(self._history.fields):
            self._rewrite(self._take_kept(lambda _: True))
            self._settle()
        self._batch.finish()
        self._note_new_types()
        return [*map(self._entry, self._pending), *(self._copy(*pair) for pair in self._changes.copies)]

    def _settle(self) -> None:
        self.fields = self._batch.schema().fields
        if self._pending:
            # JSON may leave a key out of a whole file, so only all files together must have every column.
            headers = [known.column.header for known in self.fields]
            replace(self._reader, label=self._pending[0].load.file).check_headers(headers)

    def _keep(self, load: Load, file: Arrival | None) -> _Kept:
        witness = store.witness_from_json(load, self._batch.witness)
        return _Kept(load, file, witness, store.rows_path(self._layout, self._source.name, load.load_id))

    def _stand_by(self) -> None:
        self._batch.hear([] if self._has_new_settings else [kept.witness for kept in self._kept])

    def _take_kept(self, is_wanted: Callable[[_Kept], bool]) -> list[_Kept]:
        taken = [kept for kept in self._kept if is_wanted(kept)]
        self._kept = [kept for kept in self._kept if not is_wanted(kept)]
        self._stand_by()
        return taken

    def _add(
        self, load: Load, extract: Extract, witness: Witness | None = None, continues: int | None = None
    ) -> None:
        load = replace(load, load_id=next(self._load_ids))
        part = self._batch.add(replace(self._reader, label=load.file), extract, load.load_id, witness)
        self._pending.append(_Pending(load, part, continues))

    def _read(self, arrival: Arrival, loaded_at: datetime | None = None) -> None:
        extract = arrival.open()
        self._add(Load(0, arrival.name, arrival.content_hash, arrival.stamp, loaded_at=loaded_at), extract)

    def _rewrite(self, loads: list[_Kept]) -> None:
        """From the load's own rows where that loses nothing or the file is gone, and otherwise from the file."""
        families = {known.key: family_of(known.column.type) for known in self.fields}
        before = {known.key: family_of(known.column.type) for known in self._history.fields}
        is_lossy = any(family not in ("text", families.get(key, family)) for key, family in before.items())
        for kept in loads:
            self.retired[kept.load.load_id] = "replaced"
            if kept.file and (self._has_new_settings or is_lossy):
                self._read(kept.file, kept.load.loaded_at)
            else:
                load = replace(kept.load, stamp=kept.file.stamp if kept.file else kept.load.stamp)
                self._add(
                    load,
                    self._as_extract(kept),
                    None if self._has_new_settings else kept.witness,
                    load.load_id,
                )

    def _as_extract(self, kept: _Kept) -> Extract:
        stored = {
            known.key: (f"c{index}", known.column.type) for index, known in enumerate(self._history.fields)
        }
        cells = [stored.get(key, ("null::varchar", "VARCHAR")) for key in header_keys(kept.witness.headers)]
        names = "".join(f"{cell} as c{position}, " for position, (cell, _) in enumerate(cells))
        relation = f"(select {names} _line from {stored_rows([kept.rows])})"
        types = tuple(kind for _, kind in cells)
        return Extract(kept.witness.headers, types, relation, kept.load.rows_loaded, has_lines=True)

    def _succeed(self, load: Load, content_hash: str) -> None:
        """Settle what becomes of the rows that a file held before it was overwritten."""
        self.retired[load.load_id] = "replaced"
        rows = {p.load.content_hash: Rows(p.part.stored.path, self.fields) for p in self._pending}
        rows = {k.load.content_hash: Rows(k.rows, self._history.fields) for k in self._kept} | rows
        successors = [rows[alike] for alike in sorted(self._history.alike(content_hash)) if alike in rows]
        if not successors or not (self._source.time or self._source.start):
            return
        reader = replace(self._reader, label=load.file)

        def succession_of(kept: _Kept) -> Succession:
            return Succession(reader, self._source, Rows(kept.rows, self._history.fields), successors[0])

        latest = self._keep(load, None)
        succession = succession_of(latest)
        if not succession.is_comparable:
            self.notes.append(
                f"{load.file} changed along with its time column, and replaces its earlier rows."
            )
            return
        comparison = succession.compare()
        appends = succession.appends(comparison)
        if not appends:
            self.notes.append(comparison.replacement_note(load.file))
        earlier = self._take_kept(lambda kept: kept.load.file == load.file)
        for kept in [*earlier, latest] if appends else earlier:
            rest = succession_of(kept).rows_not_restated()
            if rest.row_count == kept.load.rows_loaded and kept is not latest:
                self._kept.append(kept)
            elif rest.row_count:
                cut = replace(kept.load, is_latest=False, rows_loaded=rest.row_count)
                self._kept.append(replace(kept, load=cut, rows=rest.path, is_cut=True))
            else:
                self.retired[kept.load.load_id] = "replaced"
        self._stand_by()

    def _last_day(self, part: Part) -> str:
        header = self._source.time or self._source.start
        if not header:
            return ""
        columns = [known.column for known in self.fields]
        return (part.stored.bound(f"c{columns.index(find_column(columns, header))}", "max") or "")[:10]

    def _check_columns(self, new: list[Part]) -> None:
        before = [self._keep(load, None) for load, _ in self._changes.overwritten] + self._kept
        loaded = (
            []
            if self._has_new_settings
            else [Dated(kept.witness, kept.load.last_time or "") for kept in before]
        )
        dated = [Dated(part.witness, self._last_day(part), part.extract.is_sparse) for part in new]
        check_columns(self._reader.options, self._source, loaded, dated)

    def _note_new_types(self) -> None:
        before = {f.key: family_of(f.column.type) for f in self._history.fields if f.is_settled}
        for known in [] if self._has_new_settings else self.fields:
            column = known.column
            if known.key in before and before[known.key] != family_of(column.type):
                self.notes.append(
                    f'{self._source.name}: "{column.header}" changed type, and is now {column.type}.'
                )

    def _entry(self, pending: _Pending) -> Entry:
        part = pending.part
        load = replace(
            pending.load,
            rows_loaded=part.stored.row_count,
            last_time=self._last_day(part) or None,
            witness=store.witness_to_json(part.witness),
        )
        return Entry(
            load, part.stored.path, part.rejects, [] if pending.continues else part.notes, pending.continues
        )

    def _copy(self, arrival: Arrival, original: str) -> Entry:
        load = Load(next(self._load_ids), arrival.name, arrival.content_hash, arrival.stamp)
        return store.copy_entry(load, original)


def _shape(fields: list[Field]) -> list[tuple[str, str]]:
    return [(known.key, known.column.type) for known in fields]
