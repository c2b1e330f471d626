"""Refusing a list while a source may hold an opt-out that the published warehouse lacks."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from liftmart_marts.campaigns.desk import Desk
from liftmart_warehouse.config import Source
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.loading.arrivals import compare, find_arrivals
from liftmart_warehouse.loading.history import read_history
from liftmart_warehouse.loading.settings import read_options
from liftmart_warehouse.reading.extract import Input
from liftmart_warehouse.templates import render


def require_current(desk: Desk, tables: Collection[str]) -> None:
    """Every source behind the tables must be as it was published."""
    behind = desk.db.execute(render("campaigns/sources_behind.sql"), {"tables": list(tables)}).fetchall()
    sources = [source for source in desk.project.config.sources.values() if (source.name,) in behind]
    if changed := [source.name for source in sources if not _is_published(desk, source)]:
        raise ProjectError(
            f"{', '.join(changed)}: this may have changed since the warehouse was published, so the list could "
            "hold somebody who has opted out. No list was written. Use `liftmart run`, and try again. For a "
            "source that never stands still, or is on Spark, add --as-of-last-run straight after the run."
        )


def _is_published(desk: Desk, source: Source) -> bool:
    if source.is_summed:
        # Only Spark can read its files.
        return False
    history = read_history(desk.db, source.name)
    # A run that failed may have loaded more than it published.
    query = "select load_id from meta.loads where source = ? and status = 'active' order by load_id"
    if desk.db.execute(query, [source.name]).fetchall() != [(load.load_id,) for load in history.active]:
        return False
    project = desk.project
    with tempfile.TemporaryDirectory(dir=project.layout.scratch) as scratch:
        reader = Input(desk.db, source.name, read_options(project.config, source), Path(scratch))
        return compare(project, source, history, find_arrivals(project, source, reader)).is_empty
