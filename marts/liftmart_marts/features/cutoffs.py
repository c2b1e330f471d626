"""The days on which each dated target is trained and scored."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from liftmart_warehouse.building import Build, FrameTable
from liftmart_warehouse.config import Config, Period, Target

if TYPE_CHECKING:
    import pandas as pd

EXAMPLE_CUTOFF = date(2000, 1, 1)
"""Stands for any cutoff where a query is rendered for its lineage and columns."""

_MONTH = Period(1, "months")
_ENDS_THAT_SHOW_A_WINDOW = 50


@dataclass(frozen=True)
class Timeline:
    target: Target
    first_date: date
    as_of: date
    labelled_until: date
    """Before `as_of` where the labels' source stops sooner than the one that says who is active."""

    def label_end(self, cutoff: date) -> date:
        assert self.target.horizon
        return self.target.horizon.after(cutoff)

    def known_date(self, cutoff: date) -> date:
        end = self.label_end(cutoff)
        return self.target.grace.after(end) if self.target.kind == "cancellation" else end

    @property
    def first_cutoff(self) -> date:
        cutoff = self.first_date.replace(day=1)
        while cutoff <= self.first_date or self.target.lookback.before(cutoff) < self.first_date:
            cutoff = _MONTH.after(cutoff)
        return cutoff

    @property
    def training_cutoffs(self) -> list[date]:
        cutoffs, cutoff = [], self.first_cutoff
        while self.known_date(cutoff) <= self.labelled_until:
            cutoffs.append(cutoff)
            cutoff = _MONTH.after(cutoff)
        return cutoffs[-self.target.max_cutoffs :]

    @property
    def needed_until(self) -> date:
        """The earliest `as_of` that allows a backtest: one cutoff to learn from, then one to judge."""
        test = self.first_cutoff
        while test < self.known_date(self.first_cutoff):
            test = _MONTH.after(test)
        return self.known_date(test)


def timeline(build: Build, target: Target) -> Timeline | None:
    """None while the target's source has no rows."""
    spans = {name: span for name, *span in build.catalog.rows("from core.coverage")}
    first_date, as_of = spans[target.active_in or target.source]
    if first_date is None or spans[target.source][0] is None:
        return None
    # Labels need the target's own source, from the first cutoff to the last window's end.
    first_date = max(first_date, target.lookback.before(spans[target.source][0]))
    if target.kind == "cancellation":
        first_date = max(first_date, _start_of_known_ends(build, target, as_of) or first_date)
    return Timeline(target, first_date, as_of, min(as_of, spans[target.source][1]))


def _start_of_known_ends(build: Build, target: Target, as_of: date) -> date | None:
    """An extract often holds old starts but only recent ends. Before those, nobody would seem to leave."""
    [(first_end, end_count)] = build.db.execute(
        f"select min(end_date), count(*) from core.fct_{target.source} where end_date < ? and end_date > start_date",
        [as_of],
    ).fetchall()
    if end_count < _ENDS_THAT_SHOW_A_WINDOW:
        return None
    return Period(1, "days").before(target.lookback.before(first_end.replace(day=1)))


def cutoffs_table(config: Config) -> FrameTable:
    targets = config.dated_targets
    return FrameTable(
        name="marts.cutoffs",
        description="One row per dated target and cutoff: the months that it learns from, and the day it scores.",
        reads=frozenset(
            ["core.coverage", *(f"core.fct_{t.source}" for t in targets if t.kind == "cancellation")]
        ),
        key=("target", "cutoff_date"),
        settings=[
            (t.name, t.kind, t.source, t.active_in, t.horizon, t.grace, t.lookback, t.max_cutoffs)
            for t in targets
        ],
        compute=_cutoffs,
        types={
            "cutoff_date": "date",
            "label_end_date": "date",
            "known_date": "date",
            "is_scoring": "boolean",
        },
        column_descriptions={
            "cutoff_date": "Features see only what was known before this day.",
            "label_end_date": "The label's window ends just before this day.",
            "known_date": "The day on which the label is known: the window's end, plus any grace.",
            "is_scoring": "Current customers are scored at this cutoff. Its labels are not known yet.",
        },
    )


def _cutoffs(build: Build) -> "pd.DataFrame":
    import pandas as pd

    rows = [
        (target.name, cutoff, line.label_end(cutoff), line.known_date(cutoff), cutoff == line.as_of)
        for target in build.project.config.dated_targets
        if (line := timeline(build, target))
        for cutoff in [*line.training_cutoffs, line.as_of]
    ]
    return pd.DataFrame(rows, columns=["target", "cutoff_date", "label_end_date", "known_date", "is_scoring"])
