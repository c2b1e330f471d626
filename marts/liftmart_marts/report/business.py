"""The business as the descriptive marts show it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from liftmart_marts.records import grouped
from liftmart_marts.report import charts, theme
from liftmart_marts.report.axes import Axis, months, share
from liftmart_marts.report.charts import Chart, Key, Point, lines
from liftmart_marts.report.figures import datum, number, percent, shortened, whole, words
from liftmart_marts.report.reader import Reader, Row

_MOST_MONTHS = 36
_MOST_AREAS = 15
_MOST_DRIVERS = 4
_FEWEST_AT_RISK = 10
_MOVEMENTS = {
    "new": (theme.BLUE, 1),
    "reactivated": (theme.SKY, 1),
    "expansion": (theme.GREEN, 1),
    "contraction": (theme.ORANGE, -1),
    "churned": (theme.RED, -1),
}


@dataclass(frozen=True)
class Business:
    tiles: list[tuple[str, str, str]]
    """A label, a figure and a note."""
    bridges: list[Chart]
    cohorts: Chart | None
    survival: list[Chart]
    rfm: list[Row]
    regions: list[Row]
    drivers: dict[str, dict[str, list[Row]]]
    """By target and feature."""
    weighted: list[str]
    """Those of their targets whose other figures have weights, which drivers lack."""


def read_business(reader: Reader, targets: list[str]) -> Business | None:
    subscribers, revenue = (_bridge_rows(reader, name) for name in ("subscriber", "revenue"))
    settings = {card["target"]: json.loads(card["settings"]) for card in reader.rows("evaluation.models")}
    watched = [stated["source"] for stated in settings.values() if stated["source"]]
    weighted = [target for target, stated in settings.items() if stated["weight"] or stated["base_rate"]]
    bins = reader.query("drivers", "marts.drivers", "meta.features", most=_MOST_DRIVERS)
    drivers = grouped((row | {"bin": _bin_label(row)} for row in bins), "target")
    shown = [target for target in targets or list(drivers)[:1] if target in drivers]
    business = Business(
        tiles=list(_tiles(subscribers, revenue)),
        bridges=list(_bridges(_with_leavers(subscribers), _with_leavers(revenue))),
        cohorts=_cohorts(reader.query("cohorts", "marts.cohorts", watched=watched)),
        survival=list(_survival(reader)),
        rfm=_rfm(reader, watched),
        regions=reader.query("regions", "marts.regions", most=_MOST_AREAS),
        drivers={target: grouped(drivers[target], "feature") for target in shown},
        weighted=[target for target in shown if target in weighted],
    )
    return business if any(vars(business).values()) else None


def _bin_label(row: Row) -> str:
    if row["min_value"] is None:
        return shortened(row["bin"], 40)
    return " to ".join(dict.fromkeys(map(datum, (row["min_value"], row["max_value"]))))


def _bridge_rows(reader: Reader, name: str) -> list[Row]:
    rows = sorted(reader.rows(f"marts.{name}_bridge"), key=lambda row: row["month"])
    return rows[-_MOST_MONTHS:] if any(row["closing"] for row in rows) else []


def _with_leavers(bridge: list[Row]) -> list[Row]:
    return [row for row in bridge if not row["is_survivors_only"]]


def _tiles(subscribers: list[Row], revenue: list[Row]) -> Iterator[tuple[str, str, str]]:
    if subscribers:
        yield (
            "Subscribers",
            whole(subscribers[-1]["closing"]),
            f"at the end of {subscribers[-1]['month']:%B %Y}",
        )
    if settled := _settled(subscribers):
        yield "Monthly churn", percent(settled[-1]["churn_rate"]), f"in {settled[-1]['month']:%B %Y}"
    if revenue:
        yield (
            "Recurring revenue",
            whole(revenue[-1]["closing"]),
            f"a month, at the end of {revenue[-1]['month']:%B %Y}",
        )
        yield "For each subscriber", number(revenue[-1]["arpu"]), "recurring revenue a month"


def _settled(bridge: list[Row]) -> list[Row]:
    return [row for row in bridge if row["is_settled"] and row["churn_rate"] is not None]


def _bridges(subscribers: list[Row], revenue: list[Row]) -> Iterator[Chart]:
    if subscribers:
        yield _movements(
            "Subscriber bridge", "Who came and who went in each month.", subscribers, "Customers"
        )
    if revenue:
        note = "What moved monthly recurring revenue."
        yield _movements("Revenue bridge", note, revenue, "Recurring revenue a month")
    if len(subscribers) > 1:
        closing = {"subscribers": [(row["month"], row["closing"]) for row in subscribers]}
        yield lines("Subscribers", "At the end of each month.", closing, months(), Axis("Customers", ",d"))
    if len(settled := _settled(subscribers)) > 1:
        rates = {"churn": [(row["month"], row["churn_rate"]) for row in settled]}
        note = "A month is drawn once those who left have had their chance to come back."
        yield lines("Monthly churn", note, rates, months(), share("Share of opening subscribers lost"))


def _movements(title: str, note: str, rows: list[Row], unit: str) -> Chart:
    series = {
        Key(words(name), colour, is_block=True): [(row["month"], sign * row[name]) for row in rows]
        for name, (colour, sign) in _MOVEMENTS.items()
        if name in rows[0]
    }
    net = [(row["month"], row["closing"] - row["opening"]) for row in rows]
    return charts.movements(title, note, series, net, Axis(unit, ",.0f"))


def _cohorts(rows: list[Row]) -> Chart | None:
    if not rows:
        return None
    is_subscribed = rows[0]["role"] == "subscriptions"
    state = "still subscribed" if is_subscribed else f"seen again in {rows[0]['source']}"
    note = f"Of the customers who began in a month, the share {state} in each month since."
    if rows[0]["is_opening_cohort"]:
        note += " The first row also holds those who were customers before the data begins."
    return charts.heat_map(
        "Retention by cohort",
        note,
        [
            (r["month_number"], f"{r['cohort_month']:%Y-%m}", r["retention_rate"], r["cohort_size"])
            for r in rows
        ],
        Axis("Months since they began", type="ordinal"),
        Axis("First month", type="ordinal"),
        share("Still subscribed" if is_subscribed else "Active"),
    )


def _survival(reader: Reader) -> Iterator[Chart]:
    rows = [row for row in reader.rows("marts.survival") if row["at_risk_count"] >= _FEWEST_AT_RISK]
    attributes = grouped(sorted(rows, key=lambda row: row["tenure_months"]), "attribute")
    everyone = attributes.pop("all", [])
    if len(everyone) < 2:
        return
    x, y = Axis("Months since joining", ",d"), share("Share still subscribed", (0, 1))
    curve = [(r["tenure_months"], r["survival"], r["survival_low"], r["survival_high"]) for r in everyone]
    yield lines(
        "How long customers stay", "Kaplan-Meier estimate, with its 95% interval.", {"all": curve}, x, y
    )
    if not attributes:
        return
    telling = max(attributes.values(), key=lambda rows: (rows[0]["is_known_in_time"], _separation(rows)))
    segments = sorted(grouped(telling, "segment").values(), key=lambda rows: -rows[0]["customer_count"])
    series: dict[str, list[Point]] = {
        shortened(rows[0]["segment"], 60): [(row["tenure_months"], row["survival"]) for row in rows]
        for rows in segments
    }
    note = "The attribute that separates them most clearly."
    if not telling[0]["is_known_in_time"]:
        note += " It is as of today, so it may be a result of staying and not a cause."
    yield lines(f"How long they stay, by {words(telling[0]['attribute']).lower()}", note, series, x, y)


def _separation(rows: list[Row]) -> float:
    """The widest gap between two segments' intervals at any tenure."""
    known = [row for row in rows if row["survival_low"] is not None]
    gaps = (
        max(row["survival_low"] for row in month) - min(row["survival_high"] for row in month)
        for month in grouped(known, "tenure_months").values()
        if month[0]["tenure_months"]
    )
    return max(gaps, default=-1.0)


def _rfm(reader: Reader, watched: list[str]) -> list[Row]:
    def unfitness(rows: list[Row]) -> tuple[bool, bool, bool]:
        return rows[0]["is_scheduled"], rows[0]["measure"] is None, rows[0]["source"] not in watched

    rows = min(grouped(reader.rows("marts.rfm_segments"), "source").values(), key=unfitness, default=[])
    return sorted(rows, key=lambda row: (-(row["monetary"] or 0), -row["customer_count"]))
