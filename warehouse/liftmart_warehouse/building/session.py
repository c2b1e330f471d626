"""A run from start to finish: the lock, the store, its line in the history, and faults of the machine."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import duckdb

from liftmart_warehouse import VERSION
from liftmart_warehouse.building.context import Build, digest, now
from liftmart_warehouse.building.plan import Plan
from liftmart_warehouse.errors import full_disk_explained
from liftmart_warehouse.loading import prepare_history
from liftmart_warehouse.project import Project
from liftmart_warehouse.store import discard_derived, open_store


@contextmanager
def open_build(
    project: Project,
    plan: Plan,
    run_id: str,
    *,
    say: Callable[[str], None] = lambda _: None,
    full_refresh: bool = False,
    may_retrain: bool = True,
) -> Iterator[Build]:
    """The caller holds the lock."""
    with full_disk_explained():
        _enforce_privacy(project)
        if full_refresh:
            discard_derived(project.layout)
        with open_store(project) as db:
            prepare_history(db)
            build = Build(project, plan, db, run_id, say, may_retrain)
            db.execute("set variable run_id = ?", [run_id])
            db.execute("set variable run_started_at = ?", [build.started_at])
            # If the process is killed, this line stays as it is.
            db.execute(
                "insert or replace into history.runs values (?, ?, null, 'interrupted', ?)",
                [run_id, build.started_at, VERSION],
            )
            try:
                yield build
            except Exception as error:
                if str(error) == "Query interrupted":
                    # DuckDB's way of passing on Ctrl-C.
                    raise KeyboardInterrupt from None
                with suppress(duckdb.Error):
                    db.rollback()
                with suppress(duckdb.Error):
                    _finish(build, "failed")
                raise
            _finish(build, "published")


def _finish(build: Build, status: str) -> None:
    build.db.execute(
        "update store.history.runs set status = ?, finished_at = ? where run_id = ?",
        [status, now(), build.run_id],
    )


def _enforce_privacy(project: Project) -> None:
    """A column that has just become personal is still in the bytes of the old files, and in the models."""
    layout = project.layout
    personal = digest(
        sorted((s.name, sorted(s.personal)) for s in project.config.sources.values() if s.personal)
    )
    marker = layout.private / "personal"
    if not marker.exists() or marker.read_text() != personal:
        discard_derived(layout)
        shutil.rmtree(layout.models, ignore_errors=True)
        marker.write_text(personal)
