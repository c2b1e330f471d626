"""What a campaign command works with: the publication, the campaigns' history, and the personal columns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from liftmart_marts.campaigns.history import prepare_campaign_history
from liftmart_marts.campaigns.published import has_table
from liftmart_marts.erasure import finish_erasure
from liftmart_marts.records import records
from liftmart_warehouse.building import Catalog
from liftmart_warehouse.database import Database
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.loading.history import expose, prepare_history, read_history
from liftmart_warehouse.names import free_name, match_key
from liftmart_warehouse.project import Project
from liftmart_warehouse.published import attach_published
from liftmart_warehouse.star.fields import Field, find_field, staged_fields
from liftmart_warehouse.store import locked, open_store
from liftmart_warehouse.templates import render

RUN_FIRST = "The warehouse is behind liftmart.toml. Bring it up to date with `liftmart run`, and try again."


@dataclass(frozen=True)
class Desk:
    """In `db`, every schema but the private ones is that of the published file, which is what the user saw."""

    project: Project
    db: Database
    catalog: Catalog
    personal: dict[str, list[Field]] = field(default_factory=dict)
    """The personal columns of `people`, each with the fields behind it. `gather_people` fills it."""

    @property
    def published_columns(self) -> list[str]:
        return [column.name for column in self.catalog.columns("marts.customer_360")]

    def campaign(self, name: str) -> dict[str, Any]:
        """Its row of `history.campaigns`."""
        rows = records(self.db.execute("from history.campaigns where lower(campaign) = lower(?)", [name]))
        if not rows:
            known = [name for (name,) in self.db.execute("select campaign from history.campaigns").fetchall()]
            raise ProjectError(f'liftmart has drawn no campaign "{name}". {closest(name, known)}')
        return rows[0]

    def portable(self, path: Path) -> str:
        """A file's path for the history, which holds when the project's folder moves."""
        root, whole = self.project.layout.root, path.resolve()
        return str(whole.relative_to(root) if whole.is_relative_to(root) else whole)

    def has(self, table: str) -> bool:
        return has_table(self.db, table)


@contextmanager
def open_desk(project: Project, say: Callable[[str], None]) -> Iterator[Desk]:
    with locked(project.layout, say):
        finish_erasure(project)
        with open_store(project) as db:
            prepare_history(db)
            prepare_campaign_history(db)
            attach_published(db, project.layout.root)
            db.execute("set search_path = 'warehouse.main,store.history,stage.raw,stage.staging'")
            yield Desk(project, db, Catalog(db))


def gather_people(desk: Desk) -> None:
    """Fill the temporary table `people`."""
    config, personal, id_fields, holders = desk.project.config, desk.personal, [], []
    try:
        taken = {"real_id", *desk.published_columns}
        for source in [*config.with_role("customers"), *config.facts]:
            # The view names its files in full, and the folder may have moved since the last run.
            if (history := read_history(desk.db, source.name)).active:
                expose(desk.db, desk.project.layout, history)
            fields = [own for own in staged_fields(desk.catalog, config, source) if own.is_personal]
            if config.hides_ids and source.customer:
                id_fields.append(find_field(fields, source.customer, f"{source.where}.customer"))
                fields.remove(id_fields[-1])
            holders += [(source, fields)] if fields else []
            for own in fields:
                personal.setdefault(free_name(own.name, taken, source.name), []).append(own)
        query = render("campaigns/people.sql", id_fields=id_fields, holders=holders, personal=personal)
        desk.db.execute(f"create temp table people as {query}")
    except (duckdb.CatalogException, duckdb.BinderException):
        raise ProjectError(RUN_FIRST) from None


def find_name(typed: str, names: list[str]) -> str | None:
    """The column that a user means by its name in the warehouse, or by its header."""
    return typed if typed in names else next((n for n in names if match_key(n) == match_key(typed)), None)
