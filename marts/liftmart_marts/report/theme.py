"""How every chart looks."""

from typing import Any

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes do the same on grey paper.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
GREY, INK = "#8a94a0", "#1c2733"
STYLES = ((BLUE, ()), (ORANGE, (7, 3)), (GREEN, (2, 2)), (PURPLE, (9, 3, 2, 3)), (RED, (4, 2)), (SKY, ()))
MOST_SERIES = len(STYLES)

THEME: dict[str, Any] = {
    "font": "Inter, system-ui, Segoe UI, Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "padding": {"left": 0, "top": 6, "right": 6, "bottom": 3},
    "axis": {
        "labelColor": "#56616e",
        "labelFontSize": 11,
        "labelOverlap": True,
        "labelPadding": 5,
        "labelSeparation": 8,
        "titleColor": "#56616e",
        "titleFontSize": 11,
        "titleFontWeight": 500,
        "titlePadding": 8,
        "gridColor": "#e9ecf0",
        "domainColor": "#b9c1ca",
        "tickColor": "#b9c1ca",
        "tickCount": 5,
    },
    "axisX": {"grid": False, "labelAngle": 0},
    "axisY": {"domain": False, "ticks": False},
    "legend": {"labelColor": "#56616e", "titleColor": "#56616e", "titleFontWeight": 500},
    # A description of each of thousands of marks is no help to a screen reader. The figure has a caption.
    "mark": {"aria": False},
}
