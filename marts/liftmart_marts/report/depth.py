"""The slider: what contacting the top 0%, 1%, ... 100% of a list would bring."""

from dataclasses import dataclass
from math import floor

from liftmart_marts.report.axes import Axis, share
from liftmart_marts.report.charts import Chart, lines, with_marker
from liftmart_marts.report.figures import percent, whole
from liftmart_marts.report.reader import Reader, Row

_USUAL_DEPTH = 10


@dataclass(frozen=True)
class Depths:
    """Held-out outcomes, scaled to today's list. Each list has an item for every whole percent."""

    customer_count: int
    caught: list[float]
    profits: list[Row]
    """Empty without economics."""

    @property
    def best(self) -> Row | None:
        return next((row for row in self.profits if row["is_best"]), None)

    @property
    def start(self) -> int:
        return round(100 * self.best["depth"]) if self.best and self.best["depth"] else _USUAL_DEPTH

    def reached(self, depth: int) -> int:
        return floor(depth * self.customer_count / 100 + 0.5)

    def capture(self, depth: int) -> float | None:
        return self.caught[depth] / self.caught[-1] if self.caught[-1] > 0 else None

    def readings(self) -> list[dict[str, str]]:
        """The slider's texts, so that the page has no sums of its own to get wrong."""
        return [self._reading(depth) for depth in range(101)]

    def chart(self, is_binary: bool) -> Chart:
        x = share("Share of the list contacted", (0, 1))
        if self.profits:
            curve = [(r["depth"], r["profit"], r["profit_low"], r["profit_high"]) for r in self.profits]
            chart = lines("Projected profit by depth", "", {"profit": curve}, x, Axis("Profit", ",.0f"))
        else:
            chart = lines(
                "Outcome reached by depth",
                "",
                {"this list": [(depth / 100, caught) for depth, caught in enumerate(self.caught)]},
                x,
                Axis("Customers" if is_binary else "Amount", ",.0f"),
                reference=("a random list", [(0, 0), (1, self.caught[-1])]),
            )
        return with_marker(chart, self.start / 100)

    def _reading(self, depth: int) -> dict[str, str]:
        capture, by_chance = self.capture(depth), whole(self.caught[-1] * depth / 100)
        reading = {
            "depth": f"{depth}%",
            "reached": whole(self.reached(depth)),
            "caught": whole(self.caught[depth]),
            "caught_note": ("" if capture is None else f"{percent(capture, 0)} of all; ")
            + f"{by_chance} at random",
        }
        if self.profits:
            row = self.profits[depth]
            reading["profit"] = whole(row["profit"])
            reading["profit_note"] = f"{whole(row['profit_low'])} to {whole(row['profit_high'])}"
        return reading


def read_depths(reader: Reader, champion: Row, customer_count: int) -> Depths | None:
    target = champion["target"]
    gains = reader.query("depths", "evaluation.predictions", target=target, model=champion["model"])
    if not gains:
        return None
    profits = sorted(reader.rows("marts.profit_curve", target=target), key=lambda row: row["depth"])
    return Depths(customer_count, [row["gain"] * customer_count for row in gains], profits)
