"""Replacing warehouse.duckdb in one step, so that readers see the old publication or the new one."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from liftmart_warehouse.building import Build, Table
from liftmart_warehouse.disk import put_in_place


@dataclass(kw_only=True)
class Publication(Table):
    name: str = "published.warehouse"
    description: str = "warehouse.duckdb: a read-only copy of the finished tables, replaced in one step."
    is_closing: bool = True
    is_relation: bool = False

    def recipe(self, build: Build) -> str:
        return ""

    def make(self, build: Build, recipe: str, logic: str) -> None:
        layout = build.project.layout
        # A copy of an open database can miss what is still in its log.
        build.db.execute("checkpoint work; use stage; detach work")
        build.db.execute("set search_path = 'stage.state,store.history'")
        copy = Path(shutil.copyfile(layout.work, layout.scratch / layout.warehouse.name))
        stray_log = Path(f"{layout.warehouse}.wal")
        if stray_log.exists():
            stray_log.replace(layout.private / "stray.wal")
        # Read-only, as an analyst who wrote to it would leave a log that the next publication cannot use.
        put_in_place(copy, layout.warehouse, mode=0o444)
        for finish in build.after_publishing:
            finish()
