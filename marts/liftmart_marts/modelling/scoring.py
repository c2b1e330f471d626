"""Scoring the current customers with each target's champion, a batch at a time."""

from dataclasses import dataclass

from liftmart_marts.modelling.evaluation import feature_meanings
from liftmart_marts.modelling.training import stored_model
from liftmart_warehouse.building import Build, SqlTable, sql_check, sql_table
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.templates import render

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
        version = super().make(build, recipe, logic)
        build.db.execute("drop table scored")
        return version


def scores_table(config: Config) -> Scores:
    table = Scores(**vars(sql_table("marts.scores", checks=[sql_check("scores_are_finite")])))
    table.reads = frozenset(
        f"{stem}{name}" for name in config.targets for stem in ("models.", "marts.candidates_")
    )
    return table


def _score(build: Build, target: Target) -> None:
    db, champion = build.db, stored_model(build, target).trained.champion
    meanings = feature_meanings(build, target)
    query = render("features/to_score.sql", target=target, features=champion.features)
    db.execute(f"create or replace temp table to_score as {query}")
    [(count,)] = db.execute("select count(*) from to_score").fetchall()
    for start in range(0, count, _BATCH_ROWS):
        rows = db.execute("from to_score where rowid >= ? and rowid < ?", [start, start + _BATCH_ROWS]).df()
        batch = rows[["customer_id", "cutoff_date"]].join(champion.reasons(rows, meanings))
        model_id = build.version(f"models.{target.name}")
        db.register(
            "batch",
            batch.assign(
                target=target.name, score=champion.predict(rows), model=champion.name, model_id=model_id
            ),
        )
        db.execute("insert into scored by name from batch")
        db.unregister("batch")
    db.execute("drop table to_score")
