"""The campaigns and past scores in the private store, which outlive every rebuild."""

from liftmart_warehouse.building import Catalog, digest
from liftmart_warehouse.database import Database
from liftmart_warehouse.templates import render


def prepare_campaign_history(db: Database) -> None:
    db.execute(render("campaigns/history.sql"))


def history_stamp(catalog: Catalog, *queries: str) -> dict[str, str]:
    """A template's `stamp`. The history is no part of the graph, so a recipe must show that it changed."""

    def stamp(db: Database) -> str:
        prepare_campaign_history(db)
        return digest([db.execute(query).fetchall() for query in queries])

    return {"stamp": catalog.ask(queries, stamp, "")}
