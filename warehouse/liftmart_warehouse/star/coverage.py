"""The span of days over which each source has steady data."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate
from statistics import median
from typing import TYPE_CHECKING

from liftmart_warehouse.building import Build, FrameTable, Note
from liftmart_warehouse.config import Config

if TYPE_CHECKING:
    import pandas as pd

Days = Sequence[tuple[date, int]]
"""Each day that has rows, in order, with their count."""

_STEADY_SHARE = 0.15
_STRAY_GAP_DAYS = 92
_STRAY_SHARE = 0.01


def first_steady_day(days: Days) -> date:
    """The first day, past any few rows (1900-01-01, say) that lie months before the rest."""
    allowance = _STRAY_SHARE * sum(count for _, count in days)
    first = days[0][0]
    for (day, _), (following, _), so_far in zip(days, days[1:], accumulate(n for _, n in days), strict=False):
        if so_far > allowance:
            break
        if (following - day).days > _STRAY_GAP_DAYS:
            first = following
    return first


def last_steady_day(days: Days) -> date:
    """The day up to which the rows keep paying their way.

    Each calendar day costs a small share of the usual daily volume, and each row earns one. The balance
    peaks where the feed stops: a stray date or a trickle of future ones cannot pay for the days between,
    while a feed that resumes after a pause soon does.
    """
    # The usual volume is that of the later days, short of the last, where any strays are.
    high = int(0.8 * (len(days) - 1))
    low = max(0, high - max(10, high // 2))
    if low == high:
        return days[-1][0]
    mean_gap = (days[high][0] - days[low][0]).days / (high - low)
    daily_cost = _STEADY_SHARE * median(count for _, count in days[low : high + 1]) / mean_gap
    later = days[high:]
    earned = accumulate(count for _, count in later)
    return max(
        (rows - daily_cost * (day - later[0][0]).days, day)
        for (day, _), rows in zip(later, earned, strict=True)
    )[1]


def coverage_table(config: Config) -> FrameTable:
    return FrameTable(
        name="core.coverage",
        description="One row per dated source: the days over which its data is complete.",
        reads=frozenset(
            f"core.{table}_{source.name}" for source in config.facts for table in ("volume", "fct")
        ),
        key=("source",),
        settings=config.as_of,
        compute=_coverage,
        types={"first_date": "date", "as_of_date": "date"},
        column_descriptions={
            "first_date": "The first day of steady data.",
            "as_of_date": "The data is complete up to, and not including, this day.",
        },
    )


def _coverage(build: Build) -> "pd.DataFrame":
    import pandas as pd

    config = build.project.config
    rows: list[tuple[str, date | None, date | None]] = []
    for source in config.facts:
        days = build.db.execute(
            f"select day, sum(row_count) from core.volume_{source.name} where row_count > 0 group by all order by 1"
        ).fetchall()
        if not days:
            rows.append((source.name, None, config.as_of))
            continue
        first = first_steady_day(days)
        as_of = config.as_of or last_steady_day([row for row in days if row[0] >= first]) + timedelta(days=1)
        rows.append((source.name, first, as_of))
        if config.as_of is None and (stray_count := sum(count for day, count in days if day >= as_of)):
            build.notes.append(
                Note(
                    f"{source.name} has steady data until {as_of}. Its {stray_count:,} rows from that day on "
                    "stay in the facts, but reach no feature or label. Set as_of to choose the day."
                )
            )
        if config.as_of is None and source.end:
            _note_planned_ends(build, source.name, as_of)
    return pd.DataFrame(rows, columns=["source", "first_date", "as_of_date"])


def _note_planned_ends(build: Build, source: str, as_of: date) -> None:
    """Nothing in an extract tells a planned end from a cancellation that came after the last new contract."""
    [(count,)] = build.db.execute(
        f"select count(*) from core.fct_{source} where end_date > ?", [as_of]
    ).fetchall()
    if count:
        text = (
            f"{source} is taken to be complete until {as_of}, from its start dates. {count:,} subscriptions end "
            "later, and count as still running. If those ends have happened, set as_of to the day of the extract."
        )
        build.notes.append(Note(text, "warning"))
