"""What has become of a source's files since the last run: which are new, changed, copied, moved or gone."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from liftmart_warehouse.config import Source
from liftmart_warehouse.loading.files import content_hash, file_stamp, is_configured, list_files, source_stamp
from liftmart_warehouse.loading.history import Load, SourceHistory
from liftmart_warehouse.project import Project
from liftmart_warehouse.reading.databases import expand_url, open_database
from liftmart_warehouse.reading.extract import Extract, Input
from liftmart_warehouse.reading.formats import open_file
from liftmart_warehouse.reading.text import unpack


@dataclass
class Arrival:
    """A file or a table as it is now. It is opened only if its stamp is new or its rows are needed."""

    source: Input
    stamp: str
    path: Path | None = None
    url: str = field(default="", repr=False)
    root: Path = Path()
    content_hash: str = ""
    _content: Path | Extract | None = None

    @property
    def name(self) -> str:
        return self.source.label

    def fetch(self) -> Path | Extract:
        if self._content is None and self.path:
            self._content = unpack(self.source, self.path)
            self.content_hash = self.content_hash or content_hash(self._content)
        elif self._content is None:
            self._content, self.content_hash = open_database(self.source, self.url, self.root)
        return self._content

    def open(self) -> Extract:
        content = self.fetch()
        return content if isinstance(content, Extract) else open_file(self.source, content)

    def check_unchanged(self) -> None:
        if self.path and file_stamp(self.path) != self.stamp:
            raise self.source.error(
                "changed while it was being read, so nothing was loaded. Run again once it is fully written."
            )


@dataclass
class Changes:
    new: list[Arrival] = field(default_factory=list)
    copies: list[tuple[Arrival, str]] = field(default_factory=list)
    """Each with the name of the file that it repeats."""
    kept: list[tuple[Load, Arrival | None]] = field(default_factory=list)
    """Each with its file, if that is still there."""
    overwritten: list[tuple[Load, str]] = field(default_factory=list)
    """Each with the hash of its file's new content."""
    retired: dict[int, str] = field(default_factory=dict)
    stamps: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.new or self.copies or self.overwritten or self.retired)


def find_arrivals(project: Project, source: Source, reader: Input) -> list[Arrival]:
    if source.url and source.table:
        url = expand_url(source.url, reader.options)
        stamp = source_stamp(project, source) or ""
        return [Arrival(replace(reader, label=source.table), stamp, url=url, root=project.layout.root)]
    return [
        Arrival(replace(reader, label=name), file_stamp(path), path)
        for name, path in list_files(project, source).items()
    ]


def compare(project: Project, source: Source, history: SourceHistory, arrivals: list[Arrival]) -> Changes:
    latest = {load.file: load for load in history.loads if load.is_latest}
    for arrival in arrivals:
        known = latest.get(arrival.name)
        if known and arrival.stamp and known.stamp == arrival.stamp:
            arrival.content_hash = known.content_hash
    with ThreadPoolExecutor(project.config.threads or os.cpu_count()) as pool:
        # Unpacking and hashing release the interpreter's lock. A lone table stays here, where Ctrl-C stops it.
        unknown = [arrival for arrival in arrivals if not arrival.content_hash]
        list(pool.map(Arrival.fetch, unknown) if len(unknown) > 1 else map(Arrival.fetch, unknown))
    holders = _holders(history, arrivals)
    by_name = {arrival.name: arrival for arrival in arrivals}
    changes = Changes()
    for load in history.loads:
        _place_load(project, source, load, by_name.get(load.file), holders, changes)
    stays = {load.file for load in history.loads if load.is_latest and load.load_id not in changes.retired}
    stays -= {load.file for load, _ in changes.overwritten}
    for arrival in arrivals:
        if arrival.name not in stays and holders[arrival.content_hash] == arrival.name:
            changes.new.append(arrival)
        elif arrival.name not in stays:
            changes.copies.append((arrival, holders[arrival.content_hash]))
    return changes


def precedence(name: str) -> tuple[int, str]:
    """Of files with the same rows the one with the shortest name is loaded, whichever came first."""
    return len(name), name


def _holders(history: SourceHistory, arrivals: list[Arrival]) -> dict[str, str]:
    """By content hash, the file whose load holds those rows or is to."""
    holders: dict[str, str] = {}
    for arrival in sorted(arrivals, key=lambda arrival: precedence(arrival.name), reverse=True):
        holders |= dict.fromkeys(history.alike(arrival.content_hash), arrival.name)
    for load in history.active:
        if not load.is_latest and holders.get(load.content_hash) not in (None, load.file):
            holders |= dict.fromkeys(history.alike(load.content_hash), f"an earlier {load.file}")
    return holders


def _place_load(
    project: Project,
    source: Source,
    load: Load,
    file: Arrival | None,
    holders: dict[str, str],
    changes: Changes,
) -> None:
    holder = holders.get(load.content_hash)
    is_same = file is not None and file.content_hash == load.content_hash
    if file and is_same and load.is_latest and file.stamp != load.stamp:
        changes.stamps[load.load_id] = file.stamp
    if load.status == "duplicate":
        if file and (not is_same or holder == load.file):
            changes.retired[load.load_id] = "replaced"
    elif not load.is_latest:
        changes.kept.append((load, None))
    elif holder not in (None, load.file):
        changes.retired[load.load_id] = "replaced"
        if file and not is_same:
            changes.notes.append(
                f"{holder} is a copy of what {load.file} held before it changed, and is now loaded beside it. "
                "If its rows are out of date, take it out of the source's path."
            )
    elif file and not is_same:
        changes.overwritten.append((load, file.content_hash))
    elif file is None and _is_left_out(project, source, load):
        changes.retired[load.load_id] = "dropped"
        changes.notes.append(f"{load.file} is no longer part of this source, so its rows were dropped.")
    else:
        changes.kept.append((load, file))


def _is_left_out(project: Project, source: Source, load: Load) -> bool:
    """The settings no longer name it, and dropping it loses no history that could not be read again."""
    is_dated = bool(source.time or source.start)
    can_return = bool(source.url) or (project.layout.root / load.file).is_file()
    return not is_configured(project, source, load.file) and (can_return or not is_dated)
