"""Erasing customers from every file that liftmart keeps.

The request is written down first, and removed last. Every step can be repeated, so whoever next takes the
project's lock finishes an erasure that was cut short.
"""

import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb

from liftmart_marts.campaigns.history import prepare_campaign_history
from liftmart_marts.run_logs import scrub_run_logs
from liftmart_warehouse.database import Database
from liftmart_warehouse.disk import put_in_place
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import Layout
from liftmart_warehouse.loading import erase_customers, normal_id, prepare_history
from liftmart_warehouse.loading.erasure import row_identity
from liftmart_warehouse.loading.history import SourceHistory, read_history, rows_path
from liftmart_warehouse.names import literal
from liftmart_warehouse.project import Project
from liftmart_warehouse.reading.stored import stored_rows
from liftmart_warehouse.store import discard_derived, locked, open_store
from liftmart_warehouse.templates import render

_GENERATED_ID = re.compile(r"([0-9a-f]{12})-\d+")


@dataclass(frozen=True)
class _Request:
    identities: list[str]
    """As the loader knows them: an id or, where the source has none, a digest of the row."""
    names: list[str]
    """Every id that they have had in the warehouse."""
    families: list[str]
    """The stems of the generated ids."""


@dataclass(frozen=True)
class Erasure:
    rows: dict[str, int]
    """Erased from each source."""
    unknown: list[int]
    """The places, from 1, of the ids that no loaded row had."""
    lists: list[str]
    """The exported lists of the campaigns that contacted any of them."""
    has_generated_ids: bool


def forget(project: Project, ids: Sequence[str], say: Callable[[str], None] = lambda _: None) -> Erasure:
    """Afterwards there is no warehouse, report or model until the next run."""
    given = [normal_id(text) for text in ids]
    if not all(given):
        raise ProjectError("An id is blank. Nothing was erased.")
    with locked(project.layout, say):
        finish_erasure(project)
        with open_store(project) as db:
            prepare_history(db)
            prepare_campaign_history(db)
            request, found = _identify(db, project, given)
            lists = db.execute(render("campaigns/lists_naming.sql"), {"ids": request.names}).fetchall()
        _write_down(project.layout, request)
        rows = _carry_out(project, request)
    unknown = [place for place, name in enumerate(given, start=1) if name not in found]
    return Erasure(rows, unknown, [path for (path,) in lists], bool(request.families))


def finish_erasure(project: Project) -> None:
    """The caller holds the lock, and has not opened the store."""
    if (pending := _pending(project.layout)).exists():
        _carry_out(project, _Request(**json.loads(pending.read_text())))


def _pending(layout: Layout) -> Path:
    return layout.private / "erasing.json"


def _write_down(layout: Layout, request: _Request) -> None:
    draft = layout.scratch / "erasing.json"
    draft.write_text(json.dumps(asdict(request)))
    put_in_place(draft, _pending(layout))


def _identify(db: Database, project: Project, given: list[str]) -> tuple[_Request, set[str]]:
    """What the ids stand for, and which of them any row has. An id may be the hash that is published for it."""
    identities, found, generated = set(given), set(), set()
    for history in _histories(db):
        rows = stored_rows(rows_path(project.layout, history.name, load.load_id) for load in history.active)
        source = project.config.sources.get(history.name)
        if history.customer_key:
            query = render("campaigns/find_ids.sql", rows=rows, identity=row_identity(history))
            pairs = db.execute(query, {"ids": given}).fetchall()
        elif source and source.role == "customers":
            pairs = _find_generated(db, history, rows, given)
            generated |= {name for _, name in pairs}
        else:
            continue
        identities |= {identity for identity, _ in pairs}
        found |= {name for pair in pairs for name in pair}
    hashes = db.execute(render("campaigns/hashed_ids.sql"), {"ids": sorted(identities)}).fetchall()
    families = sorted({name.partition("-")[0] for name in generated})
    return _Request(sorted(identities), sorted(identities.union(*hashes)), families), found


def _histories(db: Database) -> Iterator[SourceHistory]:
    for (name,) in db.execute("select source from history.sources order by source").fetchall():
        if (history := read_history(db, name)).active:
            yield history


def _find_generated(
    db: Database, history: SourceHistory, rows: str, given: list[str]
) -> list[tuple[str, ...]]:
    if not any(map(_GENERATED_ID.fullmatch, given)):
        return []
    query = render(
        "campaigns/find_generated.sql", rows=rows, identity=row_identity(history), source=history.name
    )
    try:
        pairs = db.execute(query, {"ids": given}).fetchall()
    except duckdb.CatalogException:
        pairs = [(None, None)]
    if any(identity is None for identity, _ in pairs):
        raise ProjectError(
            f"{history.name} has no id column, and only a run gives its rows their ids. Nothing was erased. "
            "Use `liftmart run`, and try again."
        )
    return pairs


def _carry_out(project: Project, request: _Request) -> dict[str, int]:
    layout = project.layout
    # What others can read goes first, and stays away if the rest, or the next run, fails.
    for path in (
        layout.warehouse,
        Path(f"{layout.warehouse}.wal"),
        layout.report,
        layout.private / "stray.wal",
    ):
        path.unlink(missing_ok=True)
    discard_derived(layout)
    if layout.models.exists():
        shutil.rmtree(layout.models)
    rewritten = layout.scratch / "rewritten.duckdb"
    with open_store(project) as db:
        rows = erase_customers(db, project, request.identities)
        prepare_campaign_history(db)
        db.execute(
            "create temp table forgotten as select unnest(?::varchar[]) as name, unnest(?::varchar[]) as family",
            [request.names, request.families],
        )
        db.execute(render("campaigns/erase.sql"))
        # A deleted value stays in a database's bytes, so the store moves to a new file. Detaching empties its log.
        db.execute(f"attach {literal(rewritten)} as rewritten; copy from database store to rewritten")
        db.execute("use memory; checkpoint store; detach store; detach rewritten")
    put_in_place(rewritten, layout.store)
    discard_derived(layout)
    shutil.rmtree(layout.scratch)
    scrub_run_logs(layout, request.names)
    _pending(layout).unlink()
    return rows
