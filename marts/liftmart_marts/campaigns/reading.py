"""One campaign's outcomes on one target, and its arms against its control."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from liftmart_marts.campaigns import terms
from liftmart_marts.records import records
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Build
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

_MARGINS = ("margin", "margin_low", "margin_high")


@dataclass(frozen=True)
class Reading:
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

    @cached_property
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


def read_campaigns(build: Build, target: Target, outcomes: str) -> Iterator[Reading]:
    """One campaign at a time, so that memory does not grow with their number."""
    db, binary = build.db, is_binary(build.catalog, target)
    for campaign in records(db.execute("from marts.campaigns order by source, campaign")):
        keys = {"source": campaign["source"], "campaign": campaign["campaign"], "target": target.name}
        if len(rows := db.execute(render("campaigns/outcomes.sql", outcomes=outcomes), keys).df()):
            yield Reading(build.project.config, target, binary, campaign, rows)
