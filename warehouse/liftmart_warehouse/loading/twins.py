"""Files that hold the same rows in other bytes: saved again with another encoding, delimiter or format."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from liftmart_warehouse.config import Source
from liftmart_warehouse.database import Database
from liftmart_warehouse.layout import Layout
from liftmart_warehouse.loading.arrivals import Arrival, precedence
from liftmart_warehouse.loading.history import Entry, Load, SourceHistory, copy_entry, next_load_id, rows_path
from liftmart_warehouse.reading.columns import find_column
from liftmart_warehouse.reading.stored import stored_rows
from liftmart_warehouse.templates import render


@dataclass
class Sifted:
    """What to commit, once each set of twins is down to one load."""

    entries: list[Entry]
    retired: dict[int, str] = field(default_factory=dict)
    twins: list[tuple[str, str]] = field(default_factory=list)


def set_twins_aside(
    db: Database,
    layout: Layout,
    source: Source,
    history: SourceHistory,
    entries: Sequence[Entry],
    arrivals: Sequence[Arrival],
) -> Sifted:
    """`history` holds the loads that stay, whose files have the same columns as those of the entries."""
    paths = {load: rows_path(layout, source.name, load.load_id) for load in history.active}
    paths |= {entry.load: entry.rows for entry in entries if entry.rows}
    by_id = {entry.load.load_id: entry for entry in entries}
    load_ids = count(max(next_load_id(db), max(by_id, default=0) + 1))
    stamps = {arrival.name: arrival.stamp for arrival in arrivals}
    sifted = Sifted([])
    new = {entry.load for entry in entries}
    for twins in _find_twins(db, source, history, paths, new):
        if any(load.is_latest and load.file in stamps for load in twins):
            # A file that is archived as it is overwritten hands its rows to the archive.
            for load in [load for load in twins if load in new and not load.is_latest]:
                twins.remove(load)
                del by_id[load.load_id]
        # Rows kept from an overwritten file stay, and those of a file that is gone move to one that is there.
        first, *others = sorted(twins, key=lambda t: (t.is_latest, t.file not in stamps, precedence(t.file)))
        original = first.file if first.is_latest else f"an earlier {first.file}"
        for load in (load for load in others if load.is_latest):
            if by_id.pop(load.load_id, None) is None:
                sifted.retired[load.load_id] = "replaced"
            if load.file in stamps:
                copy = replace(load, load_id=next(load_ids), stamp=stamps[load.file])
                by_id[copy.load_id] = copy_entry(copy, original)
            sifted.twins.append((load.content_hash, first.content_hash))
    sifted.entries = list(by_id.values())
    return sifted


def _find_twins(
    db: Database, source: Source, history: SourceHistory, paths: dict[Load, Path], new: set[Load]
) -> list[list[Load]]:
    """By row count, then by one column and only then by all, so that files that differ cost next to nothing."""

    def alike(marks: Iterable[tuple[Load, object]]) -> list[list[Load]]:
        groups = defaultdict(list)
        for load, mark in marks:
            groups[load.rows_loaded, mark].append(load)
        return [group for group in groups.values() if len(group) > 1 and not new.isdisjoint(group)]

    columns, time = history.columns, source.time or source.start
    cells = [f"c{index}" for index in range(len(columns))]
    telling = cells[columns.index(find_column(columns, time)) if time else 0]
    groups = alike((load, None) for load in paths if load.rows_loaded)
    # Of two rows with one key the later wins, so under a key their order is part of what a file says.
    for compared, keeps_order in (([telling], False), (cells, bool(source.key))):
        if loads := [load for group in groups for load in group]:
            rows = stored_rows(paths[load] for load in loads)
            query = render("loading/row_digests.sql", rows=rows, cells=compared, keeps_order=keeps_order)
            groups = alike((loads[index], digest) for index, digest in db.execute(query).fetchall())
    return groups
