"""Scoring the current customers with each target's champion, a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from liftmart_marts.modelling.evaluation import feature_meanings
from liftmart_marts.modelling.training import stored_model
from liftmart_warehouse.building import Build, Note, SqlTable, sql_check, sql_table
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

_BATCH_ROWS = 131_072


@dataclass(kw_only=True)
class Scores(SqlTable):
    """Python fills the temporary table `scored`, and marts/scores.sql ranks it."""

    def make(self, build: Build, recipe: str, logic: str) -> str | None:
        build.db.execute("""
            create or replace temp table scored (
                target varchar, customer_id varchar, cutoff_date date, score double, model varchar,
                model_id varchar, reason_1 varchar, reason_2 varchar, reason_3 varchar
            )
        """)
        for target in build.project.config.targets.values():
            _score(build, target)
            if not build.db.execute("from scored where target = ? limit 1", [target.name]).fetchall():
                text = f"{target.name}: nobody is subscribed or active at as_of, so nobody is scored. Check as_of."
                build.notes.append(Note(text, "warning"))
        version = super().make(build, recipe, logic)
        build.db.execute("drop table scored")
        return version


def scores_table(config: Config) -> Scores:
    table = Scores(**vars(sql_table("marts.scores", checks=[sql_check("scores_are_finite")])))
    table.reads = frozenset(
        f"{stem}{name}" for name in config.targets for stem in ("models.", "marts.candidates_")
    )
    return table


def current_customers(build: Build, target: Target, features: Sequence[str]) -> Iterator["pd.DataFrame"]:
    """The keys and features of the customers who are scored today, a batch at a time."""
    db, query = build.db, render("features/to_score.sql", target=target, features=features)
    db.execute(f"create or replace temp table to_score as {query}")
    [(count,)] = db.execute("select count(*) from to_score").fetchall()
    for start in range(0, count, _BATCH_ROWS):
        yield db.execute("from to_score where rowid >= ? and rowid < ?", [start, start + _BATCH_ROWS]).df()
    db.execute("drop table to_score")


def _score(build: Build, target: Target) -> None:
    champion, meanings = stored_model(build, target).champion, feature_meanings(build, target)
    source = {
        "target": target.name,
        "model": champion.name,
        "model_id": build.version(f"models.{target.name}"),
    }
    for rows in current_customers(build, target, champion.features):
        batch = rows[["customer_id", "cutoff_date"]].join(champion.reasons(rows, meanings))
        build.db.append("scored", batch.assign(score=champion.predict(rows), **source), by_name=True)
