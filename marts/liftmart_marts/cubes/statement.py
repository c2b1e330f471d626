"""The SQL that answers a question. A user's values reach it only as bound parameters.

Inside it the levels are `l0`, `l1`, ... and the measures `m0`, `m1`, ..., a period is its first day, and
`rolled` has one bit for each level that a total leaves out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from liftmart_marts.cubes.conditions import Comparison, Condition
from liftmart_marts.cubes.definition import MOMENT, PERIOD_LABELS, Definition, Grain, Level, Measure, Part
from liftmart_marts.cubes.question import Question, finest_grain
from liftmart_warehouse.names import UNKNOWN, literal

_OPERATORS = {"=": exp.EQ, "<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}

written = exp.var
"""SQL that is ours or a definition's. It was checked when the cube was published, so it is not parsed again."""


@dataclass
class Statement:
    cube: Definition
    conditions: Sequence[Condition] = ()
    parameters: dict[str, object] = field(default_factory=dict)

    def cells(self, question: Question) -> exp.Select:
        """`rolled`, the levels and the measures, in order. With `change`, each measure has three more."""
        groupings = question.groupings
        if question.change:
            parts = [self._compared(question, places) for places in groupings]
        elif self.cube.has_moments:
            # Each kind of total has its own closing days.
            parts = [self._grouped(question, [places]) for places in groupings]
        else:
            parts = [self._grouped(question, groupings)]
        cells: exp.Query = parts[0]
        for part in parts[1:]:
            cells = exp.Union(this=_bracketed(cells), expression=_bracketed(part), distinct=False)
        return _presented(question, _ranked(question, cells) if question.top else cells)

    def rows(self) -> exp.Select:
        """The facts behind a slice, and the levels of other tables that it was cut by."""
        joined = {c.level.name: c.level for c in self.conditions if set(c.level.joins) - {"facts"}}
        own = [written("facts.*")]
        if self.cube.has_moments:
            own = [written(f"{MOMENT} as moment, facts._day as moment_date, facts.* exclude (_moment, _day)")]
        more = [exp.alias_(written(level.sql), name, quoted=True) for name, level in joined.items()]
        order = (
            [f"facts.{self.cube.calendar.day}", "facts._file", "facts._line"] if self.cube.calendar else []
        )
        select = self._facts([], []).select(*own, *more, copy=False)
        return select.order_by(*map(written, order or ["facts.customer_id"]), copy=False)

    def members(self, level: Level) -> exp.Select:
        select = self._facts([level], [level]).select(_named(self._key(level), "l0"), copy=False)
        members = _select(_shown(level, "l0"), source=select.distinct(copy=False), name="members")
        return members.order_by(written("l0"), copy=False)

    def any_row(self) -> exp.Select:
        return self._facts([], []).select(written("1"), copy=False).limit(1, copy=False)

    def _facts(
        self, levels: Sequence[Level], parts: Sequence[Part], shift: Grain | None = None
    ) -> exp.Select:
        select = exp.Select().from_(_relation(self.cube.facts, "facts"), copy=False)
        for join in self.cube.joins_for([*parts, *(condition.level for condition in self.conditions)]):
            joined = exp.Join(this=_relation(join.table, join.alias), on=written(join.on), side="left")
            select.append("joins", joined)
        if self.cube.has_moments:
            select.with_("periods", self._periods(levels, shift), copy=False)
        return select.where(*(self._holds(condition, shift) for condition in self.conditions), copy=False)

    def _periods(self, levels: Sequence[Level], shift: Grain | None) -> exp.Select:
        """The last day of each period that the data covers and the conditions keep."""
        calendar = self.cube.calendar
        assert calendar
        span = f"{literal(calendar.first_date)}::date, {literal(calendar.as_of_date)}::date"
        days = f"(select unnest(range({span}, interval 1 day))::date as {calendar.day})"
        select = exp.Select().from_(_relation(days, "facts"), copy=False)
        select.select(_named(f"max(facts.{calendar.day})", "_day"), copy=False)
        select.where(*(self._holds(c, shift) for c in self.conditions if c.level.follows_day), copy=False)
        keys = [self._key(level, shift) for level in levels if level.follows_day]
        select.select(*(_named(key, f"k{number}") for number, key in enumerate(keys)), copy=False)
        return select.group_by(*map(written, keys), copy=False) if keys else select

    def _grouped(
        self, question: Question, groupings: Sequence[tuple[int, ...]], shift: Grain | None = None
    ) -> exp.Select:
        levels, places = question.levels, groupings[0]
        keys = {place: self._key(levels[place], shift) for place in places}
        kept = [levels[place] for place in places]
        select = self._facts(kept, [*kept, *question.measures], shift)
        if len(groupings) == 1:
            rolled = str(
                sum(rolled_bit(question, place) for place in range(len(levels)) if place not in keys)
            )
            grouping = ", ".join(keys.values())
        else:
            rolled = f"grouping({', '.join(keys.values())})"
            sets = (f"({', '.join(keys[place] for place in places)})" for places in groupings)
            grouping = f"grouping sets ({', '.join(sets)})"
        select.select(
            _named(rolled, "rolled"),
            *(_named(keys.get(place, "null"), f"l{place}") for place in range(len(levels))),
            *(_named(_value(measure), f"m{place}") for place, measure in enumerate(question.measures)),
            copy=False,
        )
        if moments := sorted({moment for measure in question.measures for moment in measure.moments}):
            select.where(
                written(" or ".join(f"{MOMENT} = '{moment}'" for moment in moments).join("()")), copy=False
            )
        return select.group_by(written(grouping), copy=False) if grouping else select

    def _compared(self, question: Question, places: tuple[int, ...]) -> exp.Select:
        """Beside each cell, the same cell of the facts moved one period on, conditions and all.

        A cell with no facts is zero where the data covers its period, and unknown elsewhere.
        """
        levels = [question.levels[place] for place in places]
        grain, now = finest_grain(levels), self._grouped(question, [places])
        if not grain:
            return now.select(*(_named("null", f"p{n}") for n in range(len(question.measures))), copy=False)
        dated = [place for place in places if question.levels[place].follows_day]
        keys = ["rolled", *(f"l{place}" for place in range(len(question.levels)))]

        def is_covered(other: str, shift: Grain | None) -> exp.Expr:
            same = (f"covered.k{n} is not distinct from {other}.l{place}" for n, place in enumerate(dated))
            covered = _select("1", source=self._periods(levels, shift), name="covered")
            return exp.Exists(this=covered.where(written(" and ".join(same)), copy=False))

        def value(side: str, other: str, place: int, shift: Grain | None) -> exp.Expr:
            found = written(f"{side}.m{place}")
            if not question.measures[place].is_zero_when_empty:
                return found
            is_empty = exp.and_(written(f"{side}.rolled is null"), is_covered(other, shift), copy=False)
            return exp.case().when(is_empty, exp.convert(0), copy=False).else_(found, copy=False)

        select = _select(*(f"coalesce(now.{k}, before.{k}) as {k}" for k in keys), source=now, name="now")
        for prefix, *sides, shift in (("m", "now", "before", None), ("p", "before", "now", grain)):
            for place in range(len(question.measures)):
                select.append(
                    "expressions", exp.alias_(value(*sides, place, shift), f"{prefix}{place}", copy=False)
                )
        same = " and ".join(f"now.l{place} is not distinct from before.l{place}" for place in places)
        before = self._grouped(question, [places], grain).subquery("before", copy=False)
        select.append("joins", exp.Join(this=before, on=written(same), side="full"))
        return select.where(
            exp.or_(written("now.rolled is not null"), is_covered("before", None)), copy=False
        )

    def _key(self, level: Level, shift: Grain | None = None) -> str:
        """What a level is grouped by."""
        if level.grain:
            day = self._day(shift)
            return day if level.grain == "day" else f"date_trunc('{level.grain}', {day})"
        return f"coalesce({level.sql}, {literal(UNKNOWN)})" if level.is_text else level.sql

    def _day(self, shift: Grain | None) -> str:
        assert self.cube.calendar
        day = f"facts.{self.cube.calendar.day}"
        return f"({day} + interval 1 {shift})::date" if shift else day

    def _holds(self, condition: Condition, shift: Grain | None) -> exp.Expr:
        level = condition.level
        column = self._day(shift) if level.grain else level.sql
        choices = [
            exp.and_(*(self._comparison(level, column, one) for one in choice), copy=False)
            if choice
            else exp.true()
            for choice in condition.choices
        ]
        holds = exp.or_(*choices, copy=False) if choices else exp.false()
        # A row whose member is unknown differs from every value.
        return (
            exp.Is(this=exp.paren(holds), expression=written("not true")) if condition.is_negated else holds
        )

    def _comparison(self, level: Level, column: str, comparison: Comparison) -> exp.Expr:
        operator, value = comparison
        if value is None:
            return written(
                f"{self._key(level)} = {literal(UNKNOWN)}" if level.is_text else f"{column} is null"
            )
        if level.is_text and operator != "=":
            column = self._key(level)
        name = f"value_{len(self.parameters) + 1}"
        self.parameters[name] = value
        return _OPERATORS[operator](this=written(column), expression=exp.Placeholder(this=name))


def rolled_bit(question: Question, place: int) -> int:
    return 1 << (len(question.levels) - 1 - place)


def binding_probe(cube: Definition, part: Part) -> str:
    """A query for one level or measure, for DuckDB to check and give a type."""
    statement = Statement(cube)
    return as_sql(statement._facts([], [part]).select(written(part.sql), copy=False))


def as_sql(select: exp.Select) -> str:
    return select.sql("duckdb", pretty=True, copy=False)


def _ranked(question: Question, cells: exp.Query) -> exp.Select:
    """Keep the top members of the last level within those above it, by the first measure. Totals stay whole."""
    *above, last = (f"l{place}" for place in range(len(question.by)))
    size, kind = "m0", "rolled"
    if question.pivot:
        kind = "rolled >> 1"
        size = f"max(m0) filter (where rolled & 1 = 1) over (partition by {', '.join([kind, *above, last])})"
    sized = _select("*", f"{size} as size", source=cells)
    place = (
        f"dense_rank() over (partition by {', '.join([kind, *above])} order by size desc nulls last, {last})"
    )
    ranked = _select("*", f"{place} as place", source=sized)
    return ranked.qualify(exp.LTE(this=written("place"), expression=exp.convert(question.top)), copy=False)


def _presented(question: Question, cells: exp.Query) -> exp.Select:
    columns = ["rolled", *(_shown(level, f"l{place}") for place, level in enumerate(question.levels))]
    for place in range(len(question.measures)):
        now, before = f"m{place}", f"p{place}"
        columns.append(now)
        if question.change:
            columns += [before, f"{now} - {before}", f"({now} - {before}) / nullif(abs({before}), 0)"]
    order = []
    for place in range(len(question.levels)):
        if len(question.groupings) > 1:
            order.append(f"rolled & {rolled_bit(question, place)}")
        order.append("place" if question.top and place == len(question.by) - 1 else f"l{place}")
    select = _select(*columns, source=cells)
    return select.order_by(*map(written, order), copy=False) if order else select


def _shown(level: Level, column: str) -> str:
    """A period is grouped by its first day, and only then written as a year, a quarter or a month."""
    return PERIOD_LABELS[level.grain].format(column) if level.grain else column


def _value(measure: Measure) -> str:
    return f"coalesce({measure.sql}, 0)" if measure.is_zero_when_empty else measure.sql


def _select(*columns: str, source: exp.Query, name: str = "cells") -> exp.Select:
    select = exp.Select(expressions=[written(column) for column in columns])
    return select.from_(source.subquery(name, copy=False), copy=False)


def _relation(sql: str, alias: str) -> exp.Table:
    return exp.Table(this=written(sql.strip()), alias=exp.TableAlias(this=exp.to_identifier(alias)))


def _named(sql: str, name: str) -> exp.Alias:
    return exp.Alias(this=written(sql), alias=exp.to_identifier(name))


def _bracketed(query: exp.Query) -> exp.Query:
    return query if isinstance(query, exp.Union) else query.subquery(copy=False)
