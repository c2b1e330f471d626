"""The campaigns as the published warehouse has them. Light, as it takes no lock and loads no statistics."""

from pathlib import Path
from typing import Any

from liftmart_marts.records import Record, records
from liftmart_warehouse.database import Database
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.published import open_published
from liftmart_warehouse.templates import render


def list_campaigns(folder: Path) -> tuple[list[str], list[tuple[Any, ...]]]:
    with _open(folder, "marts.campaigns") as db:
        found = db.execute(
            render("campaigns/overview.sql", has_results=has_table(db, "marts.campaign_results"))
        )
        return [column[0] for column in found.description], found.fetchall()


def read_out(folder: Path, name: str, target: str | None) -> list[Record]:
    """A campaign's results, each followed by its deciles. The target that it was drawn for comes first."""
    with _open(folder, "marts.campaign_results") as db:
        known = dict(db.execute("select campaign, is_cancelled from marts.campaigns").fetchall())
        spelt = name if name in known else next((k for k in known if k.casefold() == name.casefold()), None)
        if spelt is None:
            raise ProjectError(
                f'The warehouse has no campaign "{name}". {closest(name, known)} One that is newer than the '
                "warehouse appears with the next `liftmart run`."
            )
        query = render("campaigns/readout.sql", has_deciles=has_table(db, "marts.campaign_deciles"))
        results = records(db.execute(query, {"campaign": spelt}))
    if not results:
        cause = "was cancelled" if known[spelt] else "has no target, or nobody who was contacted"
        raise ProjectError(f'The campaign "{spelt}" {cause}, so there is nothing to read out.')
    targets = [record["target"] for record in results]
    if target is not None and target not in targets:
        raise ProjectError(f'--target: "{spelt}" has no result for "{target}". {closest(target, targets)}')
    return [record for record in results if target in (None, record["target"])]


def _open(folder: Path, table: str) -> Database:
    db = open_published(folder)
    if not has_table(db, table):
        db.close()
        raise ProjectError(
            f"The warehouse has no {table}. It needs a target in liftmart.toml, and a `liftmart run`."
        )
    return db


def has_table(db: Database, table: str) -> bool:
    return bool(db.execute("from meta.tables where table_name = ?", [table]).fetchall())
