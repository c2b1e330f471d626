"""Telling, without opening a database, that a run would find nothing new."""

from datetime import UTC, datetime
from hashlib import sha256

from liftmart_warehouse import VERSION
from liftmart_warehouse.loading import source_stamp
from liftmart_warehouse.project import Project


def inputs_stamp(project: Project, *, may_retrain: bool) -> str | None:
    """Covers all that a run reads. None if a source is a server, where only reading it can tell."""
    sources = project.config.sources.values()
    stamps = [source_stamp(project, source) for source in sources]
    if None in stamps:
        return None
    queries = [
        (str(path), path.read_bytes()) for path in sorted(project.layout.user_sql.rglob("*.[sS][qQ][lL]"))
    ]
    today = datetime.now(UTC).date() if any(source.freshness for source in sources) else None
    return sha256(repr((VERSION, project.config, stamps, queries, today, may_retrain)).encode()).hexdigest()


def is_up_to_date(project: Project, stamp: str | None) -> bool:
    marker = project.layout.up_to_date
    return stamp is not None and marker.exists() and marker.read_text() == _with_outputs(project, stamp)


def mark_up_to_date(project: Project, stamp: str | None) -> None:
    """Whoever takes the write lock next removes the mark."""
    if stamp is not None:
        project.layout.up_to_date.write_text(_with_outputs(project, stamp))


def _with_outputs(project: Project, stamp: str) -> str:
    layout = project.layout
    outputs = (layout.warehouse, layout.warehouse.with_suffix(".duckdb.wal"), layout.report)
    return repr((stamp, [path.exists() and path.stat().st_mtime_ns for path in outputs]))
