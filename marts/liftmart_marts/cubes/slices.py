"""The SQL that reads a slice of a cube. A user's values reach it only as bound parameters.

In its cells the levels are `l0`, `l1`, ... and the measures `m0`, `m1`, ..., a period is its first day, and
`rolled` has one bit for each level that a total leaves out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from liftmart_marts.cubes.conditions import Comparison, Condition
from liftmart_marts.cubes.definition import MOMENT, PERIOD_LABELS, Definition, Level, Measure, Part
from liftmart_marts.cubes.fragments import named, relation, select_from, written
from liftmart_marts.cubes.question import Question, rolled_bit
from liftmart_warehouse.names import UNKNOWN, literal

_OPERATORS = {"=": exp.EQ, "<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}


@dataclass(frozen=True)
class Slice:
    cube: Definition
    conditions: Sequence[Condition] = ()
    parameters: dict[str, object] = field(default_factory=dict)
    """Filled as the SQL is built."""
    moved_day: str = ""
    """SQL for the day that the time levels are to see, in place of the fact's own."""

    @property
    def day(self) -> str:
        assert self.cube.calendar
        return self.moved_day or f"facts.{self.cube.calendar.day}"

    @property
    def span(self) -> tuple[str, str]:
        """SQL for the first day of the data, and the day after its last."""
        calendar = self.cube.calendar
        assert calendar
        return f"{literal(calendar.first_date)}::date", f"{literal(calendar.as_of_date)}::date"

    def facts(self, levels: Sequence[Level] = (), parts: Sequence[Part] = ()) -> exp.Select:
        """The slice, joined to what `parts` read, with nothing selected yet. `levels` decide the closing days."""
        select = select_from(self.cube.facts, "facts")
        for join in self.cube.joins_for([*parts, *(condition.level for condition in self.conditions)]):
            select.append(
                "joins", exp.Join(this=relation(join.table, join.alias), on=written(join.on), side="left")
            )
        if self.cube.has_moments:
            select.with_("periods", self.periods(levels), copy=False)
        return select.where(*map(self.holds, self.conditions), copy=False)

    def periods(self, levels: Sequence[Level]) -> exp.Select:
        """Each period that the data covers and the slice keeps: its last day, and its keys `k0`, `k1`, ..."""
        calendar = self.cube.calendar
        assert calendar
        days = f"(select unnest(range({', '.join(self.span)}, interval 1 day))::date as {calendar.day})"
        keys = [self.key(level) for level in levels if level.follows_day]
        last = named(f"max(facts.{calendar.day})", "_day")
        select = select_from(days, "facts", last, *(named(key, f"k{n}") for n, key in enumerate(keys)))
        select.where(*(self.holds(c) for c in self.conditions if c.level.follows_day), copy=False)
        return select.group_by(*map(written, keys), copy=False)

    def grouped(self, question: Question, groupings: Sequence[tuple[int, ...]]) -> exp.Select:
        """The cells of several groupings, the finest first."""
        levels = {place: question.levels[place] for place in groupings[0]}
        keys = {place: self.key(level) for place, level in levels.items()}
        places, grouping = range(len(question.levels)), ", ".join(keys.values())
        if len(groupings) == 1:
            rolled = str(sum(rolled_bit(question, place) for place in places if place not in keys))
        else:
            rolled = f"grouping({grouping})"
            sets = (f"({', '.join(keys[place] for place in kept)})" for kept in groupings)
            grouping = f"grouping sets ({', '.join(sets)})"
        select = self.facts([*levels.values()], [*levels.values(), *question.measures]).select(
            named(rolled, "rolled"),
            *(named(keys.get(place, "null"), f"l{place}") for place in places),
            *(named(_value(measure), f"m{place}") for place, measure in enumerate(question.measures)),
            copy=False,
        )
        if moments := sorted({moment for measure in question.measures for moment in measure.moments}):
            is_read = " or ".join(f"{MOMENT} = '{moment}'" for moment in moments)
            select.where(written(f"({is_read})"), copy=False)
        return select.group_by(written(grouping), copy=False) if grouping else select

    def rows(self) -> exp.Select:
        """The facts behind the slice, and the levels of other tables that it was cut by."""
        joined = {c.level.name: c.level for c in self.conditions if set(c.level.joins) - {"facts"}}
        own = "facts.*"
        if self.cube.has_moments:
            own = f"{MOMENT} as moment, facts._day as moment_date, facts.* exclude (_moment, _day)"
        more = [exp.alias_(written(level.sql), name, quoted=True) for name, level in joined.items()]
        order = f"{self.day}, facts._file, facts._line" if self.cube.calendar else "facts.customer_id"
        return self.facts().select(written(own), *more, copy=False).order_by(written(order), copy=False)

    def members(self, level: Level) -> exp.Select:
        keys = (
            self.facts([level], [level]).select(named(self.key(level), "l0"), copy=False).distinct(copy=False)
        )
        return select_from(keys, "members", label(level, "l0")).order_by(written("l0"), copy=False)

    def key(self, level: Level) -> str:
        """What a level is grouped by."""
        if level.grain:
            return self.day if level.grain == "day" else f"date_trunc('{level.grain}', {self.day})"
        return (
            f"coalesce({level.sql}, {literal(UNKNOWN)})" if level.is_text and level.has_nulls else level.sql
        )

    def holds(self, condition: Condition) -> exp.Expr:
        choices = [
            exp.and_(*[self._compared(condition.level, one) for one in choice] or [exp.true()], copy=False)
            for choice in condition.choices
        ]
        holds = exp.or_(*choices or [exp.false()], copy=False)
        # A row whose member is unknown differs from every value.
        return (
            exp.Is(this=exp.paren(holds), expression=written("not true")) if condition.is_negated else holds
        )

    def _compared(self, level: Level, comparison: Comparison) -> exp.Expr:
        operator, value = comparison
        # The bare column, where it will do, lets DuckDB skip whole blocks of rows.
        column = self.day if level.grain else level.sql
        if level.is_text and (operator != "=" or value is None):
            column = self.key(level)
        if value is None:
            return written(f"{column} = {literal(UNKNOWN)}" if level.is_text else f"{column} is null")
        name = f"value_{len(self.parameters) + 1}"
        self.parameters[name] = value
        return _OPERATORS[operator](this=written(column), expression=exp.Placeholder(this=name))


def label(level: Level, key: str) -> str:
    """A period is grouped by its first day, and only then written as a year, a quarter or a month."""
    return PERIOD_LABELS[level.grain].format(key) if level.grain else key


def _value(measure: Measure) -> str:
    return f"coalesce({measure.sql}, 0)" if measure.is_zero_when_empty else measure.sql
