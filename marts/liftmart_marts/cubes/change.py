"""Each cell beside the same cell of the previous calendar period, whose measures are `p0`, `p1`, ...

The previous cells are those of the facts moved one period on, and only then sliced and grouped. So a slice in
time never hides the period before it, and a slice within the period compares like with like.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from sqlglot import exp

from liftmart_marts.cubes.conditions import Condition, period_of
from liftmart_marts.cubes.definition import GRAINS, Grain, Level
from liftmart_marts.cubes.fragments import named, relation, select_from, written
from liftmart_marts.cubes.question import Question, finest_grain
from liftmart_marts.cubes.slices import Slice


def with_previous(facts: Slice, question: Question, places: tuple[int, ...]) -> exp.Select:
    """A cell with no facts is zero where the data covers its period, and unknown elsewhere."""
    levels = [question.levels[place] for place in places]
    if not (grain := finest_grain(levels)):
        unknown = (named("null", f"p{number}") for number in range(len(question.measures)))
        return facts.grouped(question, [places]).select(*unknown, copy=False)
    moved = replace(facts, moved_day=_next(facts.day, grain))
    dated = [place for place in places if question.levels[place].follows_day]

    is_whole = _holds_whole_periods([*levels, *(condition.level for condition in facts.conditions)], grain)
    start = next(f"l{place}" for place in places if question.levels[place].grain == grain)

    def is_covered(side: Slice, found_in: str) -> exp.Expr:
        if is_whole:
            back = f" - interval 1 {grain}" if side is moved else ""
            return _overlaps_data(facts, f"{found_in}.{start}{back}", grain)
        same = (f"covered.k{n} is not distinct from {found_in}.l{place}" for n, place in enumerate(dated))
        covered = select_from(side.periods(levels), "covered", "1")
        return exp.Exists(this=covered.where(written(" and ".join(same)), copy=False))

    keys = ["rolled", *(f"l{place}" for place in range(len(question.levels)))]
    columns: list[exp.Expr] = [named(f"coalesce(now.{key}, before.{key})", key) for key in keys]
    for prefix, side in (("m", "now"), ("p", "before")):
        for number, measure in enumerate(question.measures):
            value: exp.Expr = written(f"{side}.m{number}")
            if measure.is_zero_when_empty:
                # A cell found only before is kept only where its own period is covered.
                zero = (
                    exp.case().when(is_covered(moved, "now"), "0", copy=False)
                    if prefix == "p"
                    else written("0")
                )
                value = exp.Coalesce(this=value, expressions=[zero])
            columns.append(named(value, f"{prefix}{number}"))
    if is_whole:
        shared, now, before = _from_one_pass(facts, question, places, grain, f"shared.{start}")
    else:
        shared, now, before = None, facts.grouped(question, [places]), moved.grouped(question, [places])
    select = select_from(now, "now", *columns)
    same = " and ".join(f"now.l{place} is not distinct from before.l{place}" for place in places)
    select.append("joins", exp.Join(this=relation(before, "before"), on=written(same), side="full"))
    select.where(exp.or_(written("now.rolled is not null"), is_covered(facts, "before")), copy=False)
    return select.with_("shared", shared, materialized=True, copy=False) if shared else select


def _next(day: str, grain: Grain) -> str:
    return f"({day} + interval 1 {grain})::date"


def _holds_whole_periods(levels: Sequence[Level], grain: Grain) -> bool:
    """Whether each level in time has one member for all the days of a period."""
    nested = {grain} if grain == "week" else set(GRAINS[: GRAINS.index(grain) + 1])
    return all(level.grain in nested for level in levels if level.follows_day)


def _overlaps_data(facts: Slice, start: str, grain: Grain) -> exp.Expr:
    """Far quicker to plan than a search of the calendar, which a part of a period needs."""
    first, as_of = facts.span
    return written(
        f"(greatest({start}, {first}) < least({_next(start, grain)}, {as_of}) and {first} < {as_of})"
    )


def _from_one_pass(
    facts: Slice, question: Question, places: tuple[int, ...], grain: Grain, start: str
) -> tuple[exp.Select, exp.Select, exp.Select]:
    """Group the facts once, and move the cells instead of the facts. `start` is a cell's first day."""
    in_time = [condition for condition in facts.conditions if condition.level.grain]
    others = [condition for condition in facts.conditions if not condition.level.grain]
    wider = [_from_a_period_earlier(condition, grain) for condition in in_time if not condition.is_negated]
    shared = replace(facts, conditions=[*others, *wider]).grouped(question, [places])

    def cells(day: str) -> exp.Select:
        seen = replace(facts, moved_day=day)
        keys = [
            named(seen.key(level) if level.grain and place in places else f"l{place}", f"l{place}")
            for place, level in enumerate(question.levels)
        ]
        measures = (f"m{number}" for number in range(len(question.measures)))
        select = select_from("shared", "shared", "rolled", *keys, *measures)
        return select.where(*map(seen.holds, in_time), copy=False)

    return shared, cells(start), cells(_next(start, grain))


def _from_a_period_earlier(condition: Condition, grain: Grain) -> Condition:
    def earlier(operator: str, day: object) -> object:
        if operator == ">=" and isinstance(day, date):
            return period_of(day - timedelta(1), grain)[0] if day.year > 1 else day
        return day

    choices = [
        [(operator, earlier(operator, day)) for operator, day in choice] for choice in condition.choices
    ]
    return replace(condition, choices=choices)
