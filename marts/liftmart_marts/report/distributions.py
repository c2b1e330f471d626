"""The columns of each source: their figures, and a histogram or the commonest values."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from liftmart_marts.records import grouped
from liftmart_marts.report.axes import Axis
from liftmart_marts.report.charts import Chart, histogram
from liftmart_marts.report.figures import counted, datum, fixed, percent, shortened
from liftmart_marts.report.reader import Reader, Row

_MOST_TABLES = 20
_MOST_VALUES = 6
_MOST_COLUMNS = 1000
_LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Frequencies:
    title: str
    note: str
    shares: list[tuple[str, float]]
    other_share: float


@dataclass(frozen=True)
class Described:
    name: str
    row_count: int
    column_count: int
    columns: list[Row]
    """The first of them."""
    pictures: list[Chart | Frequencies]
    is_every_picture: bool


def read_distributions(reader: Reader, most_pictures: int) -> list[Described]:
    """The tables share the pictures, so hundreds of columns make a longer table but no heavier a page."""
    columns, bins, values = (
        grouped(reader.query("profiled", f"profile.{part}", part=part), "table_name")
        for part in ("columns", "histograms", "frequencies")
    )
    names = list(columns)[:_MOST_TABLES]
    described = []
    for name in names:
        pictures = list(_pictures(columns[name], bins.get(name, []), values.get(name, [])))
        most = max(6, most_pictures // len(names))
        described.append(
            Described(
                name=name.removeprefix("staging."),
                row_count=columns[name][0]["row_count"],
                column_count=len(columns[name]),
                columns=columns[name][: _MOST_COLUMNS // len(names)],
                pictures=sorted(pictures[:most], key=lambda picture: isinstance(picture, Frequencies)),
                is_every_picture=len(pictures) <= most,
            )
        )
    return described


def _pictures(columns: list[Row], bins: list[Row], values: list[Row]) -> Iterator[Chart | Frequencies]:
    bins_of, values_of = grouped(bins, "column_name"), grouped(values, "column_name")
    for column in columns:
        name = column["column_name"]
        if column["kind"] in ("id", "personal"):
            continue
        if len(bins_of.get(name, [])) > 1 and not (
            name in values_of and column["distinct_count"] <= _MOST_VALUES
        ):
            yield _histogram(column, bins_of[name])
        elif common := list(filter(_is_common, values_of.get(name, []))):
            yield _frequencies(column, sorted(common, key=lambda row: row["rank"])[:_MOST_VALUES])


def _is_common(value: Row) -> bool:
    """A rare value says little about its column, and may be someone's name or number."""
    return not value["is_other"] and value["count"] > 1 and value["relative_frequency"] >= _LEAST_SHARE


def _histogram(column: Row, bins: list[Row]) -> Chart:
    if column["kind"] == "date":
        edges, x = ("low_at", "high_at"), Axis("", "%d %b %Y", type="temporal")
        note = f"From {str(column['earliest'])[:10]} to {str(column['latest'])[:10]}."
    else:
        edges, x = ("low", "high"), Axis("", ",.6~r", has_zero=False)
        note = f"Mean {datum(column['mean'])}, sd {datum(column['sd'])}"
        if column["within_2sd"] is not None:
            note += f"; {percent(column['within_2sd'])} within 2 sd"
        note += "."
    note += " Counts are of a sample." * bool(bins[0]["is_sampled"])
    # The outer classes reach to the extremes, however far, and would squeeze the rest into a line.
    usual = median(row["high"] - row["low"] for row in bins)
    drawn = [row for row in bins if row["high"] - row["low"] <= 1.5 * usual]
    if beyond := sum(row["count"] for row in bins) - sum(row["count"] for row in drawn):
        note += f" {counted(beyond, 'value')} beyond the axis."
    classes = [(row[edges[0]], row[edges[1]], row["count"]) for row in drawn]
    return histogram(shortened(column["column_name"]), note, classes, x)


def _frequencies(column: Row, rows: list[Row]) -> Frequencies:
    note = ""
    if column["relative_gini"] is not None:
        note = f"Relative Gini {fixed(column['relative_gini'])}, relative entropy {fixed(column['relative_entropy'])}."
    shares = [(shortened(row["value"], 40), row["relative_frequency"]) for row in rows]
    rest = 1 - sum(share for _, share in shares)
    return Frequencies(shortened(column["column_name"]), note, shares, round(rest, 9))
