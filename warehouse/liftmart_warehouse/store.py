"""Opening the private databases for writing, one process at a time."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import filelock

from liftmart_warehouse.database import Database, in_memory
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import FORMAT_VERSION, Layout
from liftmart_warehouse.names import literal
from liftmart_warehouse.project import Project


def make_private_folder(layout: Layout) -> None:
    """Also refuses a store of another format, before anything in it is touched."""
    layout.private.mkdir(mode=0o700, exist_ok=True)
    _check_format(layout)
    layout.private.chmod(0o700)
    ignore = layout.private / ".gitignore"
    if not ignore.exists():
        ignore.write_text("*\n")


@contextmanager
def locked(layout: Layout, say: Callable[[str], None] = lambda _: None) -> Iterator[None]:
    """Hold the project's one write lock. The system releases it if the process dies."""
    make_private_folder(layout)
    lock = filelock.FileLock(layout.private / "lock", mode=0o600)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        say("Another run is writing to this project. Waiting for it to finish.")
        lock.acquire(poll_interval=0.2)
    with ExitStack() as stack:
        stack.callback(lock.release)
        stack.callback(_keep_private, layout)
        layout.up_to_date.unlink(missing_ok=True)
        yield


@contextmanager
def open_store(project: Project) -> Iterator[Database]:
    """One connection to the store, the stage and the next publication. The caller holds the lock.

    A table is named by its schema alone: `history` is in the store, `raw`, `staging` and `state` are in the
    stage, and every other schema is published. One transaction can write to only one of the three.
    """
    layout, config = project.layout, project.config
    shutil.rmtree(layout.scratch, ignore_errors=True)
    for folder in (layout.scratch, layout.raw, layout.models):
        folder.mkdir(mode=0o700, exist_ok=True)
    threads = {"threads": config.threads} if config.threads else {}
    with in_memory(
        config.timezone, memory_limit=config.memory_limit, temp_directory=layout.scratch / "spill", **threads
    ) as db:
        _attach(db, layout)
        salt = db.execute("select salt from history.secrets").fetchall()[0][0]
        db.execute("set variable salt = ?", [salt])
        yield db


def discard_derived(layout: Layout) -> None:
    """Delete what a run can rebuild. A new file is also the only way to clear old values from its bytes."""
    # The stage goes first, as it holds the record of what is up to date.
    for path in (layout.stage, layout.work):
        Path(f"{path}.wal").unlink(missing_ok=True)
        path.unlink(missing_ok=True)


def _attach(db: Database, layout: Layout) -> None:
    for name, path, options in (
        ("store", layout.store, ""),
        ("stage", layout.stage, ""),
        # Most BI tools embed DuckDB 1.x, which cannot open the default format of 2.0.
        ("work", layout.work, "(storage_version 'v1.0.0')"),
    ):
        if not path.exists():
            _create(db, path, options)
        db.execute(f"attach {literal(path)} as {name} {options}")
    db.execute("""
        create schema if not exists store.history;
        create schema if not exists stage.raw;
        create schema if not exists stage.staging;
        create schema if not exists stage.state;
        create table if not exists store.history.secrets as select gen_random_uuid()::varchar as salt;
        set search_path = 'work.main,store.history,stage.raw,stage.staging,stage.state';
    """)


def _create(db: Database, path: Path, options: str) -> None:
    """Under another name first, because a database whose header was cut short cannot be opened."""
    fresh = path.parent / "scratch" / path.name
    db.execute(f"attach {literal(fresh)} as fresh {options}; detach fresh")
    fresh.replace(path)


def _check_format(layout: Layout) -> None:
    marker = layout.private / "format"
    stated = marker.read_text().strip() if marker.exists() else ""
    if not stated:
        marker.write_text(f"{FORMAT_VERSION}\n")
    elif stated != str(FORMAT_VERSION):
        raise ProjectError(
            f"{layout.private} has format version {stated}, and this liftmart reads version "
            f"{FORMAT_VERSION}. Upgrade liftmart. Nothing was changed."
        )


def _keep_private(layout: Layout) -> None:
    """DuckDB creates files under the process's umask, which a library should leave alone."""
    # Not the models: closing one that had been open to others would make it look trustworthy.
    for path in (*layout.private.iterdir(), *layout.raw.rglob("*")):
        if path != layout.models and path.exists() and path.stat().st_mode & 0o077:
            path.chmod(0o700 if path.is_dir() else 0o600)
