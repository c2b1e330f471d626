"""Did it work: every campaign's arms against its control, overall and by score decile."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from liftmart_analytics.labels import normalise_label
from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.declared import TARGET, Columns, declared_table, interval
from liftmart_marts.records import records
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Build, Table
from liftmart_warehouse.config import Config, Target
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
_MARGINS = ("margin", "margin_low", "margin_high")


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


@dataclass(frozen=True)
class _Reading:
    """One campaign on one target."""

    config: Config
    target: Target
    is_binary: bool
    campaign: dict[str, Any]
    """Its row of marts.campaigns."""
    rows: "pd.DataFrame"

    @property
    def keys(self) -> dict[str, str]:
        return {key: self.campaign[key] for key in ("source", "campaign")} | {"target": self.target.name}

    @property
    def known(self) -> "pd.DataFrame":
        return self.rows[self.rows["outcome"].notna()]

    @property
    def is_primary(self) -> bool:
        return bool(self.campaign["target"] == self.target.name)

    def compare(self, by: tuple[str, ...] = ()) -> "pd.DataFrame | None":
        from liftmart_analytics.campaigns import campaign_readout

        known = self.known
        if known["is_control"].all():
            return None
        controls, costs = known.loc[known["is_control"], "arm"], self._costs()
        table = campaign_readout(
            known,
            arm="arm",
            control=controls.iloc[0] if len(controls) else None,
            outcome="outcome",
            is_binary=self.is_binary,
            is_loss=terms.is_loss(self.config, self.target),
            by=by,
            value="value" if costs else None,
            **costs,
        )
        basis = "projected" if self.is_binary else "observed"
        margins = {name: f"{basis}_{name}" for name in _MARGINS if costs}
        return table.rename(columns={"count": "treated_count", **margins}).assign(**self.keys)

    def _costs(self) -> dict[str, Any]:
        """Those frozen at the draw, or else today's. Empty if the outcome has no value, and so no margin."""
        names, economics = ("contact_cost", "offer_cost"), self.target.economics
        if self.known["value"].isna().any():
            return {}
        if self.campaign["contact_cost"] is not None:
            return {name: self.campaign[name] for name in names}
        return {name: getattr(economics, name) for name in names} if economics else {}


def _readings(build: Build, target: Target, query: str) -> Iterator[_Reading]:
    campaigns = {(r["source"], r["campaign"]): r for r in records(build.db.execute("from marts.campaigns"))}
    binary = is_binary(build.catalog, target)
    for key, rows in build.db.execute(query).df().groupby(["source", "campaign"]):
        yield _Reading(build.project.config, target, binary, campaigns[key], rows)


def _overall(build: Build) -> Iterator["pd.DataFrame"]:
    import pandas as pd

    for target in build.project.config.targets.values():
        query = f"from marts.campaign_outcomes where target = '{target.name}'"
        for reading in _readings(build, target, query):
            rows, table = reading.rows, reading.compare()
            status = "waiting" if not rows["is_closed"].all() else "no data" if table is None else "complete"
            if table is None:
                table = pd.DataFrame(
                    {"arm": sorted(set(rows.loc[~rows["is_control"], "arm"])), **reading.keys}
                )
            is_as_designed = _is_as_designed(reading) if status == "complete" else None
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
                note=" ".join(_notes(reading, status, is_as_designed)) or None,
            )


def _by_decile(build: Build) -> Iterator["pd.DataFrame"]:
    judged = "select distinct source, campaign, target from marts.campaign_results where verdict is not null"
    complete = set(build.db.execute(judged).fetchall())
    config = build.project.config
    for target in config.targets.values():
        query = render("campaigns/outcomes_by_decile.sql", target=target)
        for reading in _readings(build, target, query):
            if (
                tuple(reading.keys.values()) in complete
                and (table := reading.compare(("decile",))) is not None
            ):
                yield table


def _is_as_designed(reading: _Reading) -> bool | None:
    """Where another drew the arms, the design is not known, but an uneven loss of outcomes still shows."""
    from liftmart_analytics.campaigns import check_arm_sizes

    def fits(design: dict[Any, float]) -> bool:
        sizes = check_arm_sizes(reading.known, arm="arm", design=design, are_drawn=True)
        return bool(sizes["is_as_designed"].iloc[0])

    campaign, rows = reading.campaign, reading.rows
    if not campaign["control_count"]:
        return None
    if campaign["source"] == terms.OWN:
        return fits({"contacted": campaign["treated_count"], "control": campaign["control_count"]})
    if reading.target.is_dated or len(reading.known) == len(rows):
        return None
    assigned: Counter[str] = Counter()
    for arm, count in rows["arm"].value_counts().items():
        assigned[normalise_label(arm)] += count
    return None if fits(dict(assigned)) else False


def _gap(reading: _Reading, status: str) -> str | None:
    """Why outcomes are lacking, if any are."""
    target, rows = reading.target, reading.rows
    is_past_contact = reading.campaign["source"] not in (terms.OWN, terms.IN_FILE)
    if status == "waiting" and target.is_dated:
        return (
            f"Too early for a verdict: the horizon has not closed for {(~rows['is_closed']).sum():,} of "
            f"{len(rows):,} customers. The data must be complete up to {rows['known_date'].max():%Y-%m-%d}."
        )
    if status == "waiting" and is_past_contact:
        last = rows["start_date"].max()
        return f'Too early for a verdict: "{target.column}" needs an extract dated after {last:%Y-%m-%d}.'
    if status == "waiting":
        return (
            f'Too early for a verdict: nobody\'s "{target.column}" has changed since the draw. '
            "Load a later customer file."
        )
    if status == "no data" and is_past_contact and not target.is_dated:
        return (
            f'No verdict: nothing shows that "{target.column}" was recorded after the contact. Give its source '
            'the date of its extracts, with time = "<column>", or use a target with a horizon.'
        )
    if not (missing := int(rows["outcome"].isna().sum())):
        return None
    if target.is_dated:
        cause = f"they were contacted before {target.source} begins"
    else:
        cause = "it is blank or from before the contact" if is_past_contact else "it is blank"
    return f"{missing:,} customers have no outcome, as {cause}, and are left out."


def _notes(reading: _Reading, status: str, is_as_designed: bool | None) -> Iterator[str]:
    target, campaign = reading.target, reading.campaign
    if gap := _gap(reading, status):
        yield gap
    if status == "complete" and not target.is_dated and campaign["start_date"]:
        yield f'"{target.column}" has no date or horizon: this is the difference as the latest file has it.'
    if is_as_designed is False:
        yield "No verdict: one arm has lost more customers than chance explains, which biases the effect."
    if campaign["erased_count"]:
        yield f"Erased since the draw, and left out of the figures: {campaign['erased_count']:,}."
    if reading.is_primary and campaign["definition"] != terms.definition(target):
        yield f"It was drawn for {campaign['definition']}, and is read out on {terms.definition(target)}."
    if guess := terms.guessed_goal(reading.config, target):
        yield guess
