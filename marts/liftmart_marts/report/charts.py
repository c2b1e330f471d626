"""The kinds of chart, as Vega-Lite specifications.

Users' text enters only as the values of data. Titles and legends are drawn by the page, and field names are
fixed, so nothing that a user wrote is ever read as a path or an expression.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from liftmart_marts.report.axes import Axis, Spec, months
from liftmart_marts.report.theme import BLUE, GREY, INK, RED, SKY, STYLES

Point = tuple[Any, ...]
"""x and y, and optionally the low and high ends of y's interval."""


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    name: str
    colour: str
    dash: Sequence[int] = ()
    is_block: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    spec: Spec
    legend: Sequence[Key] = field(default_factory=tuple)


def lines(
    title: str,
    note: str,
    series: Mapping[str, Sequence[Point]],
    x: Axis,
    y: Axis,
    *,
    reference: tuple[str, Sequence[Point]] | None = None,
    has_points: bool = False,
) -> Chart:
    """The first series is the one that matters. A series whose points have intervals gets a band."""
    keys = [Key(name, *style) for name, style in zip(series, STYLES, strict=False)]
    values = [row for place, key in enumerate(keys) for row in _rows(series[key.name], key.name, place)]
    layers = [_reference(reference[1])] if reference else []
    for place, key in reversed(list(enumerate(keys))):
        own = [{"filter": {"field": "place", "equal": place}}]
        paint = {"color": key.colour}
        if any(row["place"] == place and "low" in row for row in values):
            band = {"y": y.channel("low"), "y2": {"field": "high"}}
            layers.append(
                {"transform": own, "mark": {"type": "area", "opacity": 0.14, **paint}, "encoding": band}
            )
        stroke = {"strokeWidth": 1.6 if place else 2.4, "strokeDash": list(key.dash), "order": False}
        layers.append({"transform": own, "mark": {"type": "line", **paint, **stroke}})
        if has_points:
            dot = {"type": "circle", "color": key.colour, "opacity": 1, "size": 22 if place else 36}
            layers.append({"transform": own, "mark": dot})
    tips = _tooltip(values, x, y, is_named=len(keys) > 1)
    layers.append({"mark": {"type": "circle", "size": 260, "opacity": 0}, "encoding": {"tooltip": tips}})
    legend = [*keys, Key(reference[0], GREY, (3, 3))] if reference else keys
    return Chart(title, note, _layered(values, x, y, layers), legend if len(legend) > 1 else ())


def columns(
    title: str,
    note: str,
    points: Sequence[Point],
    x: Axis,
    y: Axis,
    *,
    level: tuple[str, float] | None = None,
) -> Chart:
    """A column for each x, with a whisker where it has an interval, and a line across at `level`."""
    values = list(_rows(points))
    tips = {"tooltip": _tooltip(values, x, y)}
    layers: list[Spec] = [{"mark": {"type": "bar", "color": BLUE, "width": {"band": 0.85}}, "encoding": tips}]
    if any("low" in row for row in values):
        whisker = {"y": y.channel("low"), "y2": {"field": "high"}}
        layers.append({"mark": {"type": "rule", "color": INK}, "encoding": whisker | tips})
    if level:
        layers.append(
            {
                "data": {"values": [{"y": level[1]}]},
                "mark": {"type": "rule", "color": INK, "strokeDash": [3, 3]},
                "encoding": {"x": {"value": 0}, "x2": {"value": "width"}},
            }
        )
    return Chart(title, note, _layered(values, x, y, layers), [Key(level[0], INK, (3, 3))] if level else ())


def movements(
    title: str, note: str, series: Mapping[Key, Sequence[Point]], net: Sequence[Point], y: Axis
) -> Chart:
    """Gains stacked above zero and losses below, month by month, with a dot for what they come to."""
    x = months()
    values = [
        row | {"colour": key.colour}
        for place, (key, points) in enumerate(series.items())
        for row in _rows(points, key.name, place)
    ]
    month = x.channel("x") | {"timeUnit": "utcyearmonth"}
    tips = {"tooltip": _tooltip(values, x, y, is_named=True)}
    stack = {"color": {"field": "colour", "type": "nominal", "scale": None}, "order": {"field": "place"}}
    layers: list[Spec] = [
        {
            "mark": {"type": "bar", "width": {"band": 0.8}, "opacity": 0.9},
            "encoding": {"x": month, **stack, **tips},
        },
        {
            "data": {"values": list(_rows(net, "Net change"))},
            "mark": {"type": "line", "color": INK, "strokeWidth": 1.4, "point": {"color": INK, "size": 10}},
            "encoding": {"x": month | {"bandPosition": 0.5}, **tips},
        },
    ]
    return Chart(title, note, _layered(values, x, y, layers), [*series, Key("Net change", INK)])


def histogram(title: str, note: str, bins: Sequence[Point], x: Axis) -> Chart:
    """Each bin is its lower edge, its upper edge and its count."""
    values = [{"x": _edge(low), "to": _edge(high), "y": count} for low, high, count in bins]
    y = Axis("Rows", ",d")
    bar = {
        "mark": {"type": "rect", "color": BLUE, "stroke": "white", "strokeWidth": 0.5},
        "encoding": {
            "x2": {"field": "to"},
            "y2": {"datum": 0},
            "tooltip": [x.tip("x", "From"), x.tip("to", "To"), y.tip("y")],
        },
    }
    spec: Spec = {**_layered(values, x, y, [bar]), "height": 130}
    spec["encoding"]["x"]["axis"] |= {"title": None, "tickCount": 4}
    if x.type == "temporal":
        # Vega picks years, months or days to suit the span.
        del spec["encoding"]["x"]["axis"]["format"]
    elif abs(values[-1]["to"]) < 10_000:
        # They may be years.
        spec["encoding"]["x"]["axis"]["format"] = "~r"
    spec["encoding"]["x"]["scale"] |= {"nice": False}
    spec["encoding"]["y"]["axis"] |= {"tickCount": 3}
    return Chart(title, note, spec)


def heat_map(title: str, note: str, cells: Sequence[Point], x: Axis, y: Axis, rate: Axis) -> Chart:
    """Each cell is x, y, a rate and the number of customers behind it."""
    values = [{"x": a, "y": b, "rate": _plain(value), "size": size} for a, b, value, size in cells]
    colour = {
        "field": "rate",
        "type": "quantitative",
        "title": rate.title,
        "scale": {"range": ["#eef5fa", SKY, BLUE, "#06304d"]},
        "legend": {
            "format": ".0%",
            "orient": "bottom-right",
            "direction": "horizontal",
            "gradientLength": 110,
        },
    }
    tips = [y.tip("y"), x.tip("x"), rate.tip("rate"), Axis("Cohort size", ",d").tip("size")]
    cell = {
        "mark": {"type": "rect", "stroke": "white", "strokeWidth": 1},
        "encoding": {"color": colour, "tooltip": tips},
    }
    height = max(200, 60 + 20 * len({row["y"] for row in values}))
    return Chart(title, note, _layered(values, x, y, [cell]) | {"height": height})


def with_marker(chart: Chart, at: float) -> Chart:
    """A low chart with an upright line, which the page moves by setting the signal `marker`."""
    marker = {
        "data": {"values": [{"y": 0}]},
        "transform": [{"calculate": "marker", "as": "x"}],
        "mark": {"type": "rule", "color": RED, "strokeWidth": 2},
        "encoding": {"y": {"value": 0}, "y2": {"value": "height"}},
    }
    moved = {
        "height": 190,
        "params": [{"name": "marker", "value": at}],
        "layer": [*chart.spec["layer"], marker],
    }
    return replace(chart, spec=chart.spec | moved)


def _layered(values: list[Spec], x: Axis, y: Axis, layers: Sequence[Spec]) -> Spec:
    return {
        "height": 270,
        "autosize": {"type": "fit", "contains": "padding"},
        "data": {"values": values},
        "encoding": {"x": x.channel("x"), "y": y.channel("y")},
        "layer": list(layers),
    }


def _reference(points: Sequence[Point]) -> Spec:
    mark = {"type": "line", "color": GREY, "strokeDash": [3, 3], "strokeWidth": 1.2}
    return {"data": {"values": list(_rows(points))}, "mark": mark}


def _rows(points: Iterable[Point], name: str = "", place: int = 0) -> Iterable[Spec]:
    for point in points:
        row = {
            key: _plain(v) for key, v in zip(("x", "y", "low", "high"), point, strict=False) if v is not None
        }
        if "y" in row:
            yield row | {"name": name, "place": place}


def _edge(value: Any) -> Any:
    """Unrounded, since classes can be narrow beside their values. A time is read as UTC, as the axis is."""
    return value.replace(tzinfo=UTC).isoformat() if isinstance(value, datetime) else value


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4) if abs(value) >= 1 else float(f"{value:.4g}")
    return value.isoformat() if hasattr(value, "isoformat") else value


def _tooltip(values: list[Spec], x: Axis, y: Axis, *, is_named: bool = False) -> list[Spec]:
    tips = [{"field": "name", "type": "nominal", "title": "Series"}] * is_named + [x.tip("x"), y.tip("y")]
    if values and all("low" in row for row in values):
        tips += [y.tip("low", "95% interval, from"), y.tip("high", "95% interval, to")]
    return tips
