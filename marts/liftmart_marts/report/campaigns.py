"""What past campaigns did, and whether the models still hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from liftmart_marts.records import grouped
from liftmart_marts.report.axes import Axis, share
from liftmart_marts.report.charts import Chart, lines
from liftmart_marts.report.figures import counted, whole
from liftmart_marts.report.reader import Reader, Row

_MOST_ROWS = 12
_MOST_FEATURES = 6


@dataclass(frozen=True)
class Campaigns:
    """Each mapping is by target."""

    results: dict[str, list[Row]]
    uplift: list[Chart]
    performance: dict[str, list[Row]]
    drift: dict[str, list[Row]]


def read_campaigns(reader: Reader, targets: list[str]) -> Campaigns | None:
    def by_target(rows: list[Row], most: int) -> dict[str, list[Row]]:
        groups = grouped(rows, "target")
        return {target: groups[target][:most] for target in targets or list(groups)[:1] if target in groups}

    results = [row for row in reader.rows("marts.campaign_results") if row["status"] != "no data"]
    results.sort(key=lambda row: row["start_date"] or date.min, reverse=True)
    past = sorted(reader.rows("monitoring.performance", is_judged=True), key=lambda row: row["score_date"])
    meanings = {row["feature"]: row["meaning"] for row in reader.rows("evaluation.importance")}
    drift = [
        row | {"meaning": meanings.get(row["column_name"]) or row["column_name"]}
        for row in reader.rows("monitoring.drift")
        if row["psi"] is not None
    ]
    drift.sort(key=lambda row: (row["kind"] != "score", -(row["importance_share"] or 0)))
    campaigns = Campaigns(
        results=by_target(results, _MOST_ROWS),
        uplift=list(_qini_charts(reader, targets)),
        performance=by_target(past[::-1], _MOST_ROWS),
        drift=by_target(drift, 1 + _MOST_FEATURES),
    )
    return campaigns if any(vars(campaigns).values()) else None


def _qini_charts(reader: Reader, targets: list[str]) -> Iterator[Chart]:
    for row in reader.rows("evaluation.uplift"):
        curve = reader.rows("evaluation.qini", target=row["target"])
        if curve and row["target"] in targets:
            yield lines(
                f"Uplift on {row['target']}: {row['verdict']}",
                f"Qini curve from {counted(row['campaign_count'], 'campaign')}: "
                f"{whole(row['treated_count'])} contacted, {whole(row['control_count'])} held out.",
                {"by uplift": [(r["depth"], r["gain"], r["gain_low"], r["gain_high"]) for r in curve]},
                share("Share contacted, highest uplift first", (0, 1)),
                Axis("Outcome gained by contact", ",.1f"),
                reference=("at random", [(r["depth"], r["random_gain"]) for r in (curve[0], curve[-1])]),
            )
