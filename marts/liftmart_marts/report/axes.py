"""A chart's axes, as Vega-Lite channels and tooltips."""

from dataclasses import dataclass
from typing import Any

Spec = dict[str, Any]


@dataclass(frozen=True)
class Axis:
    title: str
    """Our words, never a user's."""
    format: str = ",.4~r"
    """A d3 format, for tooltips."""
    domain: tuple[float, float] | None = None
    has_zero: bool = True
    type: str = "quantitative"

    def channel(self, name: str) -> Spec:
        if self.type != "quantitative":
            axis: Spec = {"format": self.format} if self.type == "temporal" else {}
            scale: Spec = {"type": "utc"} if self.type == "temporal" else {}
        else:
            axis = {"format": "~%" if self.format.endswith("%") else ",~r"}
            axis |= {"tickMinStep": 1} if self.format == ",d" else {}
            scale = {"domain": list(self.domain)} if self.domain else {"zero": self.has_zero}
        return {"field": name, "type": self.type, "title": self.title, "axis": axis, "scale": scale}

    def tip(self, name: str, title: str = "") -> Spec:
        tip = {"field": name, "type": self.type, "title": title or self.title}
        if self.type == "temporal":
            return tip | {"timeUnit": "utcyearmonthdate", "format": self.format}
        return tip if self.type == "ordinal" else tip | {"format": self.format}


def share(title: str, domain: tuple[float, float] | None = None) -> Axis:
    return Axis(title, ".1%", domain)


def months(title: str = "Month") -> Axis:
    return Axis(title, "%b %Y", type="temporal")
