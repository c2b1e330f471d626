"""Did it work: every campaign's arms against its control, overall and by score decile."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.caveats import arms_fit_design, reading_notes
from liftmart_marts.campaigns.declared import TARGET, Columns, declared_table, interval
from liftmart_marts.campaigns.reading import read_campaigns
from liftmart_warehouse.building import Build, Table
from liftmart_warehouse.config import Config
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

_KEYS: Columns = {
    "source": ("varchar", 'The contacts source, "liftmart campaign" or "customer file".'),
    "campaign": ("varchar", "The campaign's name."),
    **TARGET,
    "arm": ("varchar", "The group that is compared with the control."),
}
_FIGURES: Columns = {
    "treated_count": ("bigint", "Customers in the arm whose outcome is known, whether reached or not."),
    "control_count": ("bigint", "Customers in the control whose outcome is known."),
    **interval("mean", "The arm's rate, or its mean amount."),
    "control_mean": ("double", "The control's rate, or its mean amount."),
    "effect": ("double", "The arm's mean minus the control's."),
    "low": ("double", "The lower end of the 95% interval of the effect."),
    "high": ("double", "The upper end of the 95% interval of the effect."),
    "p_value": ("double", "The chance of so large a difference if contact changed nothing."),
    "p_holm": ("double", "The same, allowing for the campaign's other arms (and deciles)."),
    **interval("saved", "Customers saved, extra responses or the extra amount. Below 0, contact harmed."),
    **interval("observed_margin", "For an amount: the money that contact added, net of costs."),
    **interval("projected_margin", "For a rate: the stated value of those saved, net of costs."),
    "verdict": ("varchar", "The result in words. Null while there can be none."),
}
_CONTEXT: Columns = {
    "status": ("varchar", "complete, waiting (the horizon is open) or no data."),
    "is_primary": ("boolean", "liftmart drew the campaign for this target. Other targets show side effects."),
    "is_binary": ("boolean", "The outcome is a rate, and not an amount."),
    "goal": ("varchar", "lower or raise."),
    "start_date": ("date", "The campaign's first day."),
    "known_date": ("date", "The day on which its last outcome is known."),
    "is_as_designed": ("boolean", "The arms' sizes fit the draw. Null where the design is not known."),
    "note": ("varchar", "What a reader must know about these figures."),
}


def results_table(config: Config) -> Table:
    return declared_table(
        "marts.campaign_results",
        "One row per campaign, target and arm: everyone assigned to the arm, against the control.",
        {**_KEYS, **_FIGURES, **_CONTEXT},
        _overall,
        ["marts.campaigns", "marts.campaign_outcomes", *(f"marts.labels_{name}" for name in config.targets)],
        _settings(config),
    )


def deciles_table(config: Config) -> Table:
    decile = {"decile": ("integer", "A tenth of the campaign, by a score from before it. 1 is highest.")}
    scores = ["evaluation.predictions", "evaluation.models", "marts.score_history", "marts.campaign_members"]
    scores += [f"marts.screen_{name}" for name in config.targets]
    return declared_table(
        "marts.campaign_deciles",
        "One row per complete campaign, target, arm and tenth by score: the arm against the control.",
        {**_KEYS, **decile, **_FIGURES},
        _by_decile,
        ["marts.campaigns", "marts.campaign_outcomes", "marts.campaign_results", *scores],
        _settings(config),
    )


def _settings(config: Config) -> object:
    return config.campaigns.goals, [(t.economics, terms.definition(t)) for t in config.targets.values()]


def _overall(build: Build) -> Iterator["pd.DataFrame"]:
    import pandas as pd

    for target in build.project.config.targets.values():
        for reading in read_campaigns(build, target, "marts.campaign_outcomes"):
            rows, table = reading.rows, reading.compare()
            status = "waiting" if not rows["is_closed"].all() else "no data" if table is None else "complete"
            if table is None:
                table = pd.DataFrame(
                    {"arm": sorted(set(rows.loc[~rows["is_control"], "arm"])), **reading.keys}
                )
            is_as_designed = arms_fit_design(reading) if status == "complete" else None
            if status != "complete" or is_as_designed is False:
                table["verdict"] = None
            yield table.assign(
                status=status,
                is_primary=reading.is_primary,
                is_binary=reading.is_binary,
                goal=terms.goal(reading.config, target),
                start_date=rows["start_date"].min(),
                known_date=rows["known_date"].max(),
                is_as_designed=is_as_designed,
                note=" ".join(reading_notes(reading, status, is_as_designed)) or None,
            )


def _by_decile(build: Build) -> Iterator["pd.DataFrame"]:
    for target in build.project.config.targets.values():
        query = render("campaigns/outcomes_by_decile.sql", target=target)
        build.db.execute(f"create or replace temp table by_decile as {query}")
        for reading in read_campaigns(build, target, "by_decile"):
            if (table := reading.compare(("decile",))) is not None:
                yield table
        build.db.execute("drop table by_decile")
