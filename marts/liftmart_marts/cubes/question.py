"""A question to a cube, with its names settled."""

from collections.abc import Iterable
from dataclasses import dataclass

from liftmart_marts.cubes.conditions import Condition, Where, read_conditions
from liftmart_marts.cubes.definition import GRAINS, Definition, Grain, Level, Measure
from liftmart_warehouse.errors import ProjectError, closest

Names = str | Iterable[str]


@dataclass(frozen=True)
class Question:
    measures: list[Measure]
    by: list[Level]
    conditions: list[Condition]
    pivot: Level | None = None
    totals: bool = False
    top: int | None = None
    change: bool = False

    @property
    def levels(self) -> list[Level]:
        return [*self.by, self.pivot] if self.pivot else self.by

    @property
    def groupings(self) -> list[tuple[int, ...]]:
        """The places in `levels` to group by: first the cells, then each kind of total."""
        depths = range(len(self.by), -1, -1) if self.totals else [len(self.by)]
        down = [tuple(range(depth)) for depth in depths]
        if not self.pivot:
            return down
        # The top rows of a pivot are those with the highest totals.
        return [(*places, len(self.by)) for places in down] + (down if self.totals or self.top else [])


def rolled_bit(question: Question, place: int) -> int:
    """Set in a total that adds up the level in this place, as by SQL's `grouping`."""
    return 1 << (len(question.levels) - 1 - place)


def finest_grain(levels: Iterable[Level]) -> Grain | None:
    return max((level.grain for level in levels if level.grain), key=GRAINS.index, default=None)


def settle(
    cube: Definition,
    measures: Names = (),
    by: Names = (),
    where: Where = None,
    *,
    drill_down: Names = (),
    roll_up: Names = (),
    pivot: str | None = None,
    totals: bool = False,
    top: int | None = None,
    change: bool = False,
) -> Question:
    conditions = read_conditions(cube, where)
    names = [name for typed in _listed(by) for name in _level_names(cube, typed)]
    sliced = [condition.level.name for condition in conditions]
    for hierarchy in _listed(drill_down):
        names = _drilled_down(_hierarchy(cube, hierarchy), names, sliced)
    for hierarchy in _listed(roll_up):
        names = _rolled_up(_hierarchy(cube, hierarchy), names)
    across = None if pivot is None else cube.level(pivot)
    chosen = {measure.name: measure for measure in map(cube.measure, _listed(measures))}
    down = [level for level in map(cube.level, dict.fromkeys(names)) if level != across]
    question = Question(
        list(chosen.values()) or cube.measures[:1], down, conditions, across, totals, top, change
    )
    if top is not None and (top < 1 or not down):
        raise ProjectError("top takes a number from 1 up, and needs a level to rank. Give one with by.")
    if change and not finest_grain(question.levels):
        raise ProjectError(
            "A change is against the previous period, so it needs a time level. "
            + (
                "Add year, quarter, month, week or day."
                if cube.calendar
                else f"The cube {cube.name} has none."
            )
        )
    return question


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _level_names(cube: Definition, typed: str) -> list[str]:
    if typed in cube.hierarchies and all(level.name != typed for level in cube.levels):
        return cube.hierarchies[typed]
    return [cube.level(typed).name]


def _hierarchy(cube: Definition, typed: str) -> list[str]:
    if typed not in cube.hierarchies:
        raise ProjectError(
            f'The cube {cube.name} has no hierarchy "{typed}". {closest(typed, cube.hierarchies)}'
        )
    return cube.hierarchies[typed]


def _drilled_down(hierarchy: list[str], names: list[str], sliced: list[str]) -> list[str]:
    """With the level below the lowest that the question groups or slices by."""
    below = max((place + 1 for place, name in enumerate(hierarchy) if name in (*names, *sliced)), default=0)
    if below == len(hierarchy):
        raise ProjectError(f"There is no level below {hierarchy[-1]}. Ask for the rows to see what it holds.")
    return [*names, hierarchy[below]]


def _rolled_up(hierarchy: list[str], names: list[str]) -> list[str]:
    """With the lowest level that the question groups by replaced by the one above, if there is one."""
    lowest = max((place for place, name in enumerate(hierarchy) if name in names), default=None)
    if lowest is None:
        raise ProjectError(f"There is nothing to roll up. Group by one of {', '.join(hierarchy)} first.")
    above = hierarchy[:lowest][-1:]
    return [new for name in names for new in (above if name == hierarchy[lowest] else [name])]
