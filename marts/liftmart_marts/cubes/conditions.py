"""Slices, dices and ranges: from what a user types to typed comparisons."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal, InvalidOperation

from liftmart_marts.cubes.definition import Definition, Grain, Level
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import UNKNOWN

Where = Mapping[str, object] | Iterable[str] | str | None
"""Levels with a value, a list of values or a `slice(low, high)`; or texts such as `month>=2026-01`."""

_WRITTEN = re.compile(r"(.+?)\s*(!=|>=|<=|=|>|<)\s*(.*)", re.DOTALL)
_PERIOD = re.compile(r"(\d{4})(?:-?Q([1-4])|-(\d\d?))?", re.IGNORECASE)
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

Comparison = tuple[str, object]
"""An operator and a value. `=` with None asks for the Unknown member."""


@dataclass(frozen=True)
class Condition:
    """It holds where all the comparisons of any one choice do."""

    level: Level
    choices: list[list[Comparison]]
    is_negated: bool = False


def read_conditions(cube: Definition, where: Where) -> list[Condition]:
    """Several values or ranges for one level are alternatives. Everything else must hold together."""
    conditions: list[Condition] = []
    wanted: dict[str, Condition] = {}
    for typed, operator, value in _triples(where):
        level = cube.level(typed)
        if operator not in ("=", "!="):
            conditions.append(Condition(level, [[_bound(level, operator, value)]]))
            continue
        is_several = isinstance(value, Iterable) and not isinstance(value, str)
        choices = [_choice(level, one) for one in (value if is_several else [value])]  # type: ignore[attr-defined]
        if operator == "!=":
            conditions.append(Condition(level, choices, is_negated=True))
        else:
            wanted.setdefault(level.name, Condition(level, [])).choices.extend(choices)
    return [*wanted.values(), *conditions]


def period_of(day: date, grain: Grain) -> tuple[date, date]:
    """Its first day, and the first day of the next."""
    if grain in ("day", "week"):
        start = day - timedelta(day.weekday() if grain == "week" else 0)
        return start, start + timedelta(7 if grain == "week" else 1)
    first = (day.year * 12 + day.month - 1) // _MONTHS[grain] * _MONTHS[grain]
    start, end = (date(month // 12, month % 12 + 1, 1) for month in (first, first + _MONTHS[grain]))
    return start, end


def _triples(where: Where) -> Iterable[tuple[str, str, object]]:
    if isinstance(where, Mapping):
        yield from ((name, "=", value) for name, value in where.items())
        return
    for text in [where] if isinstance(where, str) else where or ():
        if not (match := _WRITTEN.fullmatch(text)):
            raise ProjectError(
                f'"{text}" is not a condition. Write LEVEL=VALUE, LEVEL=LOW..HIGH, LEVEL!=VALUE or LEVEL>=VALUE.'
            )
        yield match[1], match[2], match[3]


def _choice(level: Level, value: object) -> list[Comparison]:
    if isinstance(value, str) and ".." in value and not level.is_text:
        low, _, high = value.partition("..")
        value = slice(low.strip() or None, high.strip() or None)
    if isinstance(value, slice):
        ends = ((">=", value.start), ("<=", value.stop))
        return [_bound(level, operator, end) for operator, end in ends if end is not None]
    if value is None or value != value or value == UNKNOWN:
        return [("=", None)]
    if span := _span(level, value):
        return [(">=", span[0]), ("<", span[1])]
    return [("=", _typed(level, value))]


def _bound(level: Level, operator: str, value: object) -> Comparison:
    if not (span := _span(level, value)):
        return operator, _typed(level, value)
    start, end = span
    return {">=": (">=", start), ">": (">=", end), "<": ("<", start), "<=": ("<", end)}[operator]


def _span(level: Level, value: object) -> tuple[date, date] | None:
    """The days that a value of a time level stands for. `2026` may be given for a month or a day too."""
    text = str(value).strip()
    is_moment = level.type.startswith("TIMESTAMP")
    if not (level.grain or level.type == "DATE" or (is_moment and ":" not in text)):
        return None
    try:
        if match := _PERIOD.fullmatch(text):
            year, quarter, month = match.groups()
            first = date(int(year), int(quarter) * 3 - 2 if quarter else int(month or 1), 1)
            start, end = period_of(first, "quarter" if quarter else "month" if month else "year")
        else:
            moment = datetime.fromisoformat(text)
            if moment.time() != time.min:
                raise ValueError(text)
            start, end = period_of(moment.date(), "day")
        grain = level.grain or "day"
        return period_of(start, grain)[0], period_of(end - timedelta(1), grain)[1]
    except (ValueError, OverflowError):
        raise _unsuitable(level, value, "a period such as 2026, 2026-Q1, 2026-03 or 2026-03-31") from None


def _typed(level: Level, value: object) -> object:
    """Python reads the value, because DuckDB would cast '1.7' to the integer 2."""
    text = str(value)
    if level.type == "BOOLEAN":
        if text.lower() not in _TRUTH:
            raise _unsuitable(level, value, "true or false")
        return _TRUTH[text.lower()]
    if level.type.startswith("TIMESTAMP"):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            raise _unsuitable(level, value, "a time such as 2026-03-31 09:30") from None
    if not re.search(r"INT$|INTEGER|FLOAT|DOUBLE|DECIMAL", level.type):
        return text
    try:
        number = Decimal(text)
    except InvalidOperation:
        number = Decimal("nan")
    if not number.is_finite():
        raise _unsuitable(level, value, "a number")
    if level.type in ("FLOAT", "DOUBLE") or abs(number.adjusted()) > 18:
        return float(number)
    return int(number) if number == number.to_integral_value() else number


def _unsuitable(level: Level, value: object, wanted: str) -> ProjectError:
    return ProjectError(f'"{value}" is not a value of {level.name}. Give {wanted}.')
