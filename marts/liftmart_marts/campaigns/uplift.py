"""Whom contact changes, for each target that has an experiment to learn from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from liftmart_analytics.errors import InputError
from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.declared import TARGET, Columns, declared_table, interval
from liftmart_marts.modelling.scoring import current_customers
from liftmart_marts.targets.screen import read_features
from liftmart_warehouse.building import Build, Note, SqlTable, Table, digest, sql_table
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

    from liftmart_analytics.campaigns.uplift import UpliftModel

_FOLDS = 3
_MOST_FEATURES = 30
_FEWEST_IN_ARM = 200
_FEWEST_CASES = 100

_PREDICTIONS: Columns = {
    **TARGET,
    "campaign": ("varchar", "The campaign's name."),
    "customer_id": ("varchar", "The customer's id, as text."),
    "fold": ("integer", "All of a customer's rows are in one fold."),
    "is_treated": ("boolean", "The customer was in any arm but the control."),
    "actual": ("double", "The outcome."),
    "uplift": ("double", "The benefit of contact, as predicted from the other folds."),
}
_SUMMARY: Columns = {
    **TARGET,
    "campaign_count": ("bigint", "The campaigns that it learned from."),
    "treated_count": ("bigint", "Their contacted rows."),
    "control_count": ("bigint", "Their control rows."),
    **interval(
        "qini_area", "The gain per customer from choosing by uplift and not at random, over all depths."
    ),
    "p_value": ("double", "The chance of so large an area from a useless ranking."),
    "verdict": ("varchar", "better than random, no detectable gain, or worse than random."),
}
_QINI: Columns = {
    **TARGET,
    "depth": ("double", "The share of customers, highest uplift first."),
    **interval("gain", "What contact gained among the treated down to this depth."),
    "random_gain": ("double", "The gain of a useless ranking."),
}
_DECILES: Columns = {
    **TARGET,
    "decile": ("integer", "1 is the tenth with the highest predicted uplift."),
    "treated_count": ("double", "Its contacted rows."),
    "control_count": ("double", "Its control rows."),
    "treated_mean": ("double", "The rate or mean amount of the contacted."),
    "control_mean": ("double", "The rate or mean amount of the control."),
    **interval("uplift", "The measured benefit of contact. Below 0, contact harms."),
    **interval("cum_uplift", "The measured benefit down to this decile."),
    "mean_score": ("double", "The predicted benefit."),
}


@dataclass(kw_only=True)
class Experiments(SqlTable):
    """Versioned by its rows, so that drawing a campaign does not train the uplift models again."""

    def make(self, build: Build, recipe: str, logic: str) -> str:
        super().make(build, recipe, logic)
        return digest(build.db.execute(f"select sum(hash(rows)) from {self.name} as rows").fetchall())


@dataclass(kw_only=True)
class UpliftScores(SqlTable):
    """Python fills the temporary table `uplifted`, and the query ranks it."""

    def make(self, build: Build, recipe: str, logic: str) -> None:
        from liftmart_analytics.campaigns.uplift import fit_uplift

        build.db.execute(
            "create or replace temp table uplifted (target varchar, customer_id varchar, uplift double)"
        )
        for (name,) in build.db.execute("select target from evaluation.uplift").fetchall():
            target = build.project.config.targets[name]
            _score(build, target, fit_uplift(**_arguments(build, target, _read(build, target))))
        super().make(build, recipe, logic)
        build.db.execute("drop table uplifted")


def uplift_tables(config: Config) -> Iterator[Table]:
    targets = _targets(config)
    if not targets:
        return
    yield Experiments(**vars(sql_table("marts.uplift_training", targets=targets)))
    features = [f"marts.{stem}_{target.name}" for target in targets for stem in ("candidates", "screen")]
    features.append("evaluation.importance")
    yield declared_table(
        "evaluation.uplift_predictions",
        "One row per outcome of an experiment, with the uplift predicted by a model that never saw the customer.",
        _PREDICTIONS,
        _held_out,
        ["marts.uplift_training", *features],
        [(terms.goal(config, t), t.seed, t.max_training_rows, config.campaigns.experiments) for t in targets],
    )
    for name, description, columns, judge in (
        (
            "uplift",
            "One row per target with an uplift model: whether it beats random choice.",
            _SUMMARY,
            _summary,
        ),
        ("qini", "One row per target and depth: the Qini curve of the held-out uplift.", _QINI, _qini),
        ("uplift_deciles", "One row per target and tenth by held-out uplift.", _DECILES, _deciles),
    ):
        yield declared_table(
            f"evaluation.{name}",
            description,
            columns,
            partial(_judged, judge),
            ["evaluation.uplift_predictions"],
        )
    scores = UpliftScores(**vars(sql_table("marts.uplift_scores")))
    scores.reads = frozenset(["evaluation.uplift", "marts.uplift_training", *features])
    yield scores


def _targets(config: Config) -> list[Target]:
    return [t for t in config.targets.values() if t.is_dated or config.campaigns.experiments]


def _features(build: Build, target: Target) -> list[str]:
    query = render("campaigns/uplift_features.sql", target=target, most=_MOST_FEATURES)
    found = build.db.execute(
        query, {"facts": [source.name for source in build.project.config.facts]}
    ).fetchall()
    return [name for (name,) in found]


def _read(build: Build, target: Target) -> "pd.DataFrame":
    rows = render("campaigns/experiment_rows.sql", target=target, most=target.max_training_rows, folds=_FOLDS)
    read = partial(
        read_features, build, target, rows, _features(build, target), "_source, _campaign, customer_id"
    )
    return build.catalog.ask(("experiments", target.name), lambda _: read(), None)


def _arguments(build: Build, target: Target, rows: "pd.DataFrame") -> dict[str, Any]:
    return {
        "features": rows[_features(build, target)],
        "outcome": rows["_outcome"],
        "is_treated": rows["_is_treated"],
        "is_loss": terms.is_loss(build.project.config, target),
        "seed": target.seed,
    }


def _held_out(build: Build) -> Iterator["pd.DataFrame"]:
    for (name,) in build.db.execute(
        "select distinct target from marts.uplift_training order by 1"
    ).fetchall():
        target = build.project.config.targets[name]
        rows = _read(build, target)
        try:
            held_out = _predict(build, target, rows)
        except InputError as error:
            build.notes.append(Note(f"{name}: there is no uplift model. {error}"))
            continue
        names = {"_campaign": "campaign", "_is_treated": "is_treated", "_outcome": "actual"}
        yield rows[["customer_id", *names]].rename(columns=names).join(held_out).assign(target=name)


def _predict(build: Build, target: Target, rows: "pd.DataFrame") -> "pd.DataFrame":
    smaller_arm = min(rows["_is_treated"].sum(), (~rows["_is_treated"]).sum())
    if smaller_arm < _FEWEST_IN_ARM or len(rows) - rows["_outcome"].value_counts().max() < _FEWEST_CASES:
        raise InputError(
            f"It needs experiments with {_FEWEST_IN_ARM} customers in each arm, and {_FEWEST_CASES} whose "
            "outcome is not the usual one."
        )
    if not _features(build, target):
        raise InputError("No column is left to learn from.")
    from liftmart_analytics.campaigns.uplift import held_out_uplift

    build.say(f"{target.name}: learning whom contact changes")
    return held_out_uplift(**_arguments(build, target, rows), folds=rows["_fold"].to_numpy())


def _judged(judge: Callable[..., "pd.DataFrame"], build: Build) -> Iterator["pd.DataFrame"]:
    config = build.project.config
    for name, rows in build.db.execute("from evaluation.uplift_predictions").df().groupby("target"):
        experiment = {"outcome": rows["actual"], "is_treated": rows["is_treated"], "score": rows["uplift"]}
        yield judge(rows, **experiment, is_loss=terms.is_loss(config, config.targets[name])).assign(
            target=name
        )


def _summary(rows: "pd.DataFrame", **experiment: Any) -> "pd.DataFrame":
    import pandas as pd

    from liftmart_analytics.campaigns import qini_area

    area = qini_area(**experiment)
    verdict = "better than random" if area.low > 0 else "worse than random" if area.high < 0 else None
    row = {
        "campaign_count": rows["campaign"].nunique(),
        "treated_count": rows["is_treated"].sum(),
        "control_count": (~rows["is_treated"]).sum(),
        **area.columns("qini_area"),
        "p_value": area.p_value,
        "verdict": verdict or "no detectable gain",
    }
    return pd.DataFrame([row])


def _qini(_: "pd.DataFrame", **experiment: Any) -> "pd.DataFrame":
    from liftmart_analytics.campaigns import qini_curve

    return qini_curve(**experiment)


def _deciles(_: "pd.DataFrame", **experiment: Any) -> "pd.DataFrame":
    from liftmart_analytics.campaigns import uplift_deciles

    return uplift_deciles(**experiment)


def _score(build: Build, target: Target, model: "UpliftModel") -> None:
    for rows in current_customers(build, target, model.features):
        batch = rows[["customer_id"]].assign(target=target.name, uplift=model.predict(rows))
        build.db.append("uplifted", batch, by_name=True)
