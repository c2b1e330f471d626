"""A source as an asset: loading what is new."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import uuid4

from liftmart_warehouse.building import Build, Note, Table
from liftmart_warehouse.config import Source
from liftmart_warehouse.loading import Loaded, load_source, source_stamp


@dataclass(kw_only=True)
class RawTable(Table):
    source: Source
    _loaded: Loaded | None = field(default=None, repr=False)

    def recipe(self, build: Build) -> str:
        config = build.project.config
        joined = [join for join in config.joins if join.source == self.source.name]
        stamp = source_stamp(build.project, self.source) or uuid4().hex
        return repr((self.source, config.timezone, joined, str(build.project.layout.root), stamp))

    def logic(self, build: Build, recipe: str) -> str:
        # A load whose rows or typing change gets a new id, so the partitions of the others still hold.
        return self.name

    def make(self, build: Build, recipe: str, logic: str) -> str:
        self._loaded = load_source(build.db, build.project, self.source)
        build.notes.extend(map(Note, self._loaded.notes))
        return self._loaded.version

    def details(self, build: Build) -> Mapping[str, object]:
        figures = ("files_read", "rows_read", "rows_loaded", "rows_rejected")
        return {figure: getattr(self._loaded, figure) for figure in figures} if self._loaded else {}


def raw_table(source: Source) -> RawTable:
    place = ", ".join(source.path) or f"the table {source.table}"
    return RawTable(
        name=f"raw.{source.name}",
        description=source.description or f"The typed rows of {place}, each with its file and line.",
        origin=source.origin,
        source=source,
    )
