"""What a cube is made of. A run publishes this in `meta.cubes`, so a query needs no configuration."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal, TypeVar

from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.names import match_key

Grain = Literal["year", "quarter", "month", "week", "day"]
GRAINS: tuple[Grain, ...] = ("year", "quarter", "month", "week", "day")
PERIOD_LABELS: dict[Grain, str] = {
    "year": "year({0})",
    "quarter": "(year({0}) || '-Q' || quarter({0}))",
    "month": "strftime({0}, '%Y-%m')",
    "week": "date_trunc('week', {0})::date",
    "day": "{0}",
}
"""The SQL for the member that holds a day."""
MOMENT = "facts._moment"
"""In a subscriptions cube, whether a row is a subscription that `started`, `ended` or was `running`."""
CUSTOMER_ALIASES = frozenset(("customer", "past_version"))
"""The joins to a fact's customer, as they are now and as they were."""


@dataclass(frozen=True, kw_only=True)
class Part:
    name: str
    description: str
    sql: str
    joins: Sequence[str] = ()
    """The aliases that `sql` reads, besides `facts`."""
    header: str = ""
    """How the file spells it."""


@dataclass(frozen=True, kw_only=True)
class Level(Part):
    type: str
    has_nulls: bool = True
    grain: Grain | None = None
    is_calendar: bool = False
    """Its `sql` depends on the day alone."""

    @property
    def is_text(self) -> bool:
        return self.type == "VARCHAR" and not self.grain

    @property
    def follows_day(self) -> bool:
        return bool(self.grain or self.is_calendar)


@dataclass(frozen=True, kw_only=True)
class Measure(Part):
    is_zero_when_empty: bool = False
    """True of sums and counts. A mean or a rate of no rows is null."""
    moments: Sequence[str] = ()
    """The values of `MOMENT` whose rows it reads."""


@dataclass(frozen=True)
class Join:
    """A left join that finds at most one row, so a query that reads nothing from it leaves it out."""

    alias: str
    table: str
    on: str
    parent: str = "facts"


@dataclass(frozen=True)
class Calendar:
    day: str
    """The column of the facts that dates them."""
    first_date: str | None
    as_of_date: str | None


@dataclass(frozen=True, kw_only=True)
class Definition:
    name: str
    description: str
    facts: str
    """A table or a subquery."""
    joins: list[Join]
    """Each after its parent."""
    levels: list[Level]
    measures: list[Measure]
    hierarchies: dict[str, list[str]] = field(default_factory=dict)
    calendar: Calendar | None = None
    has_moments: bool = False
    """The facts are subscriptions, and read the closing days from a table `periods`."""
    is_summed: bool = False
    """The facts are totals from Spark, and the rows behind them are not in the warehouse."""

    def level(self, typed: str, where: str = "") -> Level:
        return _find(self.levels, typed, f"{where or 'The cube ' + self.name} has no level")

    def measure(self, typed: str, where: str = "") -> Measure:
        return _find(self.measures, typed, f"{where or 'The cube ' + self.name} has no measure")

    def joins_for(self, parts: Iterable[Part]) -> list[Join]:
        wanted = {alias for part in parts for alias in part.joins}
        for join in reversed(self.joins):
            if join.alias in wanted:
                wanted.add(join.parent)
        return [join for join in self.joins if join.alias in wanted]

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Definition":
        stored = json.loads(text)
        stored["joins"] = [Join(**join) for join in stored["joins"]]
        stored["levels"] = [Level(**level) for level in stored["levels"]]
        stored["measures"] = [Measure(**measure) for measure in stored["measures"]]
        stored["calendar"] = stored["calendar"] and Calendar(**stored["calendar"])
        return cls(**stored)


P = TypeVar("P", bound=Part)


def _find(parts: Sequence[P], typed: str, complaint: str) -> P:
    for part in parts:
        if part.name == typed:
            return part
    key = match_key(typed)
    found = (
        [part for part in parts if part.header and part.header == typed]
        or [part for part in parts if match_key(part.name) == key]
        or [part for part in parts if part.header and match_key(part.header) == key]
    )
    if not found:
        raise ProjectError(f'{complaint} "{typed}". {closest(typed, [part.name for part in parts])}')
    return found[0]
